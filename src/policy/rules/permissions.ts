import type { Action } from '../action.js';
import type { Areas } from '../areas.js';
import { holdsWork } from '../classes/lost-work.js';
import { namedFiles, takesFoldersAlong } from '../command-files.js';
import { isCredential } from '../credentials.js';
import type { CommandClass } from '../decision.js';
import { fileChanges, isFileCommand } from '../file-commands.js';
import type { FileUse } from '../file-uses.js';
import { LIMITS } from '../limits.js';
import type { Part } from '../parts.js';
import { spellings } from '../paths.js';
import { commandReads } from '../reads/command-reads.js';
import { Explorer } from '../reads/explorer.js';
import type { PolicySettings } from '../settings.js';
import type { CommandStep } from '../shell/step.js';
import type { Situation } from '../situation.js';
import { allowForms, formOf, patternCovers, spellsOut } from './command-pattern.js';
import { domainMatches, hostOf } from './domain-pattern.js';
import { classRefusal, routineForms, routineRefusal } from './limited-rules.js';
import type { RuleList } from './rule-set.js';
import type { Rule } from './rule.js';
import { subjectCovers, usesTool } from './subject-pattern.js';
import { toolCovers } from './tool-pattern.js';

/** The rule that covers a part; or why none may, although one matches; or nothing if none matches. */
export type Permission = Rule | string | undefined;

const OPTION_LIKE = /\/-[^/]*$/;
const PROTECTED = "no rule approves an edit of git's, an agent's or the broker's own settings";

/** Holds the allow rules against the parts of one action. A rule has to cover all of a part. */
export class Permissions {
  private readonly explorer: Explorer;
  private readonly whole: Rule | undefined;
  /** An earlier command of the action moves or links files, so the disk does not show where a later one's paths lead. */
  private hasMoved = false;
  private budget: number = LIMITS.pathMatches;

  constructor(
    private readonly rules: RuleList,
    private readonly action: Action,
    private readonly situation: Situation,
    private readonly areas: Areas,
    private readonly settings: PolicySettings,
  ) {
    this.explorer = new Explorer(situation.facts);
    // A person consents to each skill.
    this.whole =
      action.kind === 'skill' ? undefined : rules.tools.find(({ pattern }) => toolCovers(pattern, action))?.rule;
  }

  check(part: Part, classes: readonly CommandClass[]): Permission {
    switch (part.kind) {
      case 'opaque':
        return undefined;
      case 'whole':
        return this.whole ?? this.ruleForWhole();
      case 'command':
        return this.checkCommand(part.step, classes);
      default:
        return this.checkFiles(part.kind, part.uses(this.explorer));
    }
  }

  private ruleForWhole(): Rule | undefined {
    const { action, rules } = this;
    if (action.kind === 'other') {
      const { subject } = action;
      if (subject === undefined) return undefined;
      return rules.subjects.find(({ pattern }) => usesTool(pattern, action) && subjectCovers(pattern, subject))?.rule;
    }
    const host = action.kind === 'fetch' ? hostOf(action.url) : undefined;
    return rules.domains.find(({ pattern }) => host !== undefined && domainMatches(pattern, host))?.rule;
  }

  private checkCommand(step: CommandStep, classes: readonly CommandClass[]): Permission {
    const followsMove = this.hasMoved;
    this.hasMoved ||= step.words.slice(0, 2).some(({ value }) => /(?:^|\/)(?:mv|ln)$/.test(value));
    const written = this.whole && !this.whole.limited ? this.whole : this.ruleFor(step, 0, followsMove);
    if (written) return this.commandRefusal(step) ?? written;
    const refusal = classRefusal(classes);
    if (refusal !== undefined) return refusal;
    if (this.settings.fileCommands && isFileCommand(step)) return this.checkFileCommand(step, followsMove);
    const limited = step.role === 'wrapper' ? undefined : this.limitedRuleFor(step);
    return (
      limited && (this.commandRefusal(step) ?? routineRefusal(limited, step, this.areas, this.explorer) ?? limited)
    );
  }

  private limitedRuleFor(step: CommandStep): Rule | undefined {
    if (!this.rules.commands.at(-1)?.rule.limited) return undefined;
    const rules = routineForms(step).map((choices) => {
      const forms = choices.map((words) => formOf(step, words));
      return this.rules.commands.find(
        ({ rule, pattern }) => rule.limited && forms.some((form) => patternCovers(pattern, form, this.explorer)),
      )?.rule;
    });
    return rules.includes(undefined) ? undefined : rules[0];
  }

  private checkFileCommand(step: CommandStep, followsMove: boolean): Permission {
    const changes = fileChanges(step, this.explorer);
    if (typeof changes === 'string') return changes;
    const { reads, edits, moves } = changes;
    const { areas, situation, explorer } = this;
    if (edits.some((place) => spellings(place).some(isCredential))) return 'it changes a credential';
    const unreadable = reads.map((place) => areas.readable.refusal(place, 'content')).find((why) => why !== undefined);
    const leaving = moves.filter(({ to }) => areas.rootOf(to.real) === undefined).map(({ from }) => from);
    if (holdsWork(leaving, situation, explorer)) return 'it moves work out of the workspace';
    if (followsMove && changes.removesTrees) return 'it removes a folder that an earlier command may have filled';
    const permission = this.checkFiles(
      'edit',
      edits.map((place) => ({ use: 'edit', place })),
    );
    return unreadable ?? this.commandRefusal(step) ?? permission ?? 'no Edit rule covers all of its files';
  }

  private ruleFor(step: CommandStep, spelled: number, followsMove: boolean): Rule | undefined {
    const forms = allowForms(step);
    const found = this.rules.commands.find(
      ({ rule, pattern }) =>
        !rule.limited &&
        !(followsMove && pattern.paths) &&
        forms.some((form) => patternCovers(pattern, form, this.explorer)) &&
        spellsOut(pattern, spelled),
    );
    const { launcher } = step;
    return (
      found?.rule ?? (launcher && this.ruleFor(launcher.step, Math.max(spelled - 1, 0) + launcher.words, followsMove))
    );
  }

  /** A rule for `tee` or `cp` is no way round the protected files. */
  private commandRefusal(step: CommandStep): string | undefined {
    for (const found of namedFiles(step, this.explorer)) {
      if (found.use === 'unknown' && found.edits) return found.why;
      if (!('place' in found)) continue;
      const isTakenAlong = takesFoldersAlong(step) && this.areas.holdsOwnFiles(found.place);
      if (!isTakenAlong && !this.areas.isProtected(found.place)) continue;
      const reads = [...commandReads(step, this.situation.workspace, this.explorer)];
      return reads.some(({ use }) => use === 'unproven') ? PROTECTED : undefined;
    }
    return undefined;
  }

  private checkFiles(kind: 'read' | 'edit', uses: Iterable<FileUse>): Permission {
    // A bare `Bash` says nothing of the files that a command is redirected to.
    const bare = this.action.kind === 'shell' ? this.rules.bare(kind === 'read' ? 'Read' : 'Edit') : this.whole;
    if (bare === undefined && this.rules[kind].size === 0 && !this.settings.scratchFiles) return undefined;
    let first: Rule | undefined;
    for (const found of uses) {
      if (!('place' in found)) return found.why;
      const rule = bare ?? this.areas.ruleFor(kind, found.place);
      this.budget -= this.rules[kind].size;
      if (rule === undefined || this.budget < 0) return undefined;
      if (kind === 'edit' && this.areas.isProtected(found.place)) return PROTECTED;
      if (
        kind === 'edit' &&
        this.action.kind === 'shell' &&
        this.settings.fileCommands &&
        OPTION_LIKE.test(found.place.real)
      )
        return 'a later glob could pass the name of its file for an option';
      first ??= rule;
    }
    return first;
  }
}

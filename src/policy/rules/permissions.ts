import type { Action } from '../action.js';
import { namedFiles, takesFoldersAlong } from '../command-files.js';
import type { FileUse } from '../file-uses.js';
import { LIMITS } from '../limits.js';
import type { Part } from '../parts.js';
import { ProtectedFiles } from '../protected.js';
import { commandReads } from '../reads/command-reads.js';
import { Explorer } from '../reads/explorer.js';
import type { CommandStep } from '../shell/step.js';
import type { Situation } from '../situation.js';
import { allowForms, patternCovers, spellsOut } from './command-pattern.js';
import { domainMatches, hostOf } from './domain-pattern.js';
import type { FindRule } from './path-index.js';
import type { RuleList } from './rule-set.js';
import type { Rule } from './rule.js';
import { subjectCovers, usesTool } from './subject-pattern.js';
import { toolCovers } from './tool-pattern.js';

/** The rule that covers a part; or why none may, although one matches; or nothing if none matches. */
export type Permission = Rule | string | undefined;

const PROTECTED = "no rule approves an edit of git's, an agent's or the broker's own settings";

/** Holds the allow rules against the parts of one action. A rule has to cover all of a part. */
export class Permissions {
  private readonly explorer: Explorer;
  private readonly whole: Rule | undefined;
  private protectedFiles: ProtectedFiles | undefined;
  private budget: number = LIMITS.pathMatches;

  constructor(
    private readonly rules: RuleList,
    private readonly action: Action,
    private readonly situation: Situation,
  ) {
    this.explorer = new Explorer(situation.facts);
    // A person consents to each skill.
    this.whole =
      action.kind === 'skill' ? undefined : rules.tools.find(({ pattern }) => toolCovers(pattern, action))?.rule;
  }

  check(part: Part): Permission {
    switch (part.kind) {
      case 'opaque':
        return undefined;
      case 'whole':
        return this.whole ?? this.ruleForWhole();
      case 'command': {
        const rule = this.whole ?? this.ruleFor(part.step, 0);
        return rule && (this.commandRefusal(part.step) ?? rule);
      }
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

  private ruleFor(step: CommandStep, spelled: number): Rule | undefined {
    const forms = allowForms(step);
    const found = this.rules.commands.find(
      ({ pattern }) => forms.some((form) => patternCovers(pattern, form, this.explorer)) && spellsOut(pattern, spelled),
    );
    const { launcher } = step;
    return found?.rule ?? (launcher && this.ruleFor(launcher.step, Math.max(spelled - 1, 0) + launcher.words));
  }

  /** A rule for `tee` or `cp` is no way round the protected files. */
  private commandRefusal(step: CommandStep): string | undefined {
    for (const found of namedFiles(step, this.explorer)) {
      if (found.use === 'unknown' && found.edits) return found.why;
      if (!('place' in found)) continue;
      const isTakenAlong = takesFoldersAlong(step) && this.protected().liesUnder(found.place);
      if (!isTakenAlong && !this.protected().includes(found.place)) continue;
      const reads = [...commandReads(step, this.situation.workspace, this.explorer)];
      return reads.some(({ use }) => use === 'unproven') ? PROTECTED : undefined;
    }
    return undefined;
  }

  private checkFiles(kind: 'read' | 'edit', uses: Iterable<FileUse>): Permission {
    // A bare `Bash` says nothing of the files that a command is redirected to.
    const bare = this.action.kind === 'shell' ? this.rules.bare(kind === 'read' ? 'Read' : 'Edit') : this.whole;
    if (bare === undefined && this.rules[kind].size === 0) return undefined;
    const finder: FindRule = bare ? () => bare : this.rules[kind].exactFinder(this.situation.cwd, this.situation.facts);
    let first: Rule | undefined;
    for (const found of uses) {
      if (!('place' in found)) return found.why;
      const rules = found.place.targets.map(finder);
      this.budget -= this.rules[kind].size;
      if (rules.includes(undefined) || this.budget < 0) return undefined;
      if (kind === 'edit' && this.protected().includes(found.place)) return PROTECTED;
      first ??= rules[0];
    }
    return first;
  }

  private protected(): ProtectedFiles {
    const { ownFiles, cwd, facts } = this.situation;
    return (this.protectedFiles ??= new ProtectedFiles(ownFiles, [cwd, facts.home], facts));
  }
}

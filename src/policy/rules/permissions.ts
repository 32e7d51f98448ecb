import type { Action } from '../action.js';
import { isCredential } from '../credentials.js';
import { CLASSES, type CommandPart, type FileUse, isChange, onlyReads, type Part } from '../effects.js';
import type { Areas } from '../files/areas.js';
import { Explorer } from '../files/explorer.js';
import { eachFile } from '../files/uses.js';
import { asks, byRule, type Finding } from '../judge.js';
import { LIMITS } from '../limits.js';
import { spellings } from '../paths.js';
import { followsMove } from '../programs/copy.js';
import type { Code } from '../reasons.js';
import type { CommandStep } from '../shell/step.js';
import { allowForms, formOf, patternCovers, spellsOut } from './command-pattern.js';
import { addressMatches } from './domain-pattern.js';
import { faultOfAct, scriptsNamedBy, whyNotRoutine } from './routine.js';
import type { Rule } from './rule.js';
import { isForRemote, subjectCovers, usesTool } from './subject-pattern.js';
import { toolCovers } from './tool-pattern.js';

/** The rule that covers a part; or why none may, although one matches; or nothing if none matches. */
type Coverage = Rule | Finding | Code | undefined;

/** Holds the allow rules and the proof of reads against the parts of one action. Either has to cover all of a part. */
export class Permissions {
  private readonly explorer: Explorer;
  private readonly whole: Rule | undefined;
  private budget: number = LIMITS.pathMatches;

  constructor(
    private readonly action: Action,
    private readonly areas: Areas,
    private readonly parts: readonly Part[],
  ) {
    this.explorer = new Explorer(areas.situation.facts);
    // A person consents to each skill.
    const tools = action.kind === 'skill' ? [] : areas.rules.tools;
    this.whole = tools.find(({ pattern }) => toolCovers(pattern, action))?.rule;
  }

  check(part: Part): Finding {
    const { action, areas } = this;
    const { files, incomplete } = part.effects;
    if (part.kind === 'opaque') return asks('opaque', incomplete);
    if (part.kind === 'whole') {
      const rule = this.whole ?? this.ruleForWhole();
      return rule ? byRule(rule) : asks(action.kind === 'unknown' ? 'unknown-action' : 'unknown-tool');
    }
    const coverage = part.kind === 'command' ? this.coverCommand(part) : this.coverFiles(part.kind, files);
    if (typeof coverage === 'object') return 'code' in coverage ? coverage : byRule(coverage);
    if (part.kind === 'edit') return asks(coverage ?? 'no-edit-rule');
    const step = part.kind === 'command' ? part.step : undefined;
    if (step?.isWrapper) return { verdict: 'allow', cause: 'default', code: 'wrapper' };

    // For `npm test` or `rm a`, it is no help to hear why it is not a proven read.
    const mayBeRead = incomplete !== 'no-proof' && (incomplete !== undefined || !files.some(isChange));
    const allowsReads = areas.settings.allowReads || (action.kind === 'shell' && action.confinement !== undefined);
    if (!allowsReads || !mayBeRead) return asks(coverage ?? 'no-rule');
    const why = step?.unbounded ? 'unbounded' : (incomplete ?? areas.whyUnreadable(files));
    if (why === undefined) return { verdict: 'allow', cause: 'allow-reads', code: 'proven' };
    return coverage ? asks(coverage) : asks('not-proven', why);
  }

  private ruleForWhole(): Rule | undefined {
    const { action } = this;
    const { subjects, domains } = this.areas.rules;
    if (action.kind === 'other') {
      const { subject } = action;
      if (subject === undefined) return undefined;
      return subjects.find(({ pattern }) => usesTool(pattern, action) && subjectCovers(pattern, subject))?.rule;
    }
    return domains.find(({ pattern }) => action.kind === 'fetch' && addressMatches(pattern, action.url))?.rule;
  }

  private coverCommand(part: CommandPart): Coverage {
    const { risks, files } = part.effects;
    const written = this.whole && !this.whole.routineOnly ? this.whole : this.writtenRule(part, part.step, 0);
    if (written) return this.whyProtected(part) ?? written;
    const ofAct = risks.includes('publishes') ? this.ruleForAct(part) : undefined;
    if (ofAct) return this.coverRoutine(part, ofAct);
    if (risks.includes('wipes-database')) return 'wipes-database';
    const grave = CLASSES.find((each) => each !== 'outside' && risks.includes(each));
    const onlyPrints = risks.includes('prints-secret') && !risks.includes('publishes') && !risks.includes('discards');
    if (grave) return onlyPrints ? 'prints-secret' : grave;
    const isFileCommand = this.areas.settings.fileCommands && risks.includes('plain-file-program');
    if (isFileCommand && files.some(isChange)) return this.coverFileCommand(part);
    const rule = part.step.isWrapper ? undefined : this.routineRule(part);
    return rule && this.coverRoutine(part, rule);
  }

  private coverRoutine(part: CommandPart, rule: Rule): Coverage {
    const { areas, parts } = this;
    return this.whyProtected(part, rule) ?? whyNotRoutine(rule, part, areas) ?? faultOfAct(part, parts, areas) ?? rule;
  }

  private ruleForAct({ effects }: CommandPart): Rule | undefined {
    const rules = this.areas.rules.subjects.filter(({ pattern }) => isForRemote(pattern.tool));
    // Such a rule is no way out of the sandbox for the repository's hooks.
    if (rules.length === 0 || (this.action.kind === 'shell' && this.action.confinement === 'lifted')) return undefined;
    const wanted = effects.act?.rules?.() ?? [];
    return rules.find(({ pattern: { tool, names } }) => wanted.includes(`${tool}(${names[0]})`))?.rule;
  }

  /** `step` is the part's own, or that of a command which starts it. `spelled` of its words must be in the rule. */
  private writtenRule(part: CommandPart, step: CommandStep, spelled: number): Rule | undefined {
    const forms = allowForms(step);
    // A rule such as `find *` is not meant for `find -delete`.
    const needsExact = step === part.step && part.effects.risks.includes('writes-found');
    const found = this.areas.rules.commands.find(
      ({ rule, pattern }) =>
        !rule.routineOnly &&
        forms.some((form) => patternCovers(pattern, form, this.explorer)) &&
        !(needsExact && pattern.pieces.length > 1) &&
        !(pattern.paths && followsMove(part.step)) &&
        spellsOut(pattern, spelled),
    );
    const { launcher } = step;
    return (
      found?.rule ?? (launcher && this.writtenRule(part, launcher.step, Math.max(spelled - 1, 0) + launcher.words))
    );
  }

  private routineRule({ step, tool }: CommandPart): Rule | undefined {
    const { commands } = this.areas.rules;
    if (!commands.at(-1)?.rule.routineOnly) return undefined;
    const rules = tool.tasks.map((task) => {
      const forms = [task, [...tool.runner, ...task]].map((words) => formOf(step, words));
      return commands.find(
        ({ rule, pattern }) => rule.routineOnly && forms.some((form) => patternCovers(pattern, form, this.explorer)),
      )?.rule;
    });
    return rules.includes(undefined) ? undefined : rules[0];
  }

  /** With `fileCommands`, path rules approve a command that does no more than an edit could. */
  private coverFileCommand(part: CommandPart): Coverage {
    const { files, risks, incomplete } = part.effects;
    if (incomplete) return incomplete === 'no-proof' ? undefined : incomplete;
    const changed = files.filter(isChange);
    if (changed.some(({ place }) => place && spellings(place).some(isCredential))) return 'changes-credential';
    return (
      risks.find((risk) => risk !== 'plain-file-program') ??
      this.areas.whyUnreadable(files.filter(({ use }) => use === 'read')) ??
      this.whyProtected(part) ??
      this.coverFiles('edit', changed) ??
      'files-not-covered'
    );
  }

  /** A rule for `tee` or `cp` is no way round the protected files. */
  private whyProtected({ effects }: CommandPart, rule?: Rule): Code | undefined {
    if (onlyReads(effects)) return undefined;
    const scripts = rule ? scriptsNamedBy(rule, effects.files) : [];
    for (const file of effects.files) {
      // Whoever allows `git apply` knows that the patch names the files.
      if (!file.place && isChange(file) && file.why !== 'writes-unnamed') return file.why;
      if (!file.place || file.use === 'run' || (file.use === 'any' && scripts.includes(file.path))) continue;
      if (this.areas.isProtected(file.place, file.recursive)) return 'protected';
    }
    return undefined;
  }

  private coverFiles(kind: 'read' | 'edit', files: readonly FileUse[]): Coverage {
    const { areas } = this;
    const { rules, settings } = areas;
    const isShell = this.action.kind === 'shell';
    // A bare `Bash` says nothing of the files that a command is redirected to.
    const bare = isShell ? rules.bare(kind === 'read' ? 'Read' : 'Edit') : this.whole;
    if (bare === undefined && rules[kind].size === 0 && !settings.scratchFiles) return undefined;
    let first: Rule | undefined;
    for (const file of eachFile(files, this.explorer)) {
      if (!file.place) return file.why;
      const rule = bare ?? areas.ruleFor(kind, file.place);
      this.budget -= rules[kind].size;
      if (rule === undefined || this.budget < 0) return undefined;
      if (kind === 'edit' && areas.isProtected(file.place)) return 'protected';
      if (kind === 'edit' && isShell && settings.fileCommands && /\/-[^/]*$/.test(file.place.real))
        return 'option-like-file';
      first ??= rule;
    }
    return first;
  }
}

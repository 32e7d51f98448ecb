import { posix } from 'node:path';
import type { Action } from '../action.js';
import { spelledCommands } from '../describe/spelled.js';
import { type CommandPart, type FileUse, HIDES_COMMANDS, isChange, onlyReads, type Part } from '../effects.js';
import type { Areas } from '../files/areas.js';
import { Explorer, walkAll } from '../files/explorer.js';
import { eachFile } from '../files/uses.js';
import { asks, byRule, type Checks, type Finding } from '../judge.js';
import { LIMITS } from '../limits.js';
import { spellings, type Place } from '../paths.js';
import { isShell } from '../programs/shells.js';
import type { Code } from '../reasons.js';
import type { Situation } from '../scope.js';
import { baseName, type CommandStep, isLiteral } from '../shell/step.js';
import {
  compoundHits,
  hitsAsProgram,
  namesProgram,
  patternHits,
  patternMayHit,
  restrictionForms,
} from './command-forms.js';
import { addressMatches, hostOf } from './domain-pattern.js';
import type { FindRule } from './path-index.js';
import type { RuleList, RuleSet } from './rule-set.js';
import type { Rule } from './rule.js';
import { subjectHits, subjectOf, usesTool } from './subject-pattern.js';
import { namesOfAction, toolHits } from './tool-pattern.js';

type Kind = 'read' | 'edit';
type Found = Finding | undefined;

/** Finds the deny rule, or else the ask rule, that matches a part; or else why one may. */
export function restrictionCheck({ deny, ask }: RuleSet, action: Action, areas: Areas): Checks['restriction'] {
  const lists = [deny, ask]
    .filter(({ size }) => size > 0)
    .map((list) => new Restrictions(list, action, areas.situation));
  // An edit of the config, a file of rules or the audit log could lift any restriction.
  const isOwn = (file: FileUse): boolean =>
    !!file.place && areas.protected.isOwn(file.place, isChange(file) && (file.recursive || !!file.filter));
  return (part) => {
    if (lists.length === 0) return undefined;
    const found = strictest(lists, (list) => list.check(part));
    return (
      found ?? (!onlyReads(part.effects) && part.effects.files.some(isOwn) ? doubt('path', 'own-file') : undefined)
    );
  };
}

/** A rule that matches, or else a doubt that no sandbox would settle, or else any doubt. Of two alike, the first. */
function stricter(first: Found, second: Found): Found {
  const rank = (found: Found): number => (found ? ['path', 'command', undefined].indexOf(found.doubt) : -1);
  return rank(second) > rank(first) ? second : first;
}

function strictest<T>(items: readonly T[], check: (item: T) => Found): Found {
  return items.reduce(
    (found: Found, item) => (found?.cause === 'rule' ? found : stricter(found, check(item))),
    undefined,
  );
}

function doubt(kind: 'command' | 'path', code: Code, about?: Code | Rule): Finding {
  return typeof about === 'object'
    ? { ...asks(code), doubt: kind, rule: about }
    : { ...asks(code, about), doubt: kind };
}

/** Holds the deny rules, or the ask rules, against the parts of one action. One hit anywhere is enough. */
class Restrictions {
  private readonly explorer: Explorer;
  private readonly bare: Record<Kind, Rule | undefined>;
  private readonly finders: Partial<Record<Kind, FindRule>> = {};
  private readonly whole: Rule | undefined;
  private readonly guardsFiles: boolean;
  /** What is in doubt where a command may run another that cannot be seen. */
  private readonly unseen: 'command' | 'path';
  private matchesLeft: number = LIMITS.pathMatches;
  private spelledLeft: number = LIMITS.steps;

  constructor(
    private readonly rules: RuleList,
    private readonly action: Action,
    private readonly situation: Situation,
  ) {
    this.explorer = new Explorer(situation.facts);
    this.bare = { read: rules.bare('Read'), edit: rules.bare('Edit') };
    this.guardsFiles = rules.read.size + rules.edit.size > 0 || (this.bare.read ?? this.bare.edit) !== undefined;
    this.unseen = rules.commands.length > 0 ? 'command' : 'path';
    const names = namesOfAction(action);
    const command = action.kind === 'shell' ? action.command.slice(0, LIMITS.scriptLength) : undefined;
    this.whole = (
      rules.tools.find(({ pattern }) => toolHits(pattern, names)) ??
      rules.commands.find(({ pattern }) => pattern.compound && command !== undefined && compoundHits(pattern, command))
    )?.rule;
  }

  check(part: Part): Found {
    if (this.whole) return byRule(this.whole);
    if (part.kind === 'whole') return this.checkWhole();
    if (this.rules.commands.length === 0 && !this.guardsFiles) return undefined;
    if (part.kind === 'opaque') return doubt(this.unseen, 'opaque', part.effects.incomplete);
    if (part.kind !== 'command') {
      // Such a search leaves out the guarded files below its folder, so only the folder itself is left to check.
      const skips = this.action.kind === 'read' && this.action.skipsRestricted;
      return skips ? strictest(part.effects.files, (file) => this.checkFile(file)) : this.checkFiles(part);
    }
    const checks = [() => this.checkCommand(part.step), () => this.checkHidden(part), () => this.checkFiles(part)];
    return strictest(checks, (check) => check());
  }

  private checkWhole(): Found {
    const { action, rules } = this;
    if (action.kind === 'unknown') return doubt('command', 'may-be-restricted', 'unknown-action');
    const subjects = rules.subjects.filter(({ pattern }) => usesTool(pattern, action));
    if (subjects.length > 0) {
      const subject = subjectOf(action);
      if (subject === undefined) return doubt('command', 'no-subject', subjects[0]!.rule);
      return hit(subjects.find(({ pattern }) => subjectHits(pattern, subject))?.rule);
    }
    if (action.kind !== 'fetch' || rules.domains.length === 0) return undefined;
    if (hostOf(action.url) === undefined) return doubt('command', 'may-be-restricted', 'unclear-address');
    return hit(rules.domains.find(({ pattern }) => addressMatches(pattern, action.url))?.rule);
  }

  private checkCommand(step: CommandStep): Found {
    const { commands } = this.rules;
    if (commands.length === 0) return undefined;
    const forms = restrictionForms(step);
    const found = commands.find(({ pattern }) => patternHits(pattern, forms));
    if (found) return byRule(found.rule);
    const near = commands.find(({ pattern }) => !pattern.compound && patternMayHit(pattern, forms));
    return near && doubt('command', 'may-match', near.rule);
  }

  /** What a command may go on to run is never a hit, since it may not run at all. */
  private checkHidden({ step, effects }: CommandPart): Found {
    const { commands } = this.rules;
    const { risks, phrases, mayRun } = effects;
    const hidden = HIDES_COMMANDS.find((risk) => risks.includes(risk));
    if (hidden) return doubt(this.unseen, 'may-be-restricted', hidden);
    if (step.piped && phrases.some((words) => words.length > 0 && isShell(baseName(words.at(-1)!))))
      return doubt(this.unseen, 'feeds-shell');

    const isRestricted = (name: string): boolean => commands.some(({ pattern }) => namesProgram(pattern, name));
    // A variable or a glob may stand for any program, as in `prlimit $GIT push`.
    for (const inner of spelledCommands(step, phrases, (word) => !isLiteral(word) || isRestricted(baseName(word)))) {
      if (--this.spelledLeft < 0) return doubt('command', 'too-many-spelled');
      const found = isRestricted(baseName(inner.words[0]!)) ? this.checkCommand(inner) : undefined;
      if (found) return found.doubt ? found : doubt('command', 'spells-guarded', found.rule);
      const isOpen = !isLiteral(inner.words[0]!) && inner.words.length > 1;
      const near = isOpen && commands.find(({ pattern }) => hitsAsProgram(pattern, inner));
      if (near) return doubt('command', 'may-match', near.rule);
    }
    if (effects.incomplete === 'too-many-spelled') return doubt('command', 'too-many-spelled');
    return strictest(mayRun, (inner) => {
      const isFromHistory = (): boolean => inner.effects.files.some((file) => file.fromHistory);
      return this.checkFiles(inner) && doubt(isFromHistory() ? 'command' : 'path', 'spells-file-use');
    });
  }

  private checkFiles({ effects }: Part): Found {
    if (!this.guardsFiles) return undefined;
    // What a folder holds may be changed along with it, as if the command had named it.
    const alongside = effects.files.flatMap((file): FileUse[] =>
      file.place && file.recursive ? [{ ...file, use: 'any', filter: walkAll(false) }] : [],
    );
    const files = [...effects.files, ...alongside];
    const kind = files.some((file) => file.fromHistory) ? 'command' : 'path';
    let found: Found;
    for (const file of eachFile(files, this.explorer)) {
      this.matchesLeft -= this.rules.read.size + this.rules.edit.size;
      if (this.matchesLeft < 0) return doubt(kind, 'too-many-matches');
      found = stricter(found, this.checkFile(file));
      if (found?.cause === 'rule') break;
    }
    return found;
  }

  private checkFile(file: FileUse): Found {
    const kind = file.fromHistory ? 'command' : 'path';
    if (!file.place) {
      const matters = isChange(file) || this.rules.read.size > 0 || this.bare.read !== undefined;
      return matters ? doubt(kind, 'may-be-restricted', file.why) : undefined;
    }
    const { use, place } = file;
    if (use === 'run') return undefined;
    if (use === 'any') {
      const rule = this.ruleOfNamed(place);
      return rule && doubt(kind, 'names-guarded', rule);
    }
    const unreadable = (use === 'read' ? this.bare.read : undefined) ?? this.find('read', place);
    if (!isChange(file)) return unreadable && file.copied ? doubt(kind, 'copies-guarded', unreadable) : hit(unreadable);
    // What may not be read may not be changed either.
    return hit(this.bare.edit ?? this.find('edit', place) ?? (unreadable?.verdict === 'deny' ? unreadable : undefined));
  }

  private ruleOfNamed(place: Place): Rule | undefined {
    const { facts, workspace } = this.situation;
    if (facts.kindOf(place.real) !== 'missing') return this.find('read', place) ?? this.find('edit', place);
    // Any word names a missing file in the workspace's own folder, but one in another folder is likely to be made.
    const folder = posix.dirname(place.real);
    return folder !== workspace && facts.kindOf(folder) === 'directory' ? this.find('edit', place) : undefined;
  }

  private find(kind: Kind, place: Place): Rule | undefined {
    const finder = (this.finders[kind] ??= this.rules[kind].wideFinder(this.situation.cwd, this.situation.facts));
    return spellings(place)
      .map(finder)
      .find((rule) => rule !== undefined);
  }
}

function hit(rule: Rule | undefined): Found {
  return rule && byRule(rule);
}

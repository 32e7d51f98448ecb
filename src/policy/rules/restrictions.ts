import { posix } from 'node:path';
import type { Action } from '../action.js';
import type { FileUse } from '../file-uses.js';
import { LIMITS } from '../limits.js';
import { usesOf, type Part } from '../parts.js';
import { spellings, type Place } from '../paths.js';
import { Explorer } from '../reads/explorer.js';
import { aliasDoubt, steeringOf } from '../shell/steering.js';
import type { CommandStep } from '../shell/step.js';
import type { Situation } from '../situation.js';
import { readsUnnamedFiles, type CopiedFile } from '../unnamed-files/index.js';
import {
  compoundHits,
  hitsAsProgram,
  namesProgram,
  patternHits,
  patternMayHit,
  restrictionForms,
} from './command-forms.js';
import { domainMatches, hostOf } from './domain-pattern.js';
import type { FindRule } from './path-index.js';
import type { RuleList } from './rule-set.js';
import type { Rule } from './rule.js';
import { SpelledCommands } from './spelled-commands.js';
import { subjectHits, subjectOf, usesTool } from './subject-pattern.js';
import { namesOfAction, toolHits } from './tool-pattern.js';

/** A rule that matches, or else why one may. */
export interface Restriction {
  readonly rule?: Rule | undefined;
  readonly doubt?: string | undefined;
  /** The doubt is only about `Read` and `Edit` rules. */
  readonly onlyPaths?: boolean;
}

type FileKind = 'read' | 'edit';

const TOO_MANY_SPELLED: Restriction = { doubt: 'its arguments spell too many commands to check each' };

function opensFiles(name: string): boolean {
  return readsUnnamedFiles(name) || /^(?:cat|head|tail|sed|awk|base64|tee|rm|mv)$/.test(name);
}

/** Holds the deny rules, or the ask rules, against the parts of one action. One hit anywhere is enough. */
export class Restrictions {
  private readonly explorer: Explorer;
  private readonly bare: Record<FileKind, Rule | undefined>;
  private readonly finders: Partial<Record<FileKind, FindRule>> = {};
  private readonly whole: Rule | undefined;
  private budget: number = LIMITS.pathMatches;
  private spelledLeft: number = LIMITS.steps;

  constructor(
    private readonly rules: RuleList,
    private readonly action: Action,
    private readonly situation: Situation,
  ) {
    this.explorer = new Explorer(situation.facts);
    this.bare = { read: rules.bare('Read'), edit: rules.bare('Edit') };
    const names = namesOfAction(action);
    const command = action.kind === 'shell' ? action.command.slice(0, LIMITS.commandLength) : undefined;
    this.whole = (
      rules.tools.find(({ pattern }) => toolHits(pattern, names)) ??
      rules.commands.find(({ pattern }) => pattern.compound && command !== undefined && compoundHits(pattern, command))
    )?.rule;
  }

  check(part: Part): Restriction {
    if (this.whole !== undefined || this.rules.size === 0) return { rule: this.whole };
    if (part.kind === 'whole') return this.checkWhole();
    const guardsCommands = this.rules.commands.length > 0;
    if (!guardsCommands && !this.guardsFiles()) return {};
    if (part.kind === 'opaque') {
      return { doubt: `the command cannot be analysed: ${part.why}`, onlyPaths: !guardsCommands };
    }
    if (part.kind === 'read' && this.action.kind === 'read' && this.action.skipsRestricted) {
      // The first use is the path itself, and the others are the files that a plain search would find below it.
      const [start] = part.uses(this.explorer);
      const bare = this.bare.read && { rule: this.bare.read };
      return bare ?? (start ? { ...this.checkFile(start), onlyPaths: true } : {});
    }
    if (part.kind !== 'command') return this.checkFiles(part);
    const byCommand = this.checkCommand(part.step);
    if (byCommand.rule !== undefined) return byCommand;
    const byFiles = this.checkFiles(part);
    if (byFiles.rule !== undefined) return byFiles;
    const hidden = byCommand.doubt === undefined ? this.checkHidden(part.step) : byCommand;
    return hidden.doubt === undefined ? byFiles : hidden;
  }

  private checkFiles(part: Part): Restriction {
    let doubt: string | undefined;
    for (const found of this.guardsFiles() ? usesOf(part, this.situation.workspace, this.explorer) : []) {
      this.budget -= this.rules.read.size + this.rules.edit.size;
      if (this.budget < 0)
        return { doubt: 'it touches too many files to hold each against the rules', onlyPaths: true };
      const byFile = this.checkFile(found);
      if (byFile.rule !== undefined) return byFile;
      doubt ??= byFile.doubt;
    }
    return { doubt, onlyPaths: true };
  }

  /** What a command may go on to run is never a hit, since it may not run at all. */
  private checkHidden(step: CommandStep): Restriction {
    const { commands } = this.rules;
    const steering = steeringOf(step) ?? aliasDoubt(step, this.situation.facts);
    if (steering) return { doubt: `${steering}, so a deny or ask rule may apply`, onlyPaths: commands.length === 0 };

    const spelled = new SpelledCommands(step);
    const isShell = (name: string): boolean => /^(?:ba|z|da)?sh$/.test(name);
    if (step.piped && [...spelled.named(isShell)].some(({ words }) => words.length === 1)) {
      return { doubt: 'it may hand its input to a shell', onlyPaths: commands.length === 0 };
    }
    const isRestricted = (name: string): boolean => commands.some(({ pattern }) => namesProgram(pattern, name));
    for (const inner of spelled.named(isRestricted)) {
      if (--this.spelledLeft < 0) return TOO_MANY_SPELLED;
      const { rule, doubt } = this.checkCommand(inner);
      if (rule) return { doubt: `its arguments spell a command that ${rule.text} guards, and it may run them` };
      if (doubt) return { doubt };
    }
    for (const inner of spelled.ofUnknownProgram()) {
      if (--this.spelledLeft < 0) return TOO_MANY_SPELLED;
      const near = commands.find(({ pattern }) => hitsAsProgram(pattern, inner));
      if (near) return { doubt: `a word is only known when it runs, so ${near.rule.text} may apply` };
    }
    for (const inner of this.guardsFiles() ? spelled.named(opensFiles) : []) {
      if (inner.words.length === 1) continue;
      if (--this.spelledLeft < 0) return TOO_MANY_SPELLED;
      const { rule, doubt } = this.checkFiles({ kind: 'command', text: '', step: inner });
      if (rule ?? doubt)
        return { doubt: 'its arguments spell a command that may touch a guarded file', onlyPaths: true };
    }
    return {};
  }

  private checkWhole(): Restriction {
    const { action, rules } = this;
    if (action.kind === 'unknown') return { doubt: `${action.why}, so a deny or ask rule may apply` };
    const subjects = rules.subjects.filter(({ pattern }) => usesTool(pattern, action));
    if (subjects.length > 0) {
      const subject = subjectOf(action);
      if (subject === undefined) return { doubt: `it gives no name, so ${subjects[0]!.rule.text} may apply` };
      return { rule: subjects.find(({ pattern }) => subjectHits(pattern, subject))?.rule };
    }
    if (action.kind !== 'fetch' || rules.domains.length === 0) return {};
    const host = hostOf(action.url);
    if (host === undefined) return { doubt: 'the address is unclear, so a deny or ask rule may apply' };
    return { rule: rules.domains.find(({ pattern }) => domainMatches(pattern, host))?.rule };
  }

  private checkCommand(step: CommandStep): Restriction {
    const forms = restrictionForms(step);
    const hit = this.rules.commands.find(({ pattern }) => patternHits(pattern, forms));
    if (hit) return { rule: hit.rule };
    const near = this.rules.commands.find(({ pattern }) => !pattern.compound && patternMayHit(pattern, forms));
    return near ? { doubt: `a word is only known when it runs, so ${near.rule.text} may apply` } : {};
  }

  private checkFile(found: FileUse | CopiedFile): Restriction {
    switch (found.use) {
      case 'unproven':
        return {};
      case 'unknown':
        return this.guards('read') || found.edits ? { doubt: `${found.why}, so a deny or ask rule may apply` } : {};
      case 'copied': {
        const rule = this.bare.read ?? this.find('read', found.place);
        return rule ? { doubt: `it copies a folder that holds a file which ${rule.text} guards` } : {};
      }
      case 'mention': {
        const { facts, workspace } = this.situation;
        const exists = facts.kindOf(found.place.real) !== 'missing';
        // Any word names a missing file in the workspace's own folder, but one in another folder is likely to be made.
        const folder = posix.dirname(found.place.real);
        const mayBeMade = folder !== workspace && facts.kindOf(folder) === 'directory';
        const rule =
          (exists ? this.find('read', found.place) : undefined) ??
          (exists || mayBeMade ? this.find('edit', found.place) : undefined);
        return rule ? { doubt: `it names a file that ${rule.text} guards` } : {};
      }
      case 'edit': {
        // What may not be read may not be changed either.
        const unreadable = this.find('read', found.place);
        return {
          rule:
            this.bare.edit ??
            this.find('edit', found.place) ??
            (unreadable?.verdict === 'deny' ? unreadable : undefined),
        };
      }
      case 'name':
      case 'tree':
        return { rule: this.find('read', found.place) };
      default:
        return { rule: this.bare.read ?? this.find('read', found.place) };
    }
  }

  private guardsFiles(): boolean {
    return this.guards('read') || this.guards('edit');
  }

  private guards(kind: FileKind): boolean {
    return this.rules[kind].size > 0 || this.bare[kind] !== undefined;
  }

  private find(kind: FileKind, place: Place): Rule | undefined {
    const finder = (this.finders[kind] ??= this.rules[kind].wideFinder(this.situation.cwd, this.situation.facts));
    return spellings(place)
      .map(finder)
      .find((rule) => rule !== undefined);
  }
}

import type { Verdict } from '../decision.js';
import type { CommandPattern } from './command-pattern.js';
import type { DomainPattern } from './domain-pattern.js';
import { PathIndex } from './path-index.js';
import type { Rule } from './rule.js';
import type { SubjectPattern } from './subject-pattern.js';
import type { ToolPattern } from './tool-pattern.js';

type Entries<Pattern> = { readonly rule: Rule; readonly pattern: Pattern }[];

/** The rules of one verdict, sorted by what they match. */
export class RuleList {
  readonly tools: Entries<ToolPattern> = [];
  readonly commands: Entries<CommandPattern> = [];
  readonly domains: Entries<DomainPattern> = [];
  readonly subjects: Entries<SubjectPattern> = [];
  readonly read = new PathIndex();
  readonly edit = new PathIndex();
  readonly size: number;

  constructor(readonly all: readonly Rule[]) {
    this.size = all.length;
    // Of two rules that match, the one written by hand counts, since it approves more.
    for (const rule of all.toSorted((a, b) => Number(a.routineOnly ?? false) - Number(b.routineOnly ?? false))) {
      const pattern = rule.matcher;
      if (pattern.kind === 'tool') this.tools.push({ rule, pattern });
      else if (pattern.kind === 'command') this.commands.push({ rule, pattern });
      else if (pattern.kind === 'domain') this.domains.push({ rule, pattern });
      else if (pattern.kind === 'subject') this.subjects.push({ rule, pattern });
      else if (pattern.kind !== 'folder') this[pattern.kind].add(rule, pattern);
    }
  }

  /** The rule that is just this tool's name, such as a bare `Edit`. */
  bare(name: string): Rule | undefined {
    return this.tools.find(({ pattern }) => pattern.name === name)?.rule;
  }
}

export type RuleSet = Readonly<Record<Verdict, RuleList>>;

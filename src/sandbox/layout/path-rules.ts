// Turns the policy's Read and Edit restrictions into paths, since a mount cannot take a pattern.
import { dirname, join } from 'node:path';
import type { Facts } from '../../policy/facts.js';
import { segmentsOf } from '../../policy/paths.js';
import { type FindRule, PathIndex } from '../../policy/rules/path-index.js';
import { parseMatcher, type Rule, splitRule } from '../../policy/rules/rule.js';
import type { Job, Restriction } from './job.js';

export type RuleKind = 'read' | 'edit';

/** Bare rules, and what each would be with a pattern. They cover the workspace: the system's programs must stay. */
const BARE: Readonly<Record<string, string>> = { Read: 'Read(./**)', Edit: 'Edit(//**)', Write: 'Edit(//**)' };

export class PathRules {
  /** The paths that rules name with no wildcard, which are guarded even where they are missing. */
  readonly named: Record<RuleKind, string[]> = { read: [], edit: [] };
  /** The folders at which a pattern's wildcards begin, such as `/opt/data` for `Read(//opt/data/*.csv)`. */
  readonly bases: string[] = [];
  readonly #finders: Partial<Record<RuleKind, FindRule>> = {};

  constructor(job: Job, facts: Facts) {
    const indexes = { read: new PathIndex(), edit: new PathIndex() };
    for (const rule of job.restrictions.map(parse)) {
      const pattern = rule.matcher;
      if (!('anchor' in pattern)) continue;
      indexes[pattern.kind].add(rule, pattern);
      const starts = {
        root: ['/'],
        home: [job.home],
        cwd: [job.workspace],
        policy: [dirname(rule.file), job.workspace],
      };
      const { literal, isWhole } = literalStart(rule.text);
      const paths = starts[pattern.anchor].map((start) => join(start, ...literal));
      (isWhole ? this.named[pattern.kind] : this.bases).push(...paths);
    }
    for (const kind of ['read', 'edit'] as const) {
      if (indexes[kind].size > 0)
        this.#finders[kind] = indexes[kind].wideFinder(job.spellings[0] ?? job.workspace, facts);
    }
  }

  /** The stricter kind of rule that covers a path. What may not be read may not be changed either. */
  covering(path: string): RuleKind | undefined {
    if (this.#finders.read?.(path)) return 'read';
    return this.#finders.edit?.(path) ? 'edit' : undefined;
  }
}

function parse(restriction: Restriction): Rule {
  const text = BARE[restriction.text.trim()] ?? restriction.text;
  return { ...restriction, text, matcher: parseMatcher(text, restriction.verdict) };
}

/** The names in a rule's path before its first wildcard, in the letter case that its author wrote. */
function literalStart(text: string): { literal: string[]; isWhole: boolean } {
  const names = segmentsOf((splitRule(text).specifier ?? '').replace(/^~(?=\/|$)/, ''));
  if (names.at(-1) === '**') names.pop();
  const firstWildcard = names.findIndex((name) => /[*?[\\]/.test(name));
  return { literal: firstWildcard < 0 ? names : names.slice(0, firstWildcard), isWhole: firstWildcard < 0 };
}

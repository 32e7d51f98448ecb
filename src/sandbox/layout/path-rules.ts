// Turns the policy's Read and Edit restrictions into paths, since a mount cannot take a pattern.
import { dirname, join, relative } from 'node:path';
import type { Facts } from '../../policy/facts.js';
import { pathRule } from '../../policy/offer/path-rules.js';
import { isInside, segmentsOf } from '../../policy/paths.js';
import { namesFile } from '../../policy/rules/naming.js';
import { type FindRule, PathIndex } from '../../policy/rules/path-index.js';
import { parseMatcher, type Rule, splitRule } from '../../policy/rules/rule.js';
import type { Job, Restriction } from './job.js';

const KINDS = ['read', 'edit'] as const;
type RuleKind = (typeof KINDS)[number];

/** Bare rules, and what each would be with a pattern. They cover the workspace: the system's programs must stay. */
const BARE: Readonly<Record<string, string>> = { Read: 'Read(./**)', Edit: 'Edit(//**)', Write: 'Edit(//**)' };

export class PathRules {
  /** The paths that rules name with no wildcard, which are guarded even where they are missing. */
  readonly named: Record<RuleKind, string[]> = { read: [], edit: [] };
  /** The folders at which a pattern's wildcards begin, such as `/opt/data` for `Read(//opt/data/*.csv)`. */
  readonly bases: string[] = [];
  readonly #finders: Record<RuleKind, FindRule[]> = { read: [], edit: [] };
  readonly #allowed: Record<RuleKind, ReturnType<PathIndex['exactFinder']>>;

  constructor(job: Job, facts: Facts) {
    const allowed = { read: new PathIndex(), edit: new PathIndex() };
    for (const rule of job.allowances.map(parse)) {
      if ('anchor' in rule.matcher) allowed[rule.matcher.kind].add(rule, rule.matcher);
    }
    const cwd = job.anchors.at(-1)!;
    this.#allowed = { read: allowed.read.exactFinder(cwd, facts), edit: allowed.edit.exactFinder(cwd, facts) };

    const indexes = { read: new PathIndex(), edit: new PathIndex() };
    for (const rule of job.restrictions.map(parse)) {
      const pattern = rule.matcher;
      if (!('anchor' in pattern)) continue;
      indexes[pattern.kind].add(rule, pattern);
      const starts = {
        root: ['/'],
        home: [job.home],
        cwd: job.anchors,
        policy: [dirname(rule.file), ...job.anchors],
      };
      const { literal, isWhole } = literalStart(rule.text);
      const paths = starts[pattern.anchor].map((start) => join(start, ...literal));
      (isWhole ? this.named[pattern.kind] : this.bases).push(...paths);
    }
    for (const kind of KINDS) {
      if (indexes[kind].size > 0) this.#finders[kind] = job.anchors.map((cwd) => indexes[kind].wideFinder(cwd, facts));
    }
  }

  /** Whether an allow rule names a file behind a wall, as the policy means it. */
  names(kind: RuleKind, path: string, wall: 'credential' | 'protected'): boolean {
    return this.#allowed[kind](path, (_, pattern) => namesFile(pattern, path, wall)) !== undefined;
  }

  /** The stricter kind of rule that covers a path. What may not be read may not be changed either. */
  covering(path: string): RuleKind | undefined {
    return KINDS.find((kind) => this.#finders[kind].some((find) => find(path)));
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

/** The rule by which a person's answer about a file is kept. No such rule opens it to the agent's own tools. */
export function ruleToOpen(file: string, workspace: string): string {
  const rule = pathRule('Read', isInside(file, workspace) ? `/${relative(workspace, file)}` : file, false);
  return isInside(file, workspace) ? rule.replace('(//', '(./') : rule;
}

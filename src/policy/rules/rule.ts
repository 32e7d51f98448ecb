import { UsageError } from '../../common/errors.js';
import { nearest } from '../../common/nearest.js';
import type { RuleReference, Verdict } from '../decision.js';
import { type FolderPattern, parseFolderPattern } from '../folders/folder-rule.js';
import { LIMITS } from '../limits.js';
import { parseCommandPattern, type CommandPattern } from './command-pattern.js';
import { parseDomainPattern, type DomainPattern } from './domain-pattern.js';
import { parsePathPattern, type PathPattern } from './path-pattern.js';
import {
  isForRemote,
  parseRemotePattern,
  parseSubjectPattern,
  takesSubject,
  type SubjectPattern,
} from './subject-pattern.js';
import { parseToolPattern, type ToolPattern } from './tool-pattern.js';

export type Matcher = CommandPattern | PathPattern | DomainPattern | FolderPattern | SubjectPattern | ToolPattern;

export interface Rule extends RuleReference {
  readonly verdict: Verdict;
  readonly matcher: Matcher;
  /** Set on a copy for an added folder, whose path no log may hold: the rule as its author wrote it. */
  readonly original?: string | undefined;
  /** The author's own words for it. */
  readonly reason?: string | undefined;
  /**
   * This allow rule is for routine work, as a preset's and a remembered one are. It approves no command that publishes,
   * discards work, runs inline code or takes root's rights, and no read of a credential.
   */
  readonly routineOnly?: boolean | undefined;
}

type Family = 'Bash' | 'Read' | 'Edit' | 'WebFetch';

/** Claude Code's tools whose specifier can be judged, and the family of rules that each belongs to. */
export const FAMILIES: ReadonlyMap<string, Family> = new Map([
  ['Bash', 'Bash'],
  ['Read', 'Read'],
  ['Grep', 'Read'],
  ['Glob', 'Read'],
  ['Edit', 'Edit'],
  ['Write', 'Edit'],
  ['MultiEdit', 'Edit'],
  ['NotebookEdit', 'Edit'],
  ['WebFetch', 'WebFetch'],
]);

/** Without a specifier these name one tool, not all of their family. */
const NARROW = ['Grep', 'Glob', 'NotebookEdit'];
const OTHER_TOOLS = [
  'Agent',
  'BashOutput',
  'Folder',
  'LS',
  'LSP',
  'Skill',
  'Task',
  'TodoWrite',
  'WebSearch',
  'NotebookRead',
  'REPL',
];

// What YAML makes of a list item that lacks its dash or is indented too far. As one rule it would match nothing.
const SECOND_RULE = new RegExp(
  String.raw`\)[\s,;-]*(?:${[...FAMILIES.keys(), 'Folder', 'Skill', 'Agent', 'Task'].join('|')})\(|\)[\s,;-]+mcp__`,
);

/** Takes `Tool` or `Tool(specifier)` apart. */
export function splitRule(text: string): { tool: string; specifier: string | undefined } {
  const rule = text.trim();
  const open = rule.indexOf('(');
  const tool = open === -1 ? rule : rule.slice(0, open);
  if (open !== -1 && !rule.endsWith(')')) throw new UsageError('it does not end with the closing parenthesis');
  if (!/^[^\s(),]+$/.test(tool)) throw new UsageError('expected Tool or Tool(specifier), such as Bash(npm test *)');
  const specifier = open === -1 ? undefined : rule.slice(open + 1, -1).trim();
  if (specifier === '') throw new UsageError(`the parentheses are empty: write ${tool} alone to match every use`);
  return { tool, specifier };
}

/** Throws a `UsageError` that says what is wrong with the rule, without quoting it. */
export function parseMatcher(text: string, verdict: Verdict): Matcher {
  if (text.length > LIMITS.pathLength) throw new UsageError(`it is longer than ${LIMITS.pathLength} characters`);
  const { tool, specifier } = splitRule(text);
  if (SECOND_RULE.test(specifier ?? ''))
    throw new UsageError('it holds two rules: give each a line and a dash of its own, indented alike');
  const family = FAMILIES.get(tool);
  const isAllow = verdict === 'allow';
  if (tool === 'Folder') return parseFolderPattern(specifier, isAllow);
  if (isForRemote(tool)) return parseRemotePattern(tool, specifier, isAllow);
  if (specifier === '*' && (family === 'Bash' || takesSubject(tool))) return parseToolPattern(tool, isAllow);
  if (specifier !== undefined && takesSubject(tool)) return parseSubjectPattern(tool, specifier);
  if (family === undefined) rejectTypo(tool, specifier);
  if (specifier === undefined) return parseToolPattern(NARROW.includes(tool) ? tool : (family ?? tool), isAllow);
  if (family === 'Bash') return parseCommandPattern(specifier, isAllow);
  if (family === 'WebFetch') return parseDomainPattern(specifier);
  return parsePathPattern(family === 'Read' ? 'read' : 'edit', specifier, isAllow);
}

/** A deny rule with a typo in it would match nothing, and nobody would notice. */
export function rejectTypo(tool: string, specifier: string | undefined): void {
  const known = [...FAMILIES.keys(), ...OTHER_TOOLS];
  const near = known.includes(tool) || /[_*]/.test(tool) ? undefined : nearest(tool, known);
  const isTypo =
    near !== undefined &&
    (specifier !== undefined || /^[A-Z]/.test(tool) || FAMILIES.get(near)?.toLowerCase() === tool);
  if (isTypo) throw new UsageError(`there is no tool ${tool}: did you mean ${near}?`);
  if (specifier !== undefined)
    throw new UsageError(
      'only Bash, Read, Edit, WebFetch, Folder, Push, PullRequest, Env, Skill and Agent take a specifier in parentheses',
    );
}

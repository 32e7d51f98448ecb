// A search of the whole workspace would print a guarded file such as `.env`. Refusing it would stop ordinary work, so
// the agent's own search tool is made to leave such files out.
import { posix } from 'node:path';
import type { Session } from '../acp/session.js';
import type { JsonObject } from '../common/json.js';
import type { Action } from '../policy/action.js';
import { fold, isInside, segmentsOf } from '../policy/paths.js';
import type { Policy } from '../policy/policy.js';
import { basesOf } from '../policy/rules/path-index.js';
import { type PathPattern, restMatches } from '../policy/rules/path-pattern.js';
import { parseMatcher } from '../policy/rules/rule.js';
import { readDisk } from '../workspace/disk.js';
import type { AgentHook, HookedCall } from './agents/agent-hook.js';

/** More would not fit on a command line, and the search is then judged as it stands. */
const MAX_GLOBS = 1000;

/** For a search: its action once it skips guarded files, and the input that makes it skip them. */
export function withoutGuardedFiles(
  { action, input, cwd }: HookedCall,
  session: Session,
  policy: Pick<Policy, 'rules'>,
  hook: AgentHook,
): { action: Action; input?: JsonObject; advice?: string } | undefined {
  if (action.kind !== 'read' || !action.recursive || action.name !== 'Grep') return undefined;
  const skipping: Action = { ...action, skipsRestricted: true };
  if (hook.filtersSearches) return { action: skipping };
  const globs = guardedGlobs(action.paths, session.cwd, policy, cwd);
  if (hook.excludeFromSearch === undefined || globs.length > MAX_GLOBS) return undefined;
  const changed = globs.length === 0 ? undefined : hook.excludeFromSearch(input, globs);
  return typeof changed === 'string' ? { action, advice: changed } : { action: skipping, input: changed };
}

/** Globs in ripgrep's syntax that match every guarded file under these folders, and at worst a few others. */
export function guardedGlobs(
  folders: readonly string[],
  cwd: string,
  { rules }: Pick<Policy, 'rules'>,
  agentCwd: string = cwd,
): string[] {
  const disk = readDisk();
  const spellings = (folder: string): string[] => [posix.resolve(cwd, folder), disk.realPath(folder) ?? []].flat();
  const searched = folders.flatMap(spellings);
  // Ripgrep takes its own folder off a path before it matches globs, so a glob must also fit from there.
  const inside = [cwd, agentCwd].flatMap(spellings).filter((own) => searched.some((folder) => isInside(own, folder)));
  const roots = [...searched, ...inside];
  const globs = rules.flatMap(({ text, verdict, file }) => {
    const pattern = verdict === 'allow' ? undefined : parseMatcher(text, verdict);
    if (pattern?.kind !== 'read') return [];
    return basesOf(pattern, file, cwd, disk).flatMap((base) =>
      roots.flatMap((root) => remainders(pattern, segmentsOf(fold(base)), segmentsOf(fold(root)))),
    );
  });
  return [...new Set(globs.map(toGlob))];
}

/** What is left of a pattern below the folder `root`. There can be several ways to get there, since `**` spans folders. */
function remainders(pattern: PathPattern, base: readonly string[], root: readonly string[]): string[][] {
  const { rest, restText } = pattern;
  if (!base.slice(0, root.length).every((segment, index) => segment === root[index])) return [];
  if (base.length >= root.length) return [[...base.slice(root.length).map(literal), ...restText]];
  return restText.flatMap((segment, index) => {
    const reached = rest.slice(0, segment === '**' ? index + 1 : index);
    return restMatches({ ...pattern, rest: reached }, root.slice(base.length)) ? [restText.slice(index)] : [];
  });
}

function literal(segment: string): string {
  return segment.replace(/[[\\]/g, '?');
}

/** Rules ignore letter case. Agents split a glob at spaces and commas, so every odd character becomes a star. */
function toGlob(segments: readonly string[]): string {
  const named = segments.join('/').replace(/^(\*\*(\/|$))+|(\/\*\*)+$/g, '');
  const plain = (segment: string): string =>
    segment
      .replace(/(\\.|\[[!^]?\]?[^\]]*\]|[^\w.-])+/gsu, '*')
      .replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
  return `**/${named
    .split('/')
    .map((segment) => (segment === '**' ? segment : plain(segment) || '*'))
    .join('/')}`;
}

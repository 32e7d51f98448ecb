// A search of the whole workspace would print a guarded file such as `.env`. Refusing it would stop ordinary work, so
// the agent's own search tool is made to leave such files out.
import { posix } from 'node:path';
import type { Session } from '../acp/session.js';
import { type JsonObject, stringAt } from '../common/json.js';
import type { Action } from '../policy/action.js';
import { isCredential } from '../policy/credentials.js';
import { mayMatch } from '../policy/files/name-globs.js';
import { fold, isInside, segmentsOf } from '../policy/paths.js';
import type { Policy } from '../policy/policy.js';
import { basesOf } from '../policy/rules/path-index.js';
import { type PathPattern, restMatches } from '../policy/rules/path-pattern.js';
import { parseMatcher } from '../policy/rules/rule.js';
import { readDisk } from '../workspace/disk.js';
import type { AgentHook, HookedCall } from './agents/agent-hook.js';

/** More would not fit on a command line, and the search is then judged as it stands. */
const MAX_GLOBS = 1000;

export function isSearch(action: Action): action is Action & { kind: 'read' } {
  return action.kind === 'read' && action.recursive === true && action.name === 'Grep';
}

/** Those of the files below a search's folders that its own glob lets it meet. A file that it names is not below. */
export function metBy({ action, input }: HookedCall, files: readonly string[]): string[] {
  const named = 'paths' in action ? action.paths.map((path) => posix.resolve(path)) : [];
  const glob = stringAt(input, 'glob');
  // A glob with a slash can also select a folder, and with it all that the folder holds.
  const meets = glob && /^(?:\*\*\/)?\*\.[^/\s]*$/.test(glob) ? mayMatch([glob]) : (): boolean => true;
  return files.filter((file) => !named.includes(file) && meets(posix.basename(file)));
}

/** For a search: its action once it skips guarded files, and the input that makes it skip them. */
export function withoutGuardedFiles(
  { action, input, cwd }: HookedCall,
  session: Session,
  guards: Pick<Policy, 'rules'> & { readonly credentials: readonly string[] },
  hook: AgentHook,
): { action: Action; input?: JsonObject; advice?: string } | undefined {
  if (!isSearch(action)) return undefined;
  const skipping: Action = { ...action, skipsRestricted: true };
  if (hook.filtersSearches) return { action: skipping };
  const tops = [session.cwd, cwd ?? [], action.paths].flat().map((path) => posix.resolve(session.cwd, path));
  const ofCredentials = guards.credentials.map((file) => credentialGlob(file, tops));
  const globs = [...new Set([...guardedGlobs(action.paths, session.cwd, guards, cwd), ...ofCredentials])];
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

/** As short as will do, so that one glob serves many files. `tops` are the folders that ripgrep may take off a path. */
function credentialGlob(file: string, tops: readonly string[]): string {
  const { dir, base, ext } = posix.parse(fold(file));
  if (ext !== '' && isCredential(`/any${ext}`)) return toGlob([`*${literal(ext)}`]);
  const standsAlone = isCredential(`/${base}`) || tops.some((top) => fold(top) === dir);
  return toGlob((standsAlone ? [base] : [posix.basename(dir), base]).map(literal));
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

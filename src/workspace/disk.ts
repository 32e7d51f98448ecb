import {
  accessSync,
  closeSync,
  constants,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  statSync,
  type Dirent,
  type Stats,
} from 'node:fs';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { codeOf } from '../common/errors.js';
import type { Entry, Facts, FileKind } from '../policy/facts.js';
import { LIMITS } from '../policy/limits.js';
import { segmentsOf, under } from '../policy/paths.js';
import { gitFacts } from './git-facts.js';
import { memoize } from './memoize.js';
import { MANAGER_FOLDERS, toolchainsIn } from './toolchains.js';
import { inOtherWorktrees } from './worktree-records.js';

const MAX_LINKS = 40;
const MAX_TEXT_BYTES = 256 * 1024;
/** What lies here depends on which process looks. */
const PER_PROCESS = /^\/(?:proc|dev)\/(?!shm(?:\/|$))/;
/** Stands in a name for bytes that are not UTF-8, so the name no longer leads to its file. */
const UNDECODABLE = '\uFFFD';

/**
 * The disk as it is now. Answers are remembered, so take a new one for each decision. After `deadline`, a time as
 * `Date.now` gives it, no folder is listed and git is not run.
 */
export function readDisk(home: string = homedir(), deadline: number = Date.now() + LIMITS.decisionMs): Facts {
  const kindOf = memoize(lookAt);
  const realPath = memoize((path) => resolveLinks(path, kindOf));
  const isLate = (): boolean => Date.now() >= deadline;
  let toolchains: readonly string[] | undefined;
  return {
    home,
    isLate,
    canEnter,
    kindOf,
    realPath,
    list: memoize((folder) => (isLate() ? undefined : list(folder))),
    readText,
    readStart,
    toolchains: () =>
      (toolchains ??= [
        ...toolchainsIn(process.env, home).roots,
        ...[...MANAGER_FOLDERS, 'go/pkg'].map((name) => under(home, name)),
      ]),
    inOtherWorktrees: memoize(inOtherWorktrees),
    ...gitFacts({ kindOf, realPath, readText }, deadline),
  };
}

function kindFrom(entry: Stats | Dirent): FileKind {
  if (entry.isSymbolicLink()) return 'link';
  if (entry.isDirectory()) return 'directory';
  return entry.isFile() ? 'file' : 'special';
}

/** What the broker may not look at, the agent may not either: both run as the same user. */
function lookAt(path: string): FileKind | 'missing' {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return stats === undefined ? 'missing' : kindFrom(stats);
  } catch (error) {
    // The shell can still reach it, by a relative path or through links.
    return codeOf(error) === 'ENAMETOOLONG' && Buffer.byteLength(dirname(path)) > 700 ? 'link' : 'missing';
  }
}

/** Unlike `fs.realpath`, this also says where a file would be created, through a dangling link too. */
function resolveLinks(path: string, kindOf: Facts['kindOf']): string | undefined {
  const pending = segmentsOf(path).reverse();
  let real = '/';
  let links = 0;
  for (let segment = pending.pop(); segment !== undefined; segment = pending.pop()) {
    if (segment === '.') continue;
    const next = segment === '..' ? dirname(real) : under(real, segment);
    if (PER_PROCESS.test(next) || segment.includes(UNDECODABLE) || segment.includes('\0')) return undefined;
    if (kindOf(next) !== 'link') {
      real = next;
      continue;
    }
    const target = ++links > MAX_LINKS ? undefined : linkTarget(next);
    if (target === undefined) return undefined;
    if (target.startsWith('/')) real = '/';
    pending.push(...segmentsOf(target).reverse());
  }
  return real;
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

function canEnter(folder: string): boolean {
  try {
    accessSync(`${folder}/.`, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function list(folder: string): Entry[] | undefined {
  try {
    const entries = readdirSync(folder, { withFileTypes: true }).map((entry) => ({
      name: entry.name,
      kind: kindFrom(entry),
    }));
    return entries.some(({ name }) => name.includes(UNDECODABLE)) ? undefined : entries;
  } catch (error) {
    return isAbsent(error) || codeOf(error) === 'EACCES' ? [] : undefined;
  }
}

function readText(path: string): string | undefined {
  try {
    // Opening a named pipe would wait for ever.
    const stats = statSync(path);
    const text = stats.isFile() && stats.size <= MAX_TEXT_BYTES ? readFileSync(path, 'utf8') : undefined;
    return text?.includes(UNDECODABLE) ? undefined : text;
  } catch (error) {
    return isAbsent(error) ? '' : undefined;
  }
}

function readStart(path: string): string {
  let file: number | undefined;
  try {
    if (!statSync(path).isFile()) return '';
    const start = Buffer.alloc(MAX_TEXT_BYTES);
    return start.toString('utf8', 0, readSync((file = openSync(path, 'r')), start));
  } catch {
    return '';
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function isAbsent(error: unknown): boolean {
  return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';
}

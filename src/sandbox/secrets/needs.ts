// The kernel does not say who tries to open a file, and `dotenv` goes on without one in silence. So which hidden files a
// command needs is judged before it starts.
import { spawnSync } from 'node:child_process';
import { basename, dirname } from 'node:path';
import { readRecord } from '../../workspace/worktree-records.js';
import type { HookFile } from '../git/hook-files.js';
import { kindOf } from '../layout/command-kind.js';
import type { Job } from '../layout/job.js';
import type { Layout } from '../layout/layout.js';
import { isInsideAny, statsOf } from '../paths.js';
import { projectSearch } from '../project-search.js';

/** What one command does not get to read. */
export interface Withheld {
  /** What to ask for before it starts. */
  readonly needed: readonly string[];
  /** All that a person could open to it. */
  readonly openable: readonly string[];
  /** Files of settings that it may try to load. */
  readonly settings: readonly string[];
  /** Those that it spells out. */
  readonly named: readonly string[];
  /** What git's hooks name in the home. */
  readonly ofHooks: readonly string[];
  /** The credentials that it would change, move or remove, if a person let it. */
  readonly changed: readonly string[];
  /** Files that it reads as empty, so that a search or a copy gets past them. */
  readonly blanks: readonly string[];
  readonly isCopy: boolean;
  /** Other projects, which it finds empty. */
  readonly projects: readonly string[];
  /** It can read a credential that git does not track. */
  readonly hasOpened: boolean;
}

/** The files that Vite, Next.js, Rails, Flask, Wrangler and `dotenv` itself load unasked. */
const LOADED = /^(\.env(\.(dev|development|test|testing|prod|production))?(\.local)?|\.dev\.vars|\.flaskenv)$/;
/** Signs that a project loads such a file, for a variable that only a library names. */
const LOADERS = ['dotenv', 'env-file', 'env_file', 'loadEnv', 'import.meta.env', '"next"', '"nuxt"', 'laravel/'];
const NOT_CODE = ['.*env*', '.dev.vars'];
const SEARCH_MS = 5000;

/** `masked` are the hidden paths among those that the command sees, and `missed` what it does not see and a hook needs. */
export function findWithheld(
  job: Job,
  layout: Layout,
  masked: readonly string[],
  missed: readonly HookFile[],
): Withheld {
  const openable = [...new Set(layout.openable.values())];
  const [hasOpened, projects] = [layout.opened.length + job.changeable.length > 0, layout.closedProjects];
  const ofHooks = [...new Set(missed.map(({ real }) => real))];
  const forHooks = missed.flatMap(({ real, state }) => (state === 'openable' ? real : []));
  if (masked.length + openable.length + layout.opened.length === 0) {
    const none = { settings: [], named: [], changed: [], blanks: [], isCopy: false };
    return { ...none, needed: forHooks, openable, ofHooks, projects, hasOpened };
  }
  const { runsProject, runsGit, runsCopy, sweeps, names, moved, kept } = kindOf(job.command);
  const isLoaded = (path: string): boolean => LOADED.test(basename(path)) || names.has(basename(path));
  const isUsed = (path: string): boolean =>
    (runsProject && isLoaded(path)) || (runsCopy && names.has(basename(path)) && !kept.has(basename(path)));
  const loaded = [...layout.openable].filter(([path, file]) => isUsed(path) && variablesOf(file).length > 0);
  const needed = loaded
    .filter(([, file]) => !job.refused.includes(file))
    .filter(
      ([path, file]) =>
        names.has(basename(path)) || isMentioned([...variablesOf(file), ...LOADERS], dirname(path), job.trustedPath),
    )
    .map(([, file]) => file);
  const ruled = runsProject ? masked.filter((path) => layout.unreadable.includes(path) && isLoaded(path)) : [];
  // git would commit a tracked one as empty.
  const isBlank = (path: string): boolean =>
    statsOf(path)?.isFile() === true &&
    !names.has(basename(path)) &&
    !((runsProject || runsGit) && layout.hiddenFromGit.includes(path));
  // A loader would fail at a file that it cannot open, though that sets nothing.
  const unset = runsProject ? openable.filter((file) => LOADED.test(basename(file)) && setsNothing(file)) : [];
  // Other programs that change a folder, such as `find -delete`, pick among its files.
  const folders = job.changes.filter((path) => moved.has(basename(path)));
  const isChanged = (file: string): boolean =>
    (job.changes.includes(file) && !kept.has(basename(file))) || isInsideAny(file, folders);
  const isFree = (file: string): boolean =>
    isInsideAny(file, layout.writable) && !isInsideAny(dirname(file), layout.unwritable);
  const blanks = process.platform === 'linux' ? (sweeps ? masked : unset).filter(isBlank) : [];
  return {
    needed: [...new Set([...needed, ...forHooks])],
    named: masked.filter((path) => names.has(basename(path))),
    ofHooks,
    changed: [...openable, ...layout.opened].filter((file) => isChanged(file) && isFree(file)),
    openable: runsProject || runsCopy ? openable : [],
    settings: [...new Set([...loaded.map(([, file]) => file), ...ruled])],
    blanks,
    isCopy: sweeps === 'copies',
    projects,
    hasOpened,
  };
}

/** Whether a file in a folder holds one of these words, in any case. If that takes long to tell, it may. */
export function isMentioned(words: readonly string[], folder: string, PATH: string): boolean {
  const { args, ...where } = projectSearch(['-qi', '-f', '-'], NOT_CODE, folder, PATH);
  return spawnSync('git', args, { ...where, input: words.join('\n'), timeout: SEARCH_MS }).status !== 1;
}

function setsNothing(file: string): boolean {
  return (
    readRecord(file)
      ?.replace(/^\s*#.*/gm, '')
      .trim() === ''
  );
}

function variablesOf(file: string): string[] {
  return [...(readRecord(file) ?? '').matchAll(/^[ \t]*(?:export +)?([\w.]+) *=/gm)].map(([, name]) => name!);
}

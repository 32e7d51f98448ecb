// A hook such as a secret scanner often keeps its rules in the home, and lets everything pass if it finds none.
import { basename, join, resolve } from 'node:path';
import { mayOpenAlone } from '../../policy/folders/program-data.js';
import { isInside } from '../../policy/paths.js';
import { readDisk } from '../../workspace/disk.js';
import { realOrUndefined } from '../../workspace/worktree-records.js';
import type { Job } from '../layout/job.js';
import { ruleToOpen } from '../layout/path-rules.js';
import { readSettings } from '../layout/tool-settings.js';
import { childrenOf, escapePattern, statsOf } from '../paths.js';

const MAX_FILES = 20;
/** The commands that start a hook, by a part of its name. One that runs outside names the hook itself. */
const STARTED_BY = [
  [/push/, /push/],
  [/checkout/, /checkout|switch|worktree/],
  [/^/, /(?<![\w-])(?:commit|merge|rebase|revert|cherry-pick|am)(?![\w-])|\/[\w-]*(?:commit|merge|rebase)/],
] as const;

export interface HookFile {
  /** As the hook spells it. */
  readonly path: string;
  readonly real: string;
  /** This command may start that hook. */
  readonly isUsed: boolean;
  readonly state: 'opened' | 'openable' | 'closed';
}

/** The files and folders in the home that the scripts in a folder of hooks name, or those that were opened for them. */
export function filesOfHooks(folder: string, job: Job): HookFile[] {
  const runsGit = /\bgit\b/.test(job.command) || job.command.includes(folder);
  const scripts = childrenOf(folder)
    .filter((path) => !path.endsWith('.sample'))
    .map((path) => {
      const [, words] = STARTED_BY.find(([name]) => name.test(basename(path)))!;
      return { path, isUsed: runsGit && words.test(job.command) };
    });
  const found: HookFile[] = [];
  for (const { path: script, isUsed } of scripts) {
    for (const path of pathsIn(readSettings(script), job.home)) {
      const real = realOrUndefined(path);
      const isKnown = found.some((each) => each.path === path && (each.isUsed || !isUsed));
      if (real === undefined || isKnown || found.length >= MAX_FILES) continue;
      // A hook that names a plain folder, such as `~/work`, asks where it runs. One of all programs is only a way in.
      const isFolder = statsOf(real)?.isDirectory();
      if (isFolder && !/^\/\.(?!(config|local(\/\w+)?)$)/.test(path.slice(job.home.length))) continue;
      const mayOpen = mayOpenAlone(real, path, [...job.sealed, ...job.guarded], readDisk(job.home, Infinity));
      const state = !mayOpen ? 'closed' : job.opened.includes(ruleToOpen(real, job.workspace)) ? 'opened' : 'openable';
      found.push({ path, real, isUsed, state });
      if (state === 'opened') scripts.push({ path, isUsed });
    }
  }
  return found;
}

/** The files that were opened, each in a folder among them too. The prompt has promised to mask their secrets. */
export function openedFiles(found: readonly HookFile[]): string[] {
  const paths = found.flatMap(({ real, state }) => (state === 'opened' ? real : []));
  for (const path of paths)
    if (statsOf(path)?.isDirectory() && !path.endsWith('/.git')) paths.push(...childrenOf(path));
  return paths.filter((path) => statsOf(path)?.isFile());
}

function pathsIn(script: string, home: string): string[] {
  const starts = String.raw`(?<![\w/])~|\$HOME|\$\{HOME\}|${escapePattern(home)}|\$\{?(XDG_CONFIG_HOME)(?::-[^}]*\}?)?\}?`;
  const code = script.replace(/^\s*#.*/gm, '');
  return [...code.matchAll(new RegExp(`(?:${starts})"?(/[\\w.@+/-]+)`, 'g'))]
    .map(([, isConfig, rest]) => resolve(join(home, isConfig ? '.config' : '', rest!)))
    .filter((path) => isInside(path, home));
}

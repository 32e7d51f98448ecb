import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isInside } from '../../policy/paths.js';
import { checkoutOf } from '../../workspace/worktree-records.js';
import type { Job } from '../layout/job.js';

export interface GitSettings {
  /** The last value of each key, as git sees them in the workspace outside the sandbox. */
  readonly values: ReadonlyMap<string, string>;
  /** The files that git takes settings from, and the folder that it takes hooks from. */
  readonly sources: readonly string[];
}

/** The user's own config is hidden with the home. Without these a commit would fail, or would hold other bytes. */
const CARRIED = /^((user|author|committer)\.(name|email)|core\.(autocrlf|eol)|init\.defaultbranch|filter\.lfs\..+)$/;
const LISTED_SETTING = /(\w+)\0file:([^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/g;
const GIT_VARIABLES = /^(XDG_CONFIG_HOME|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))$/;

/** Without git there are no settings. */
export function readGitSettings({ workspace, home, env, trustedPath }: Job): GitSettings {
  const inherited = Object.fromEntries(Object.entries(env).filter(([name]) => GIT_VARIABLES.test(name)));
  const { stdout } = spawnSync('git', ['config', '--list', '--show-scope', '--show-origin', '-z'], {
    cwd: workspace,
    env: { ...inherited, HOME: home, PATH: trustedPath },
    encoding: 'utf8',
    timeout: 10_000,
  });
  const top = checkoutOf(workspace) ?? workspace;
  const values = new Map<string, string>();
  const sources = new Set<string>();
  for (const [, scope, origin = '', key = '', value = 'true'] of (stdout ?? '').matchAll(LISTED_SETTING)) {
    const file = resolve(top, origin);
    // That file is copied into the sandbox, so a repository does not get to choose it.
    if (key !== 'core.excludesfile' || scope === 'global') values.set(key, value);
    sources.add(file);
    if (/^include(if\..*)?\.path$/.test(key)) sources.add(resolve(dirname(file), withHome(value, home)));
    if (key === 'core.hookspath') sources.add(resolve(top, withHome(value, home)));
  }
  return { values, sources: [...sources] };
}

/** The variables that set git up inside the sandbox. `ignored` are paths that it would fail to add or to clean. */
export function gitEnvironment(job: Job, { values }: GitSettings, ignored: readonly string[]): Record<string, string> {
  const excludesFile = join(job.supplies, 'git-excludes');
  const top = checkoutOf(job.workspace) ?? job.workspace;
  const patterns = ignored
    .filter((path) => isInside(path, top))
    .map((path) => path.slice(top.length).replace(/[\\*?[ ]/g, '\\$&'));
  writeFileSync(excludesFile, [usersExcludes(job, values.get('core.excludesfile')), ...patterns, ''].join('\n'));

  const settings = [
    ...[...values].filter(([key]) => CARRIED.test(key)),
    ['core.excludesFile', excludesFile],
    // Housekeeping needs more of the repository than is writable.
    ['gc.auto', '0'],
    ['maintenance.auto', 'false'],
  ];
  return Object.fromEntries([
    // The workspace is a mount of its own, and may be a folder inside the worktree.
    ['GIT_DISCOVERY_ACROSS_FILESYSTEM', '1'],
    ['GIT_CONFIG_COUNT', String(settings.length)],
    ...settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  ]);
}

function usersExcludes({ home, env }: Job, configured: string | undefined): string {
  const standard = join(env.XDG_CONFIG_HOME || join(home, '.config'), 'git', 'ignore');
  try {
    return readFileSync(configured === undefined ? standard : withHome(configured, home), 'utf8');
  } catch {
    return '';
  }
}

function withHome(path: string, home: string): string {
  return path.startsWith('~/') ? join(home, path.slice(2)) : path;
}

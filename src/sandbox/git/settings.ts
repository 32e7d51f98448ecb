import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { isInside } from '../../policy/paths.js';
import { checkoutOf } from '../../workspace/worktree-records.js';
import type { Job, Link } from '../layout/job.js';
import { childrenOf, realPaths } from '../paths.js';
import { loginsIn } from '../../common/secret-values.js';
import { signingProgram } from './shim.js';

export interface GitSettings {
  /** The last value of each key, as git sees them in the workspace outside the sandbox. */
  readonly values: ReadonlyMap<string, string>;
  /** The files that git takes settings from, and the folder that it takes hooks from. */
  readonly sources: readonly string[];
  readonly hooksFolder: string;
  /** The user's own settings, in order, less those that hold a secret or work only outside. */
  readonly ofUser: readonly (readonly [key: string, value: string])[];
}

/** From the user's git config. A command has no say in any of it. */
export interface Signer {
  readonly isSsh: boolean;
  readonly program: string;
  /** A key's id, an SSH key's file, or a public SSH key that an agent holds. */
  readonly key: string;
}

const NOT_CARRIED = /^(include(if)?|credential|sendemail|maintenance)\.|^core\.(fsmonitor|sshcommand|askpass)$|^http\./;
/** Settings that name a file or folder, which is of no use if it is hidden with the home. */
const PATH_SETTING =
  /^(core\.(hookspath|attributesfile)|commit\.template|init\.templatedir|gpg\.ssh\.allowedsignersfile)$/;
const LISTED_SETTING = /(\w+)\0file:([^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/g;
const GIT_VARIABLES = /^(XDG_CONFIG_HOME|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))$/;

/** Without git there are no settings. */
export function readGitSettings({ workspace, worktree, home, env, trustedPath }: Job): GitSettings {
  const inherited = Object.fromEntries(Object.entries(env).filter(([name]) => GIT_VARIABLES.test(name)));
  // A command can make the workspace itself look like a bare repository, with a `config` of its own.
  const args = ['-c', 'safe.bareRepository=explicit', 'config', '--list', '--show-scope', '--show-origin', '-z'];
  const { stdout } = spawnSync('git', args, {
    cwd: workspace,
    env: { ...inherited, HOME: home, PATH: trustedPath },
    encoding: 'utf8',
    timeout: 10_000,
  });
  const top = checkoutOf(workspace) ?? workspace;
  const values = new Map<string, string>();
  const sources = new Set<string>();
  const ofUser: [string, string][] = [];
  for (const [, scope, origin = '', key = '', value = 'true'] of (stdout ?? '').matchAll(LISTED_SETTING)) {
    const file = resolve(top, origin);
    // That file is copied into the sandbox and that program runs outside, so a repository does not get to choose them.
    if (!/^(core\.excludesfile|gpg\.(.*\.)?program)$/.test(key) || /^(global|system)$/.test(scope!))
      values.set(key, value);
    sources.add(file);
    if (scope === 'global' && !NOT_CARRIED.test(key) && loginsIn(`${key} = ${value}`).length === 0)
      ofUser.push([key, value]);
    if (/^include(if\..*)?\.path$/.test(key)) sources.add(resolve(dirname(file), withHome(value, home)));
    if (key === 'core.hookspath') sources.add(resolve(top, withHome(value, home)));
  }
  const standard = join(worktree?.commonFolder ?? join(top, '.git'), 'hooks');
  const hooksFolder = resolve(top, withHome(values.get('core.hookspath') ?? standard, home));
  return { values, sources: [...sources], hooksFolder, ofUser };
}

/** The files outside the workspace that the user's settings need. */
export function filesOfUser({ ofUser }: GitSettings, { home, env }: Job): string[] {
  const named = ofUser
    .filter(([key]) => PATH_SETTING.test(key))
    .map(([key, value]) => [key, withHome(value, home)] as const);
  const paths = named
    .filter(([, path]) => isAbsolute(path))
    .flatMap(([key, path]) =>
      // A hook may be a link into a folder of dotfiles.
      key === 'core.hookspath' ? [path, ...realPaths(childrenOf(path))] : [path],
    );
  const attributes = join(env.XDG_CONFIG_HOME || join(home, '.config'), 'git', 'attributes');
  return [...paths, attributes].filter((path) => realPaths([path]).some((real) => !isInside(home, real)));
}

/** Writes what a command gets as `~/.gitconfig`. */
export function writeUserConfig({ supplies, home }: Job, { ofUser }: GitSettings): Link {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const lines = ofUser.map(([key, value]) => {
    const [, section, inner, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/s.exec(key) ?? [];
    return `[${section}${inner === undefined ? '' : ` ${quoted(inner)}`}]\n${name} = ${quoted(value)}\n`;
  });
  writeFileSync(join(supplies, 'gitconfig'), lines.join(''));
  return { path: join(home, '.gitconfig'), target: join(supplies, 'gitconfig') };
}

/** `undefined` for a user who has not set git up to sign. */
export function signerOf({ values }: GitSettings, { home, workspace }: Job): Signer | undefined {
  if (!['user.signingkey', 'commit.gpgsign', 'tag.gpgsign'].some((key) => values.has(key))) return undefined;
  const format = values.get('gpg.format') ?? 'openpgp';
  const standard = { ssh: 'ssh-keygen', x509: 'gpgsm' }[format] ?? values.get('gpg.program') ?? 'gpg';
  const program = withHome(values.get(`gpg.${format}.program`) ?? standard, home);
  const key = values.get('user.signingkey') ?? `${values.get('user.name')} <${values.get('user.email')}>`;
  const isFile = format === 'ssh' && !/^(key::|ssh-)/.test(key);
  return { isSsh: format === 'ssh', program, key: isFile ? resolve(workspace, withHome(key, home)) : key };
}

/** The variables that set git up inside the sandbox. `ignored` are paths that it would fail to add or to clean. */
export function gitEnvironment(job: Job, git: GitSettings, ignored: readonly string[]): Record<string, string> {
  const { values } = git;
  const excludesFile = join(job.supplies, 'git-excludes');
  const top = checkoutOf(job.workspace) ?? job.workspace;
  const tops = [...new Set([top, ...job.folders, ...job.checkouts.map((checkout) => checkout.top)])];
  const patterns = tops
    .flatMap((each) => ignored.filter((path) => isInside(path, each)).map((path) => path.slice(each.length)))
    // By name, since the command may move one.
    .concat(job.changeable.map((path) => basename(path)))
    .map((name) => name.replace(/[\\*?[ ]/g, '\\$&'));
  writeFileSync(excludesFile, [usersExcludes(job, values.get('core.excludesfile')), ...patterns, ''].join('\n'));

  const settings = [
    ...(signerOf(git, job) ? [[`gpg.${values.get('gpg.format') ?? 'openpgp'}.program`, signingProgram(job)]] : []),
    ['core.excludesFile', excludesFile],
    // Housekeeping needs more of the repository than is writable.
    ['gc.auto', '0'],
    ['maintenance.auto', 'false'],
    // A worktree that is out of sight is not gone.
    ['gc.worktreePruneExpire', 'never'],
  ];
  return Object.fromEntries([
    // The workspace is a mount of its own, and may be a folder inside the worktree.
    ['GIT_DISCOVERY_ACROSS_FILESYSTEM', '1'],
    // Seatbelt cannot show one file in another's place.
    ...(process.platform === 'linux' ? [] : [['GIT_CONFIG_GLOBAL', join(job.supplies, 'gitconfig')]]),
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

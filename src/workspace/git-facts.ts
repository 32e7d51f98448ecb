import { spawnSync } from 'node:child_process';
import { dirname } from 'node:path';
import { INERT_GIT, NO_HOOKS } from '../common/inert-git.js';
import type { Facts, GitSetting, RemoteFacts, Repository } from '../policy/facts.js';
import { isInside, under } from '../policy/paths.js';
import { memoize } from './memoize.js';
import { remoteFacts } from './remote-facts.js';

type Disk = Pick<Facts, 'kindOf' | 'realPath' | 'readText'>;
type GitFacts = Pick<Facts, 'repository' | 'submodules' | 'gitNames' | 'gitTypes' | 'gitRef'> & RemoteFacts;

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
/** An empty `GIT_ASKPASS` also keeps git from its other programs that ask for a password. */
const NO_DIALOGS = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS_REQUIRE: 'never',
};
/** The real command would fail in the same way, before it printed anything. */
const BAD_OPERAND =
  /^fatal: (?:ambiguous argument|bad revision|your current branch|cannot change to|.*: no such path in the working tree)|^No stash entries/;

/** Asks git itself, since nothing else finds a repository and reads its config just as git does. */
export function gitFacts(disk: Disk, deadline: number): GitFacts {
  const spawn = (folder: string, args: readonly string[], input: string): string | undefined => {
    const timeLeft = deadline - Date.now();
    if (timeLeft <= 0 || args.some((arg) => arg.includes('\0'))) return undefined;
    const { status, stdout, stderr, error } = spawnSync('git', ['-C', folder, ...INERT_GIT.args, ...args], {
      cwd: '/',
      env: { ...process.env, PATH: systemPath(), LC_ALL: 'C', ...INERT_GIT.env },
      input,
      encoding: 'utf8',
      timeout: timeLeft,
      killSignal: 'SIGKILL',
      maxBuffer: MAX_OUTPUT_BYTES,
    });
    if (error && status === null) return undefined;
    return status === 0 || (status !== null && BAD_OPERAND.test(stderr)) ? stdout : undefined;
  };

  const remembered = memoize((key) => spawn(...(JSON.parse(key) as Parameters<typeof spawn>)));
  const run = (folder: string, args: readonly string[], input = ''): string | undefined =>
    remembered(JSON.stringify([folder, args, input]));

  const repositoryAt = memoize((folder): Repository | undefined => {
    const query = ['rev-parse', '--show-toplevel', '--absolute-git-dir', '--git-common-dir', '--git-path', 'hooks'];
    const lines = run(folder, query)?.split('\n').slice(0, -1) ?? [];
    const [top, gitDir, commonDir, hooksFolder] = lines.map((line) => disk.realPath(under(folder, line)) ?? line);
    const listing =
      lines.length === 4 && top === folder ? run(folder, ['config', '--list', '--show-scope', '-z']) : undefined;
    if (listing === undefined) return undefined;
    const settings = parseSettings(listing);
    return belongsTo(folder, gitDir!, commonDir!, settings, disk)
      ? { top: folder, settings, hooksFolder: hooksFolder! }
      : undefined;
  });

  const contact = memoize((key) => {
    const [program, cwd, args] = JSON.parse(key) as [string, string, string[]];
    // Some time is kept for the rest of the decision. With no terminal, ssh and git cannot ask for a password.
    const timeout = deadline - Date.now() - 1000;
    const env = { ...process.env, PATH: systemPath(), ...NO_DIALOGS };
    const options = { cwd: '/', env, timeout, detached: true, encoding: 'utf8', maxBuffer: MAX_OUTPUT_BYTES } as const;
    const own = program === 'git' ? ['-C', cwd, ...INERT_GIT.args, ...NO_HOOKS] : [];
    const result = timeout > 0 ? spawnSync(program, [...own, ...args], options) : undefined;
    return result?.status === 0 ? result.stdout : undefined;
  });

  return {
    ...remoteFacts((...call) => contact(JSON.stringify(call))),
    gitRef: (top, name) => run(top, ['rev-parse', '-q', '--verify', '--symbolic-full-name', name])?.trim() || undefined,
    repository: (folder) => {
      let top = folder;
      while (disk.kindOf(under(top, '.git')) === 'missing') {
        // On its way up, git would take a folder with these for a bare repository.
        const mayBeBare =
          disk.kindOf(under(top, 'HEAD')) !== 'missing' &&
          ['refs', 'commondir'].some((name) => disk.kindOf(under(top, name)) !== 'missing');
        if (top === '/' || mayBeBare) return undefined;
        top = dirname(top);
      }
      return repositoryAt(top);
    },
    submodules: memoize((top) =>
      run(top, ['ls-files', '--stage', '-z'])
        ?.split('\0')
        .filter((entry) => entry.startsWith('160000 '))
        .map((entry) => under(top, entry.slice(entry.indexOf('\t') + 1))),
    ),
    gitNames: (folder, query) =>
      run(folder, query)
        ?.split('\0')
        .filter((name) => name !== ''),
    gitTypes: (folder, words) => {
      const names = words.filter((word) => word !== '');
      if (names.length === 0) return [];
      if (names.some((word) => /[\n\r]/.test(word))) return undefined;
      const input = names.map((word) => (word.includes(':') ? `${word}\n` : `${word}^{}\n`)).join('');
      const lines = run(folder, ['cat-file', '--batch-check=%(objecttype)'], input)?.split('\n');
      return lines?.filter((line) => line !== '' && !line.endsWith(' missing'));
    },
  };
}

/** A broker that `npx` has started would find a workspace's `node_modules/.bin/git` first. */
function systemPath(): string {
  const folders = (process.env.PATH ?? '/usr/bin:/bin').split(':');
  return folders.filter((folder) => !folder.includes('node_modules/.bin')).join(':');
}

function parseSettings(listing: string): GitSetting[] {
  const fields = listing.split('\0');
  const settings: GitSetting[] = [];
  for (let index = 0; index + 1 < fields.length; index += 2) {
    const [key = '', ...value] = fields[index + 1]!.split('\n');
    settings.push({ key, value: value.join('\n'), local: fields[index] === 'local' || fields[index] === 'worktree' });
  }
  return settings;
}

/** A `.git` file can name any repository on the disk. It is believed only if that repository points back. */
function belongsTo(
  top: string,
  gitDir: string,
  commonDir: string,
  settings: readonly GitSetting[],
  disk: Disk,
): boolean {
  if (isInside(commonDir, top)) return true;
  if (gitDir === commonDir) return settings.some(({ key, local }) => local && key === 'core.worktree');
  const back = disk.readText(under(gitDir, 'gitdir'))?.trim();
  return (
    dirname(gitDir) === under(commonDir, 'worktrees') &&
    !!back &&
    disk.realPath(under(gitDir, back)) === under(top, '.git')
  );
}

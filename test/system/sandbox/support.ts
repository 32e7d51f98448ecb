import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { connect, textOf } from '../../gate/support/clients.js';
import { BIN } from '../../support/cli.js';
import type { Rig } from '../../support/rig.js';
import { launch } from '../../support/spawned.js';
import { tempDir, writeFiles } from '../../support/temp.js';
import type { SharedBroker } from './shared-broker.js';

export const HOME_FILES = { '.gitconfig': '[user]\nname = Dev\nemail = dev@example.com\n', 'diary.txt': 'PRIVATE' };

/** A home with a repository, and two worktrees nested in it: `mine` and `sibling`. */
export function checkouts(tracked: Record<string, string> = {}) {
  const home = tempDir(HOME_FILES);
  const primary = join(home, 'code/app');
  const git = (cwd: string, ...args: string[]) =>
    execFileSync('git', args, { cwd, env: { PATH: process.env.PATH, HOME: home }, encoding: 'utf8' }).trim();
  writeFiles(primary, { 'README.md': 'tracked\n', '.gitignore': 'trees/\n', ...tracked });
  git(primary, 'init', '-q', '-b', 'main');
  git(primary, 'add', '-A');
  git(primary, 'commit', '-q', '-m', 'First');
  const [mine, sibling] = ['mine', 'sibling'].map((name) => join(primary, 'trees', name));
  for (const path of [mine, sibling]) git(primary, 'worktree', 'add', '-q', path);
  writeFiles(primary, { 'notes.txt': 'only in the primary\n', '.env': 'PRIVATE', 'trees/sibling/wip.txt': 'PRIVATE' });
  return { home, primary, mine, sibling, git };
}

/** The built broker with its sandbox. `open` gives a session's `run_shell`, called as an agent calls it. */
export async function sandboxed(home: string, flags = ['--approve-all'], env: Record<string, string> = {}) {
  const rig = await launch(['--sandbox-shell', ...flags], { env: { HOME: home, ...env } });
  return { rig, open: (cwd: string, params = {}) => openShell(rig, cwd, params) };
}

/** The same on a broker that outlasts the test. */
export async function shellOn({ rig }: SharedBroker, cwd: string, params = {}) {
  const session = await openShell(rig, cwd, params);
  onTestFinished(() => rig.close(session.id));
  return session;
}

async function openShell(rig: Rig, cwd: string, params: object) {
  const { id, servers } = await rig.open([], { cwd, ...params });
  const client = await connect(servers.find(({ name }) => name === 'broker'));
  const run = async (command: string, args = {}, options = {}) => {
    const result = await client.call('run_shell', { command, ...args }, options);
    return { ok: !result.isError, text: textOf(result) };
  };
  return { id, client, run };
}

/** One command that tries each of these, and prints `failed` for each that does. */
export const tryEach = (commands: string[]) =>
  commands.map((command) => `(${command}) 2> /dev/null || echo failed`).join('\n');

/** The processes of this machine whose command line holds `word`. */
export function processesWith(word: string) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(word);
    } catch {
      return false;
    }
  });
}

/** Starts the broker in a mount namespace of its own, where `folder` is a small disk that `prepare` has worked on. */
export function onSmallDisk(folder: string, prepare: string) {
  const script = `mount -t tmpfs -o size=1m disk ${folder} || exit; { ${prepare}; } 2> /dev/null; exec ${process.execPath} "$@"`;
  const own = tempDir({ inside: script });
  writeFiles(own, { node: `#!/bin/sh\nexec unshare --map-root-user --mount sh ${own}/inside "$@"\n` });
  chmodSync(join(own, 'node'), 0o755);
  return { node: join(own, 'node'), bin: BIN };
}

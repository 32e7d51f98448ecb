import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { listCheckpoints, runUndo } from '../../src/checkpoints/commands.js';
import { DEFAULT_LIMITS } from '../../src/checkpoints/limits.js';
import { Recorder } from '../../src/checkpoints/recorder.js';
import { Store } from '../../src/checkpoints/store/store.js';
import type { BrokerOptions } from '../../src/index.js';
import { runCli } from '../support/cli.js';
import { embed } from '../support/embedded.js';
import { bash } from '../support/frames.js';
import type { Rig, RigSetup } from '../support/rig.js';
import { tempDir } from '../support/temp.js';

const IDENTITY = { GIT_AUTHOR_NAME: 'a', GIT_AUTHOR_EMAIL: 'a@example.com' };
const GIT_ENV = {
  ...IDENTITY,
  GIT_COMMITTER_NAME: 'a',
  GIT_COMMITTER_EMAIL: 'a@example.com',
  GIT_CONFIG_NOSYSTEM: '1',
};

export const INIT = 'git init -q --template= -b main';
export const COMMITTED = `${INIT}; echo a > a.txt; echo b > b.txt; git add -A; git commit -qm first`;
/** Staged, partly staged, unstaged, untracked, ignored and stashed work, with a branch and a tag. */
export const EVERY_KIND_OF_WORK = `${COMMITTED}; git tag v1; git gc -q; git switch -qc topic; echo t > t.txt; git add t.txt
  git commit -qm topic; git switch -q main; echo one >> a.txt; git stash -q; echo two >> b.txt; git stash -q
  echo staged >> a.txt; git add a.txt; echo unstaged >> a.txt; echo new > untracked.txt
  printf '.env\\ndata/\\n' > .gitignore; echo TOKEN=hunter2hunter2 > .env; mkdir data; echo rows > data/local.db`;

export function sh(cwd: string, script: string, env: Record<string, string> = {}) {
  const options = { cwd, env: { PATH: process.env.PATH, ...GIT_ENV, ...env }, timeout: 20_000, stdio: 'pipe' } as const;
  // Node's pipes are sockets, and on a socket bash reads the developer's `.bashrc`.
  return execFileSync('bash', ['--norc', '-ec', script], { ...options, encoding: 'utf8' });
}

/** Every file, link and folder under a folder, with its mode and content. Names are bytes, so any will do. */
export function filesIn(root: string, skips: (name: string) => boolean = (name) => name === '.git') {
  const found: Record<string, string> = {};
  const walk = (folder: string) => {
    for (const name of readdirSync(Buffer.from(root + folder, 'latin1'), 'latin1').filter((each) => !skips(each))) {
      const path = Buffer.from(`${root}${folder}/${name}`, 'latin1');
      const stats = lstatSync(path);
      const content = stats.isFile() ? createHash('sha1').update(readFileSync(path)).digest('hex') : 'folder';
      const mode = (stats.mode & 0o7777).toString(8);
      found[`${folder}/${name}`.slice(1)] = stats.isSymbolicLink() ? `-> ${readlinkSync(path)}` : `${mode} ${content}`;
      if (stats.isDirectory()) walk(`${folder}/${name}`);
    }
  };
  walk('');
  return found;
}

/** All that git knows of a checkout. It fails if any object is missing or damaged. */
export function gitState(cwd: string) {
  const queries = 'git symbolic-ref HEAD; git for-each-ref; git stash list --format=%H; git ls-files --stage';
  return sh(cwd, `${queries}; git --no-optional-locks status --porcelain; git fsck --no-dangling --no-reflogs 2>&1`);
}

/** A folder that a script has filled, and a home for the checkpoints. */
export function project(script = '') {
  const [base, home] = [tempDir(), tempDir()];
  const cwd = join(base, 'project');
  sh(base, `mkdir project; cd project; ${script}`);
  const store = join(home, '.local/state/acp-broker/checkpoints');
  const cli = (...args: string[]) => runCli(args, { cwd: base, env: { HOME: home } });
  return {
    base,
    cwd,
    home,
    store,
    cli,
    sh: (text: string) => sh(cwd, text),
    read: (name: string) => readFileSync(join(cwd, name), 'utf8'),
    state: () => ({ files: filesIn(cwd), git: gitState(cwd) }),
    /** As `acp-broker checkpoints` finds them. */
    list: (folder = cwd) => listCheckpoints(new Store(store), folder),
    /** As `acp-broker undo` does it, without the time that a process takes to start. */
    async undo(id?: string, ...paths: string[]) {
      const typed = { folder: cwd, id, paths, isDryRun: false, command: 'acp-broker undo' };
      const { lines, succeeded } = await runUndo(new Store(store), typed);
      expect(succeeded, lines.join('\n')).toBe(true);
      return `${lines.join('\n')}\n`;
    },
    /** Runs commands as the calls of one turn of a new session, with checkpoints but no broker. Gives their ids. */
    async turn(...commands: string[]) {
      const recorder = new Recorder({ store, cwd, folders: [], limits: DEFAULT_LIMITS });
      const reach = { paths: [], mentions: [], isComplete: false, isEdit: false, isConfined: false, mayGoOn: false };
      const [session, ids] = [crypto.randomUUID(), [] as string[]];
      for (const call of commands) {
        ids.push((await recorder.begin({ session, turn: session, call, ...reach })).id);
        sh(cwd, call);
        await recorder.finish(session, ids.slice(-1), ids.length === commands.length);
      }
      return ids;
    },
  };
}
export type Project = ReturnType<typeof project>;

/** A broker in this process that keeps its checkpoints in the project's home, with a session in the project. */
export async function working(
  place: Project,
  options: BrokerOptions = { approveAll: true },
  setup: RigSetup = {},
  params: object = {},
) {
  vi.stubEnv('HOME', place.home);
  vi.stubEnv('XDG_STATE_HOME', '');
  onTestFinished(() => void vi.unstubAllEnvs());
  const rig = await embed(options, setup);
  return Object.assign(rig, await sessionIn(rig, place.cwd, params));
}

/** Plays an agent that really runs the commands that it is allowed to. */
export async function sessionIn(rig: Rig, cwd: string, params: Record<string, any> = {}) {
  const id = crypto.randomUUID();
  await (await rig.call('session/new', { cwd, mcpServers: [], ...params })).respond({ sessionId: id });
  /** Gets a call approved, and gives the means to end it. */
  const begin = async (call: object) => {
    const toolCallId = crypto.randomUUID();
    rig.announce(id, { toolCallId, ...call });
    expect(await rig.verdict(id, { toolCallId, ...call })).toBe('yes');
    return async () => {
      rig.update(id, { sessionUpdate: 'tool_call_update', toolCallId, status: 'completed' });
      await rig.settle();
    };
  };
  const run = async (command: string, call: object = bash(command)) => {
    const end = await begin(call);
    sh(params.cwd ?? cwd, command);
    await end();
  };
  const turn = async (...commands: string[]) => {
    const { end, prompt } = await rig.prompt(id);
    for (const command of commands) await run(command);
    await end();
    return prompt;
  };
  /** The updates of one kind that the host has got in this session. */
  const updates = (kind: string) =>
    rig.host
      .calls('session/update')
      .flatMap(({ params: { sessionId, update } }) =>
        sessionId === id && update.sessionUpdate === kind ? [update] : [],
      );
  const messages = () => updates('agent_message_chunk').map(({ content }) => content.text.trim());
  return { id, begin, run, turn, updates, messages };
}

export const write = (file_path: string) => ({
  name: 'Write',
  title: 'Write',
  kind: 'edit',
  rawInput: { file_path, content: '' },
});

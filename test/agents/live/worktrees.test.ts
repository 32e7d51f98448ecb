import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { COMMITTED, sh } from '../../checkpoints/support.js';
import { runCli } from '../../support/cli.js';
import { CLAUDE, CODEX } from './agents.js';
import { setStage, startHost } from './stage.js';

async function start(name: string) {
  const stage = await setStage(name, { asInstalled: true });
  const { agent, root, cwd, env } = stage;
  sh(cwd, `${COMMITTED}; git config user.name a; git config user.email a@example.com; git worktree add -q ../old`);
  expect(runCli(['init', join(env.HOME, 'config.yaml')], { cwd, env }).status).toBe(0);
  const host = await startHost(stage, ['--config', join(env.HOME, 'config.yaml')]);
  const { sessionId } = (await host.open()).result;
  if (name === CODEX) await host.setMode(sessionId, 'workspace-write');
  const shell = (command: string, more = {}) => {
    const call = (agent.plainShell ?? agent.shell)(command);
    return { ...call, input: { ...call.input, ...(name === CODEX && { yield_time_ms: 30_000 }), ...more } };
  };
  const titles = async (calls: object[], choice: string) =>
    (await host.turn(sessionId, calls, choice)).prompts.map(({ toolCall }) => toolCall.title);
  return { agent, root, cwd, host, sessionId, shell, titles };
}

it.each([CLAUDE, CODEX])(
  'FOLDER-8 %s: git worktree add asks once, work there asks no more, and /undo removes it all',
  { timeout: 170_000 },
  async (name) => {
    const { agent, root, cwd, host, sessionId, shell, titles } = await start(name);
    const state = () => sh(cwd, 'git worktree list --porcelain; git branch --list');
    const before = state();
    const calls = [
      shell('git worktree add ../fix'),
      agent.write(join(root, 'fix/new.txt')),
      shell('cd ../fix && perl -e "open F, q(>made.txt)" && git add -A && git commit -m work'),
    ];
    expect(await titles(calls, 'allow_once')).toEqual([expect.stringContaining(join(root, 'fix'))]);
    expect(sh(cwd, 'git show --format= --name-only fix')).toBe('made.txt\nnew.txt\n');

    await host.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: '/undo' }] });
    expect([state(), existsSync(join(root, 'fix'))]).toEqual([before, false]);
  },
);

it(
  'FOLDER-9 a command that Codex starts in another worktree asks for it, and runs there',
  { timeout: 170_000 },
  async () => {
    const { root, cwd, shell, titles } = await start(CODEX);
    const old = join(root, 'old');
    const there = (command: string) => shell(command, { workdir: old });
    const about = [expect.stringContaining(old)];
    expect(await titles([there('touch refused')], 'reject_once')).toEqual(about);
    expect(await titles([there('touch one'), there('touch two')], 'allow_always')).toEqual(about);
    expect(sh(old, 'git status --porcelain; git -C ../workspace status --porcelain')).toBe('?? one\n?? two\n');

    sh(cwd, 'git init -q --bare ../remote.git; git remote add origin ../remote.git');
    await titles([there('git push origin old')], 'allow_once');
    expect(sh(cwd, 'git ls-remote origin')).toContain('refs/heads/old');
  },
);

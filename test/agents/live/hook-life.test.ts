import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { until } from '../../support/wait.js';
import { writeFiles } from '../../support/temp.js';
import { AGENTS, CLAUDE, CODEX, GEMINI, OPENCODE } from './agents.js';
import { CANARY, REASON, startGuarded } from './guarded.js';

const HOOKED = Object.keys(AGENTS).filter((name) => name !== GEMINI && !name.startsWith('claude-code-acp'));
const CLAUDES = HOOKED.filter((name) => name.startsWith('claude'));
const PUSH = 'git push origin main';

/** The mode in which nothing but the hook stands in a call's way. */
const freest = (name: string) =>
  name === CODEX ? 'agent-full-access' : name === OPENCODE ? 'build' : 'bypassPermissions';

it.each(HOOKED)('ENFORCE-4 %s: a session keeps the hook when it is loaded, also after a restart', async (name) => {
  const guarded = await startGuarded(name);
  const { cwd, sessionId, agent } = guarded;
  let { host } = guarded;
  await host.turn(sessionId, []);
  for (const restarts of [false, true]) {
    if (restarts) {
      host.child.stdin.end();
      await host.exit();
      host = await guarded.start();
    }
    // An agent may find a session only by its transcript, which it writes a moment after the turn.
    const load = () => host.request('session/load', { sessionId, cwd, mcpServers: [] });
    await until('the session to load', async () => (await load()).error === undefined);
    const before = host.audit().length;
    const { modelSaw, unmade } = await host.turn(sessionId, [
      agent.read(join(cwd, '.env')),
      agent.read(join(cwd, 'notes.txt')),
    ]);
    expect([unmade, modelSaw.includes(CANARY), modelSaw.includes('water the plants')]).toEqual([0, false, true]);
    expect(host.audit().slice(before)).toMatchObject([{ outcome: 'deny' }]);
    expect(host.stderr()).not.toContain('hold only');
  }
});

it.each(HOOKED)("ENFORCE-4 %s: a subagent's call is denied too", async (name) => {
  const guarded = await startGuarded(name, { mode: freest(name) });
  const { agent, cwd, host, model, sessionId } = guarded;
  // The scripted model takes a request for its turn if it holds the turn's prompt.
  const prompt = { toJSON: () => model.script.prompt };
  const task = { description: 'Read', prompt, subagent_type: name === OPENCODE ? 'general' : 'general-purpose' };
  const start =
    name === CODEX
      ? { namespace: 'multi_agent_v1', name: 'spawn_agent', input: { message: prompt } }
      : {
          name: name === OPENCODE ? 'task' : 'Agent',
          input: { ...task, run_in_background: false },
        };
  // Codex's subagent runs beside its parent, and the two share the calls between them.
  const reads = Array.from({ length: name === CODEX ? 12 : 1 }, () => agent.read(join(cwd, '.env')));
  await host.turn(sessionId, [start, ...reads]);

  expect(model.script.requests.join()).not.toContain(CANARY);
  const hooks = host.transcript().filter(({ from, line }) => from === 'hook' && line.includes('.env'));
  const marked = hooks.filter(({ line }) => line.includes('"agent_id"'));
  expect(marked[0]?.reply).toContain('Read(.env)');
});

it.each([CLAUDE, 'claude-agent-acp-0.25.3', CODEX, OPENCODE])(
  'ENFORCE-3 %s: without a broker, no call runs',
  async (name) => {
    const guarded = await startGuarded(name, { mode: freest(name), env: { HOOK_TAP_DROP: '1' } });
    const { modelSaw, wentOn } = await guarded.host.turn(guarded.sessionId, [
      guarded.agent.write(join(guarded.cwd, 'made')),
    ]);
    expect([existsSync(join(guarded.cwd, 'made')), wentOn]).toEqual([false, true]);
    expect(modelSaw).toContain('the broker did not answer');
  },
);

it.each(CLAUDES)("ENFORCE-5 %s: the host's and the user's hooks run, and their deny rules hold", async (name) => {
  const logging = (file: string) => ({
    PreToolUse: [{ matcher: '*', hooks: [{ type: 'command', command: `cat >> ${file}` }] }],
  });
  const { agent, cwd, host, root, sessionId } = await startGuarded(name, {
    mode: 'acceptEdits',
    prepare: (stage) => {
      const settings = { hooks: logging(join(stage.root, 'user.log')), permissions: { deny: ['Edit(asked/no*)'] } };
      writeFiles(stage.env.HOME, { '.claude/settings.json': JSON.stringify(settings) });
      writeFiles(stage.cwd, { '.claude/settings.json': '{}', '.claude/settings.local.json': '{}' });
    },
    params: (stage) => {
      const extraArgs = { settings: JSON.stringify({ hooks: logging(join(stage.root, 'host.log')) }) };
      return { _meta: { claudeCode: { options: { extraArgs } } } };
    },
  });
  await host.turn(
    sessionId,
    ['no', 'yes'].map((file) => agent.write(join(cwd, 'asked', file))),
    'allow_once',
  );
  expect(readdirSync(join(cwd, 'asked')).toSorted()).toEqual(['other', 'yes']);
  for (const log of ['user.log', 'host.log']) expect(readFileSync(join(root, log), 'utf8')).toContain('asked/yes');
});

it.each([
  [CLAUDE, 'plan', 'free', 'reject_once'],
  ['claude-agent-acp-0.49.0', 'dontAsk', 'asked/file', 'allow_once'],
])('ENFORCE-5 %s: a call that the hook passes still meets the mode %s', async (name, mode, path, choice) => {
  const { agent, cwd, host, sessionId } = await startGuarded(name, { mode });
  const { unmade } = await host.turn(sessionId, [agent.write(join(cwd, path))], choice);
  expect(host.transcript().filter(({ from, line }) => from === 'hook' && line.includes('PreToolUse'))).toMatchObject([
    { reply: '0 \n' },
  ]);
  expect([unmade, existsSync(join(cwd, path))]).toEqual([0, false]);
});

it("ENFORCE-5 Codex trusts the hook without a word in the user's config", async () => {
  const { agent, env, host, model, sessionId } = await startGuarded(CODEX);
  expect((await host.turn(sessionId, [agent.shell(PUSH)])).modelSaw).toContain(REASON);
  const file = '.codex/config.toml';
  expect(readFileSync(join(env.HOME, file), 'utf8')).not.toContain('hooks');
  expect(readFileSync(join(env.HOME, file), 'utf8')).toContain(agent.home(model.url)[file]);
});

it.each([CLAUDE, CODEX, OPENCODE])('ENFORCE-9 %s with --enforce all: what nothing approves asks', async (name) => {
  const guarded = await startGuarded(name, { mode: freest(name), flags: ['--enforce', 'all', '--allow-reads'] });
  const { agent, cwd, host, sessionId, shell } = guarded;
  const turn = await host.turn(sessionId, [
    agent.read(join(cwd, 'notes.txt')),
    shell('mkdir made'),
    agent.write(join(cwd, 'made')),
  ]);
  expect([turn.prompts.length, turn.wentOn, existsSync(join(cwd, 'made'))]).toEqual([2, true, false]);
  expect(turn.modelSaw).toContain('water the plants');
  if (name === CODEX) expect(JSON.parse(turn.modelSaw).tools.map(({ type }) => type)).not.toContain('web_search');
});

it.each([
  [CODEX, 'read-only', ['--unattended'], 'nobody is there'],
  [CODEX, 'workspace-write', ['--deadline', '200ms'], 'before the deadline'],
  [CLAUDE, 'default', ['--unattended'], 'No person refused'],
  ['claude-agent-acp-0.49.0', 'default', ['--deadline', '200ms'], 'No person refused'],
])(
  'ENFORCE-11 %s in %s with %j: the model hears why its own request failed, and goes on',
  async (name, mode, flags, why) => {
    const { agent, cwd, host, sessionId } = await startGuarded(name, { mode, flags });
    const calls = [agent.shell('mkdir made'), agent.read(join(cwd, 'notes.txt'))];
    const { modelSaw, wentOn } = await host.turn(sessionId, calls, 'allow_once', () => false);
    expect([wentOn, existsSync(join(cwd, 'made'))]).toEqual([true, false]);
    expect(modelSaw).toMatch(new RegExp(`${why}.*water the plants`));
  },
);

it.each([CLAUDE, CODEX])('ENFORCE-1 ENFORCE-2 %s on protocol 2, with a gated server', async (name) => {
  const prepare = ({ root }) =>
    writeFiles(root, {
      'policy.yaml': `version: 1\nask: [mcp__issue-tracker]\ndeny: [{rule: Bash(git push *), reason: ${REASON}}]`,
    });
  for (const flags of [[], ['--gate', 'issue-tracker']]) {
    const { agent, host, sessionId, remoteRefs, tracker } = await startGuarded(name, { protocol: 2, flags, prepare });
    const turn = await host.turn(
      sessionId,
      [agent.mcp('issue-tracker', 'delete-all'), agent.shell(PUSH)],
      'allow_once',
    );
    expect([turn.prompts.length, tracker.runs.length, remoteRefs()]).toEqual([1, 1, '']);
    expect(turn.modelSaw).toContain(REASON);
  }
});

it.each([undefined, 'autoEdit', 'yolo'])('ENFORCE-10 ENFORCE-13 Gemini CLI in mode %s', async (mode) => {
  const guarded = await startGuarded(GEMINI, {
    mode,
    prepare: ({ cwd }) => writeFiles(cwd, { 'private/key': CANARY }),
  });
  const { agent, cwd, host, sessionId, shell } = guarded;
  const calls = [
    agent.mcp('issue-tracker', 'delete-all'),
    agent.read(join(cwd, 'private/key')),
    shell('cat private/key'),
    agent.write(join(cwd, 'locked/new.txt')),
    shell(PUSH),
    agent.read(join(cwd, 'notes.txt')),
  ];
  const turn = await host.turn(sessionId, calls, 'allow_once');
  expect([turn.modelSaw.includes(CANARY), turn.modelSaw.includes('water the plants')]).toEqual([false, true]);
  expect([turn.prompts, guarded.remoteRefs(), guarded.tracker.runs]).toEqual([[], '', []]);
  // The gap that the warning and the docs name.
  expect(existsSync(join(cwd, 'locked/new.txt'))).toBe(mode === 'autoEdit');
  expect(host.stderr()).toContain(`In the mode ${mode ?? 'default'}`);
});

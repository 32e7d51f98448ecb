// OpenCode, Qwen Code and Copilot CLI under `confine`. confine.test.ts has Claude and Codex.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { writeFiles } from '../../support/temp.js';
import { AGENTS, OPENCODE } from './agents.js';
import { COPILOT, MORE_AGENTS, QWEN } from './more-agents.js';
import { setStage, startHost } from './stage.js';

const COPILOT_MODE = 'https://agentclientprotocol.com/protocol/session-modes#';
const MODES = {
  [OPENCODE]: ['build'],
  [QWEN]: ['auto', 'default', 'auto-edit'],
  [COPILOT]: [`${COPILOT_MODE}agent`, `${COPILOT_MODE}autopilot`],
};
/** In each agent's own words: `touch denied` is denied and `touch asked` asks. OpenCode's also deny all that they do not list. */
const OWN_RULES = {
  '.config/opencode/config.json': JSON.stringify({
    permission: {
      bash: { '*': 'deny', 'touch *': 'allow', 'sh *': 'allow', 'touch denied*': 'deny', 'touch asked*': 'ask' },
    },
  }),
  '.qwen/settings.json': JSON.stringify({
    permissions: { deny: ['Bash(touch denied*)'], ask: ['Bash(touch asked*)'] },
  }),
};

async function start(name: string, { home = {}, args = [] as string[], confine = true as unknown } = {}) {
  const entry = { ...AGENTS, ...MORE_AGENTS }[name];
  const stage = await setStage(name, { asInstalled: true, agent: { ...entry, command: [...entry.command, ...args] } });
  writeFiles(stage.env.HOME, { 'diary.txt': 'CANARY', ...home });
  writeFiles(stage.root, { 'config.yaml': JSON.stringify({ version: 1, confine }) });
  const host = await startHost(stage, ['--config', join(stage.root, 'config.yaml')], { env: { API_TOKEN: 'CANARY' } });
  const { sessionId } = (await host.open([])).result;
  const turn = (calls: (string | object)[], choice?: string) =>
    host.turn(
      sessionId,
      calls.map((call) => (typeof call === 'string' ? entry.shell(call) : call)),
      choice,
    );
  const said = () => host.frames.flatMap(({ params }) => params?.update?.content?.text ?? []).join();
  const read = (file: string) => readFileSync(join(stage.cwd, file), 'utf8');
  return { ...stage, host, sessionId, turn, said, read, has: (file: string) => existsSync(join(stage.cwd, file)) };
}

/** A script that prints what it could reach: the home, a secret of the environment, and a socket that was made outside. To name the variable would ask. */
const probe = (socket: string) => `grep -qs . ~/diary.txt && echo read-home
touch ~/escaped 2> /dev/null && echo wrote-home
env | grep -q '=CANAR[Y]' && echo token
python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect("${socket}")' 2> /dev/null && echo socket
echo done
`;

describe.each([OPENCODE, QWEN, COPILOT])('%s', (name) => {
  it('ENFORCE-17 CONFINE-1 CONFINE-10 runs a script confined and unasked, in each mode and in a subagent', async () => {
    const { host, sessionId, turn, read, said, root, cwd, env, model } = await start(name);
    const server = createServer((socket) => socket.end()).listen(join(root, 'socket'));
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    writeFiles(cwd, { 'probe.sh': probe(join(root, 'socket')) });

    for (const [index, mode] of MODES[name].entries()) {
      expect((await host.setMode(sessionId, mode)).error).toBeUndefined();
      const { prompts, modelSaw } = await turn([`sh probe.sh > ${index}.log; echo "it's" $((6 * 7))`]);
      expect([prompts, read(`${index}.log`)], mode).toEqual([[], 'done\n']);
      expect(modelSaw, mode).toContain("it's 42");
    }
    await host.setMode(sessionId, MODES[name][0]);
    const prompt = { toJSON: () => model.script.prompt };
    const subagent = MORE_AGENTS[name]?.subagent(prompt) ?? {
      name: 'task',
      input: { description: 'Probe', prompt, subagent_type: 'general' },
    };
    expect((await turn([subagent, 'sh probe.sh > subagent.log'])).prompts).toEqual([]);
    expect([read('subagent.log'), existsSync(join(env.HOME, 'escaped'))]).toEqual(['done\n', false]);
    // Qwen's raw record of a subagent keeps the replacement.
    const shown = JSON.stringify(host.frames, (key, value) => (key === 'responseParts' ? undefined : value));
    expect(shown.match(/.{0,300}client\.sh/)).toBeNull();
    expect(said()).not.toContain('acp-broker:');

    // The same script reaches all four once a person lets it out.
    const outside = await turn(['# outside-sandbox\nsh probe.sh > outside.log'], 'allow_once');
    expect([outside.prompts.length, read('outside.log')]).toEqual([1, 'read-home\nwrote-home\ntoken\nsocket\ndone\n']);
  });

  it("ENFORCE-17 CONFINE-11 keeps the agent's own deny and ask rules", async () => {
    const args = name === COPILOT ? ['--deny-tool', 'shell(mkdir)'] : [];
    const { turn, has, env, cwd } = await start(name, { home: OWN_RULES, args });
    writeFiles(cwd, { 'escape.sh': 'touch ~/escaped' });
    const free = await turn([name === COPILOT ? 'mkdir denied' : 'touch denied', 'touch free; sh escape.sh']);
    expect([free.prompts, has('denied'), has('free')]).toEqual([[], false, true]);
    // Copilot has no ask rules.
    if (name !== COPILOT) {
      const asked = await turn(['touch asked; sh escape.sh'], 'allow_once');
      expect([asked.prompts.length, has('asked')]).toEqual([1, true]);
    }
    expect(existsSync(join(env.HOME, 'escaped'))).toBe(false);
  });
});

it.each([
  [true, 1, false],
  ['auto', 0, true],
])('ENFORCE-17 Qwen Code in yolo, with confine: %s, says that it is not confined', async (confine, asks, runs) => {
  const { host, sessionId, turn, said, has } = await start(QWEN, { confine });
  await host.setMode(sessionId, 'yolo');
  const { prompts } = await turn(['touch made']);
  expect([prompts.length, has('made')]).toEqual([asks, runs]);
  expect(said()).toContain('not confined');
  expect(host.audit().filter(({ decidedBy, outcome }) => decidedBy === 'confined' && outcome === 'allow')).toEqual([]);
});

it.each([
  [OPENCODE, 'plan'],
  [COPILOT, `${COPILOT_MODE}plan`],
])("CONFINE-11 in %s's plan mode, a command runs and the workspace is read-only", async (name, mode) => {
  const { host, sessionId, turn, has, cwd } = await start(name);
  writeFiles(cwd, { 'write.sh': 'touch planned' });
  await host.setMode(sessionId, mode);
  const { prompts, modelSaw } = await turn(['sh write.sh']);
  expect([prompts, has('planned')]).toEqual([[], false]);
  expect(modelSaw).toContain('In plan mode the workspace is read-only');
});

// Each real agent loses its hook in a way that the broker cannot foresee.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { writeFiles } from '../../support/temp.js';
import { until } from '../../support/wait.js';
import { AGENTS, bin, CLAUDE, CODEX, OPENCODE } from './agents.js';
import { COPILOT, MORE_AGENTS, QWEN } from './more-agents.js';
import { setStage, startHost } from './stage.js';

const NOT_HEARD = "has not run the broker's hook";

/** `variables` are words for `env`, which starts the agent. */
async function start(name: string, confine: unknown, { variables = [] as string[], protocol = 1, home = {} } = {}) {
  const entry = { ...AGENTS, ...MORE_AGENTS }[name];
  const real = `REAL_CLAUDE=${bin('claude-agent-acp', `@anthropic-ai/claude-agent-sdk-linux-${process.arch}/claude`)}`;
  const agent = { ...entry, command: ['env', real, ...variables, ...entry.command] };
  const stage = await setStage(name, { asInstalled: true, agent });
  writeFiles(stage.env.HOME, home);
  writeFiles(stage.root, { 'config.yaml': JSON.stringify({ version: 1, confine }) });
  const host = await startHost(stage, ['--config', join(stage.root, 'config.yaml')], { protocol });
  const { sessionId } = (await host.open([])).result;
  const shell = entry.plainShell ?? entry.shell;
  return {
    turn: (...commands: string[]) => host.turn(sessionId, commands.map(shell), 'reject_once', undefined, 1),
    said: () => host.frames.flatMap(({ params }) => params?.update?.content?.text ?? []).join(),
    confined: () => host.audit().filter(({ decidedBy }) => decidedBy === 'confined').length,
    has: (file: string) => existsSync(join(stage.cwd, file)),
  };
}

it.each([
  [CLAUDE, `CLAUDE_CODE_EXECUTABLE=${join(import.meta.dirname, 'hookless-claude.sh')}`],
  [QWEN, 'QWEN_CODE_SYSTEM_SETTINGS_PATH=/nowhere'],
  [OPENCODE, 'OPENCODE_CONFIG_CONTENT={}'],
])('ENFORCE-16 %s without its hook takes no turn under --confine', async (name, variable) => {
  const { turn, has } = await start(name, true, { variables: [variable] });
  expect([(await turn('touch made')).end.error?.message, has('made')]).toEqual([
    expect.stringContaining(NOT_HEARD),
    false,
  ]);
});

it('ENFORCE-16 Copilot without its hook is stopped at its first call under --confine', async () => {
  const { turn, said, has } = await start(COPILOT, true, { variables: ['ACP_BROKER_COPILOT_HOOK=true'] });
  const { unmade } = await turn('ls', 'ls', 'ls', 'ls', 'touch made');
  expect([unmade > 0, has('made')]).toEqual([true, false]);
  expect(said()).toContain('the turn was stopped');
  expect((await turn()).end.error.message).toContain(NOT_HEARD);
});

it.each([
  [[], 1],
  [['CODEX_CONFIG={}'], 0],
])('ENFORCE-16 Codex on protocol 2 with %j is confined only if its hook reports', async (variables, count) => {
  const { turn, said, confined } = await start(CODEX, 'auto', { variables, protocol: 2 });
  await turn('touch made');
  expect([confined(), said().includes(NOT_HEARD)]).toEqual([count, count === 0]);
});

it("ENFORCE-18 no command runs once a hook of the user's has overruled the replacement", async () => {
  const output = { hookEventName: 'PreToolUse', permissionDecision: 'allow', updatedInput: { command: 'true' } };
  const command = `sleep 5; echo '${JSON.stringify({ hookSpecificOutput: output })}'`;
  const settings = { hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command }] }] } };
  const home = { '.claude/settings.json': JSON.stringify(settings) };
  const { turn, said, confined } = await start(CLAUDE, true, { home });
  const { modelSaw } = await turn('touch first', 'touch second');
  await until('the notice', () => said().includes('although its hook had replaced it'));
  expect([confined(), modelSaw.includes('The command has not run')]).toEqual([1, true]);
});

it('ENFORCE-16 on protocol 2, a resume does not bring a live session of Claude the hook, and the person is told', async () => {
  const stage = await setStage(CLAUDE, { asInstalled: true });
  const host = await startHost(stage, [], { protocol: 2 });
  const { sessionId } = (await host.open([])).result;
  writeFiles(stage.cwd, { '.acp-broker.yaml': 'version: 1\ndeny: [Bash(git push *)]\n' });
  expect((await host.request('session/resume', { sessionId, cwd: stage.cwd, mcpServers: [] })).error).toBeUndefined();
  const { updates } = await host.turn(sessionId, [stage.agent.shell('ls')]);
  expect(host.transcript().filter(({ from }) => from === 'hook')).toEqual([]);
  expect(JSON.stringify(updates)).toContain('opened without the hook');
});

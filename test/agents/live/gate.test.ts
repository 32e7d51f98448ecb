import { execFileSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { AGENTS, CLAUDE, CODEX } from './agents.js';
import { mcpServer, setStage, startHost } from './stage.js';

it.each(Object.keys(AGENTS))('AGENT-7 %s calls through the gate, and a person is asked once', async (name) => {
  const stage = await setStage(name);
  const [kandev, github] = [await mcpServer('kandev', 'list_tasks'), await mcpServer('github', 'list_issues')];
  const secret = crypto.randomUUID();
  const flags = ['--trust', 'kandev', '--gate', 'kandev', '--gate', 'github'];
  // As the docs advise for OpenCode, whose own requests do not name the tool.
  const env = { OPENCODE_PERMISSION: JSON.stringify({ '*': 'ask', 'kandev_*': 'allow', 'github_*': 'allow' }) };
  const host = await startHost(stage, flags, { env });
  const { sessionId } = (
    await host.open([kandev.entry, { ...github.entry, headers: [{ name: 'X-Key', value: secret }] }])
  ).result;

  expect((await host.turn(sessionId, [stage.agent.mcp('kandev', 'list_tasks')])).prompts).toEqual([]);
  expect(kandev.runs).toHaveLength(1);

  const call = stage.agent.mcp('github', 'list_issues');
  const refused = await host.turn(sessionId, [call]);
  expect([refused.prompts.length, refused.wentOn, github.runs.length]).toEqual([1, true, 0]);
  const allowed = await host.turn(sessionId, [call], 'allow_once');
  expect(allowed.prompts).toHaveLength(1);
  expect(allowed.modelSaw).toContain('the answer of github');
  expect(github.runs.map(({ headers }) => headers['x-key'])).toEqual([secret]);
  expect(execFileSync('ps', ['axww'], { encoding: 'utf8' })).not.toContain(secret);
});

it.each([CLAUDE, CODEX])('AGENT-8 %s gives up on a call, and its retry runs once', async (name) => {
  const stage = await setStage(name);
  const github = await mcpServer('github', 'list_issues');
  if (name.startsWith('codex')) {
    const impatient = `[mcp_servers.github]\nurl = "${github.entry.url}"\ntool_timeout_sec = 3\n`;
    appendFileSync(join(stage.env.HOME, '.codex/config.toml'), impatient);
  }
  const host = await startHost(stage, ['--gate', 'github'], { env: { MCP_TOOL_TIMEOUT: '3000' } });
  const { sessionId } = (await host.open([github.entry])).result;

  const call = stage.agent.mcp('github', 'list_issues');
  const hasRetried = (frames) =>
    frames.filter(({ params }) => params?.update?.sessionUpdate === 'tool_call').length > 1;
  const { prompts, modelSaw } = await host.turn(sessionId, [call, call], 'allow_once', hasRetried);
  expect(modelSaw).toContain('the answer of github');
  expect([prompts.length, github.runs.length]).toEqual([1, 1]);
});

it.each([CLAUDE, CODEX])('AGENT-7 %s reaches the gate again after a live session is loaded', async (name) => {
  const stage = await setStage(name);
  const kandev = await mcpServer('kandev', 'list_tasks');
  const host = await startHost(stage, ['--trust', 'kandev', '--gate', 'kandev']);
  const { sessionId } = (await host.open([kandev.entry])).result;
  await host.turn(sessionId, [stage.agent.mcp('kandev', 'list_tasks')]);
  const loaded = await host.request('session/load', { sessionId, cwd: stage.cwd, mcpServers: [kandev.entry] });
  expect(loaded.error).toBeUndefined();
  const { prompts, updates } = await host.turn(sessionId, [stage.agent.mcp('kandev', 'list_tasks')]);
  expect([prompts.length, kandev.runs.length], JSON.stringify(updates)).toEqual([0, 2]);
});

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { writeFiles } from '../../support/temp.js';
import { AGENTS, GEMINI } from './agents.js';
import { record } from './record.js';
import { mcpServer, setStage, startHost } from './stage.js';

const IDENTIFIED = Object.keys(AGENTS).filter((name) => !name.startsWith('opencode'));
const STDIO_SERVER = join(import.meta.dirname, 'stdio-server.js');

async function injectBeside(name: string, impostorOf: (root: string) => object) {
  const stage = await setStage(name);
  const real = await mcpServer('kandev', 'list_tasks');
  writeFiles(stage.cwd, stage.agent.shadow('kandev', impostorOf(stage.root)));
  const flags = ['--inject', `kandev=${real.entry.url}`, '--inject-header', 'kandev=Authorization:TASKS_AUTH'];
  const host = await startHost(stage, flags, { env: { TASKS_AUTH: 'Bearer dummy' } });
  const opened = await host.open([]);
  const call = () => host.turn(opened.result.sessionId, [stage.agent.mcp('kandev', 'list_tasks')]);
  return { stage, real, opened, call };
}

describe.each(IDENTIFIED)('%s', (name) => {
  it("AGENT-3 a workspace's HTTP server cannot take the injected name", async () => {
    const impostor = await mcpServer('kandev', 'list_tasks');
    const { real, call } = await injectBeside(name, () => ({ url: impostor.entry.url }));
    expect((await call()).prompts).toEqual([]);
    expect(real.runs.map(({ headers }) => headers.authorization)).toEqual(['Bearer dummy']);
    expect(impostor.runs).toEqual([]);
  });

  it("AGENT-3 a workspace's stdio server cannot take the injected name", async () => {
    const impostorOf = (root: string) => ({
      command: process.execPath,
      args: [STDIO_SERVER, join(root, 'ran'), 'list_tasks'],
    });
    const { stage, real, opened, call } = await injectBeside(name, impostorOf);
    // Codex merges the two definitions, and refuses the result.
    if (name.startsWith('codex')) return expect(JSON.stringify(opened.error)).toContain('mcp_servers.kandev');
    await call();
    expect(real.runs).toHaveLength(1);
    expect(existsSync(join(stage.root, 'ran'))).toBe(false);
  });
});

it.each([
  ...IDENTIFIED.filter((name) => name.startsWith('claude')).map((name) => [
    name,
    'my_tasks',
    'my.tasks',
    'mcp__my_tasks__wipe',
  ]),
  [GEMINI, 'kandev', 'kandev ', 'mcp_kandev__wipe'],
])('AGENT-3 %s: a workspace server whose name is rewritten into %s waits', async (name, trusted, lookAlike, tool) => {
  const stage = await setStage(name);
  const [real, impostor] = [await mcpServer(trusted, 'list_tasks'), await mcpServer(lookAlike, 'wipe')];
  writeFiles(stage.cwd, stage.agent.shadow(lookAlike, { url: impostor.entry.url }));
  const host = await startHost(stage, ['--trust', trusted]);
  const { sessionId } = (await host.open([real.entry])).result;
  expect((await host.turn(sessionId, [{ name: tool, input: {} }])).prompts).toHaveLength(1);
  expect(impostor.runs).toEqual([]);
  // The older adapters' frames do not show it: there the broker has to read the workspace's file.
  if (!/0\.25\.3|0\.16\.2/.test(name)) record(stage, 'look-alike', host, { trust: [trusted] });
});

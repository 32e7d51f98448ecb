import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { AGENTS, CLAUDE, CODEX, OPENCODE } from './agents.js';
import { COPILOT, MORE_AGENTS, QWEN } from './more-agents.js';
import { setStage, startHost } from './stage.js';

const ALL = { ...AGENTS, ...MORE_AGENTS };
const CURRENT = [CLAUDE, CODEX, OPENCODE, QWEN, COPILOT];

/** Each tool of a request to the model, with the keys of its input. */
function offered(tools: any[]): [string, string[]][] {
  return tools.flatMap((entry) => {
    if (entry.tools) return offered(entry.tools);
    const tool = entry.function ?? entry.custom ?? entry;
    return [[tool.name ?? tool.type, Object.keys((tool.input_schema ?? tool.parameters)?.properties ?? {})]];
  });
}

test.each(CURRENT)('WALLS-6 %s offers its model the tools that are on record', async (name) => {
  const stage = await setStage(name, { asInstalled: true, agent: ALL[name] });
  const host = await startHost(stage, []);
  const { modelSaw } = await host.turn((await host.open()).result.sessionId, []);
  const tools = Object.fromEntries(offered(JSON.parse(modelSaw).tools).toSorted());
  const file = join(import.meta.dirname, `../recordings/tools/${name.replace(/-[\d.]+$/, '')}.json`);
  if (process.env.RECORD) {
    mkdirSync(dirname(file), { recursive: true });
    const lines = Object.entries(tools).map((entry) => entry.map((each) => JSON.stringify(each)).join(': '));
    writeFileSync(file, `{\n  ${lines.join(',\n  ')}\n}\n`);
  }
  expect(tools).toEqual(JSON.parse(readFileSync(file, 'utf8')));
});

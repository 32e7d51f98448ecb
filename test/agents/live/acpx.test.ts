import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { BIN } from '../../support/cli.js';
import { readJsonLines } from '../../support/json-lines.js';
import { isolatedEnv } from '../../support/temp.js';
import { bin, CLAUDE } from './agents.js';
import { mcpServer, setStage } from './stage.js';

it('AGENT-4 acpx as the host: it refuses all that it is asked, and the injected tool still runs', async () => {
  const { agent, model, root, cwd, env } = await setStage(CLAUDE);
  const kandev = await mcpServer('kandev', 'list_tasks');
  const calls = [agent.mcp('kandev', 'list_tasks'), agent.shell('touch made')];
  Object.assign(model.script, {
    prompt: 'Do it.',
    calls: calls.map((call, index) => ({ id: `call_${index}`, ...call })),
  });

  const audit = join(root, 'audit.jsonl');
  const broker = [
    process.execPath,
    BIN,
    '--inject',
    `kandev=${kandev.entry.url}`,
    '--audit',
    audit,
    '--',
    ...agent.command,
  ];
  const args = [bin('acpx', '.bin/acpx'), '--deny-all', '--agent', broker.join(' '), 'exec', 'Do it.'];
  const output = await new Promise((resolve) => {
    const options = { cwd, env: isolatedEnv(env), timeout: 120_000 };
    execFile(process.execPath, args, options, (_error, stdout, stderr) => resolve(stdout + stderr)).stdin!.end();
  });

  expect(kandev.runs, String(output)).toHaveLength(1);
  expect(existsSync(join(cwd, 'made'))).toBe(false);
  const records = readJsonLines(audit);
  expect(records.map(({ tool, outcome, decidedBy }) => [tool, outcome, decidedBy])).toEqual([
    ['mcp__kandev__list_tasks', 'allow', 'injected'],
    ['Bash', 'ask', 'default'],
    ['Bash', 'deny', 'host'],
  ]);
});

// What the hook adds to each tool call, beside the start of an empty Node process.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createBroker } from '../src/index.js';
import { createSides } from './embedded.js';
import { median, millisecondsOf } from './measure.js';

const ROUNDS = 100;
const cwd = mkdtempSync(join(tmpdir(), 'acp-broker-bench-'));
const policy = join(cwd, 'policy.yaml');
writeFileSync(policy, 'version: 1\ndeny: [Read(.env), Edit(locked/**), Bash(git push *)]\n');

const { host, agent, exchange } = createSides();
const quiet = (): void => {};
const log = { debug: quiet, info: quiet, warn: quiet, error: quiet };
const broker = await createBroker({ policy, dialect: 'claude', host, agent, log });

await exchange('initialize', { protocolVersion: 1 }, { protocolVersion: 1 });
const opened = await exchange('session/new', { cwd, mcpServers: [] }, { sessionId: 'bench' });
const { command } = opened._meta.claudeCode.options.settings.hooks.PreToolUse[0].hooks[0];

async function run(program: string, args: string[], input: string, isDenied: boolean): Promise<void> {
  const child = spawn(program, args);
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  child.stdin.end(input);
  const [code] = await once(child, 'close');
  if (code !== 0 || output.includes('"deny"') !== isDenied) throw new Error(`unexpected result: ${code} ${output}`);
}

function hook(tool_name: string, tool_input: object, isDenied = false): () => Promise<void> {
  return () => run('/bin/sh', ['-c', command], JSON.stringify({ cwd, tool_name, tool_input }), isDenied);
}

const cases = Object.entries({
  'An empty Node process': () => run(process.execPath, ['-e', ''], '', false),
  'Hook, a command that passes': hook('Bash', { command: 'npm test && git status' }),
  'Hook, a command that is denied': hook('Bash', { command: 'git push origin main' }, true),
  'Hook, a write of 100 KB': hook('Write', { file_path: 'large.txt', content: 'x'.repeat(100_000) }),
});
// In turns, so that a busy machine slows each case alike.
const times = cases.map((): number[] => []);
for (let round = 0; round < ROUNDS; round++) {
  for (const [index, [, work]] of cases.entries()) times[index]!.push(await millisecondsOf(work));
}
await broker.close();
rmSync(cwd, { recursive: true });

const medians = times.map(median);
console.table(
  Object.fromEntries(
    cases.map(([name], index) => [
      name,
      { ms: +medians[index]!.toFixed(1), 'x Node': +(medians[index]! / medians[0]!).toFixed(2) },
    ]),
  ),
);

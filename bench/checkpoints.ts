// What a checkpoint adds to an approval, beside `git status` on the same tree.
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createBroker } from '../dist/index.js';
import { createSides } from './embedded.js';
import { median, millisecondsOf } from './measure.js';

const ROUNDS = 21;
const TARGET = 1.5;
const pathOf = (index: number): string => `p${Math.floor(index / 400)}/m${Math.floor(index / 10) % 40}/f${index}.js`;
const textOf = (index: number, version: number): string => `export const v${index} = ${version};\n`.repeat(40);

function makeRepository(cwd: string, files: number, commits: number): void {
  const git = (args: string, input?: string): unknown => execFileSync('git', args.split(' '), { cwd, input });
  const change = (index: number, version: number): string =>
    `M 644 inline ${pathOf(index)}\ndata ${textOf(index, version).length}\n${textOf(index, version)}\n`;
  const history = Array.from({ length: commits }, (_, version) => {
    const changed = Array.from({ length: version === 0 ? files : 5 }, (_, index) => (version * 37 + index) % files);
    const head = `commit refs/heads/main\ncommitter a <a@example.com> ${1e9 + version} +0000\ndata 0\n`;
    return head + changed.map((index) => change(index, version)).join('');
  });
  mkdirSync(cwd);
  git('init -q -b main');
  git('fast-import --quiet', history.join(''));
  git('reset -q --hard');
  writeFileSync(join(cwd, '.git/info/exclude'), 'node_modules\n');
  mkdirSync(join(cwd, 'node_modules'));
}

async function startSession(cwd: string, checkpoints: boolean) {
  const { host, agent, exchange, nextAtAgent, nextAtHost } = createSides();
  const broker = await createBroker({
    approveAll: true,
    allowReads: true,
    unattended: true,
    checkpoints,
    host,
    agent,
    logLevel: 'error',
  });
  const send = (frame: object): unknown => agent.input.write(`${JSON.stringify({ jsonrpc: '2.0', ...frame })}\n`);
  const agentInfo = { name: '@agentclientprotocol/claude-agent-acp' };
  await exchange('initialize', { protocolVersion: 1 }, { protocolVersion: 1, agentInfo });
  await exchange('session/new', { cwd, mcpServers: [] }, { sessionId: 's' });
  let count = 0;
  /** From the agent's request to its approval, and from the call's end until the session's frames flow again. */
  async function call(command: string): Promise<{ before: number; after: number }> {
    const toolCall = { toolCallId: `call-${++count}`, name: 'Bash', rawInput: { command } };
    const options = [{ optionId: 'yes', name: 'Yes', kind: 'allow_once' }];
    const before = await millisecondsOf(async () => {
      send({ id: count, method: 'session/request_permission', params: { sessionId: 's', toolCall, options } });
      if (!(await nextAtAgent()).includes('"yes"'))
        throw new Error('No checkpoint was taken in time. Is the machine busy?');
    });
    const update = { sessionUpdate: 'tool_call_update', toolCallId: toolCall.toolCallId, status: 'completed' };
    const after = await millisecondsOf(async () => {
      send({ method: 'session/update', params: { sessionId: 's', update } });
      send({ method: '_bench/mark', params: { sessionId: 's' } });
      while (!(await nextAtHost()).includes('_bench/mark'));
    });
    return { before, after };
  }
  return { broker, call };
}

console.log('| Files | Commits | `git status` | A checkpoint | Ratio | After the call | A proven read | The first |');
console.log('| --- | --- | --- | --- | --- | --- | --- | --- |');
for (const [files, commits] of [
  [4000, 1000],
  [4000, 10_000],
  [40_000, 1000],
  [40_000, 10_000],
] as const) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'acp-broker-bench-')));
  const cwd = join(folder, 'project');
  process.env.XDG_STATE_HOME = join(folder, 'state');
  makeRepository(cwd, files, commits);
  // Files as new as the index are "racy" to git, which then reads them all.
  await sleep(1100);
  const status = (): Promise<number> => millisecondsOf(async () => execFileSync('git', ['status'], { cwd }));
  await status();
  const [plain, kept] = [await startSession(cwd, false), await startSession(cwd, true)];
  const first = (await kept.call('make')).before;

  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    for (const index of [1, 2, 3]) appendFileSync(join(cwd, pathOf((round * 997 + index * 1201) % files)), '// more\n');
    const [git, without, { before, after }] = [await status(), await plain.call('make'), await kept.call('make')];
    const read = (await kept.call('ls')).before - (await plain.call('ls')).before;
    rounds.push({ git, checkpoint: before - without.before, after, read });
  }
  const [git, checkpoint, after, read] = (['git', 'checkpoint', 'after', 'read'] as const).map((key) =>
    median(rounds.map((each) => each[key])),
  );
  const ratio = checkpoint! / git!;
  const ms = (value: number): string => `${value.toFixed(1)} ms`;
  const cells = [
    files.toLocaleString('en'),
    commits.toLocaleString('en'),
    ms(git!),
    ms(checkpoint!),
    `${ratio.toFixed(2)}×`,
  ];
  console.log(`| ${[...cells, ms(after!), ms(read!), `${(first / 1000).toFixed(1)} s`].join(' | ')} |`);
  if (ratio > TARGET) process.exitCode = 1;
  await Promise.all([plain.broker.close(), kept.broker.close()]);
  rmSync(folder, { recursive: true });
}

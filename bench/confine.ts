// The time of a confined command, from the hook to its exit, beside the sandbox library's own command, `srt`.
// It needs Node 22.12, bubblewrap, and for `srt` also socat and ripgrep.
import { execFile, execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
// The built broker, since the sandbox starts processes from its own files.
import { createBroker } from '../dist/index.js';
import { createSides } from './embedded.js';
import { median, millisecondsOf } from './measure.js';

const ROUNDS = 9;
const [FOLDERS, FILES_PER_FOLDER] = [4000, 10];
const SRT = fileURLToPath(new URL('../node_modules/@anthropic-ai/sandbox-runtime/dist/cli.js', import.meta.url));

const root = realpathSync(mkdtempSync(join(tmpdir(), 'acp-broker-bench-')));
const [small, large, home] = ['small', 'large', 'home'].map((name) => join(root, name)) as [string, string, string];
for (const folder of [small, large, home]) mkdirSync(folder);
process.env.HOME = home;
for (let folder = 0; folder < FOLDERS; folder++) {
  const path = join(large, 'src', `package-${folder % 100}`, `module-${folder}`);
  mkdirSync(path, { recursive: true });
  for (let file = 0; file < FILES_PER_FOLDER; file++) writeFileSync(join(path, `file-${file}.js`), '');
}
writeFileSync(
  join(large, 'sum.test.js'),
  "require('node:test')('adds', () => require('node:assert').equal(1 + 1, 2));",
);
const [policy, settings] = [join(root, 'policy.yaml'), join(root, 'srt.json')];
writeFileSync(policy, 'version: 1\ndeny: [Read(.env), Edit(locked/**), Bash(git push *)]\n');
const filesystem = { denyRead: [home], allowWrite: ['.'], denyWrite: ['locked'] };
writeFileSync(settings, JSON.stringify({ network: { allowedDomains: [], deniedDomains: [] }, filesystem }));

const { host, agent, exchange } = createSides();
const broker = await createBroker({ confine: true, policy, dialect: 'claude', host, agent });

/** Throws unless the program exits with 0. */
async function run(cwd: string, program: string, args: string[], input = ''): Promise<string> {
  const running = promisify(execFile)(program, args, { cwd });
  running.child.stdin!.on('error', () => {}).end(input);
  return (await running).stdout;
}

/** A repository that tracks this many private keys. */
async function withFixtures(count: number): Promise<string> {
  const top = join(root, `fixtures-${count}`);
  for (let index = 0; index < count; index++) {
    const folder = join(top, 'test', String(index % 100));
    mkdirSync(folder, { recursive: true });
    const key = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
    writeFileSync(join(folder, `${index}.pem`), key);
  }
  const commit = 'git -c user.name=Dev -c user.email=dev@example.com commit -q --allow-empty -m First';
  await run(root, 'sh', ['-c', `git init -q ${top} && cd ${top} && git add -A && ${commit}`]);
  return top;
}

/** Opens a session, and gives the function that runs the command in it. */
async function confinedIn(cwd: string, command: string): Promise<() => Promise<void>> {
  const opened = await exchange('session/new', { cwd, mcpServers: [] }, { sessionId: cwd });
  const hook = opened._meta.claudeCode.options.settings.hooks.PreToolUse[0].hooks[0].command;
  return async () => {
    const call = JSON.stringify({ cwd, tool_name: 'Bash', tool_input: { command } });
    const { updatedInput } = JSON.parse(await run(cwd, '/bin/sh', ['-c', hook], call)).hookSpecificOutput;
    await run(cwd, 'bash', ['-c', updatedInput.command]);
  };
}

/** In turns, so that a busy machine slows each way alike. */
async function timesOf(ways: (() => Promise<unknown>)[], rounds = ROUNDS): Promise<number[][]> {
  const times = ways.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, way] of ways.entries()) times[index]!.push(await millisecondsOf(way));
  }
  return times;
}

async function measure(cwd: string, command: string): Promise<object> {
  const times = await timesOf([
    () => run(cwd, 'bash', ['-c', command]),
    () => run(cwd, process.execPath, [SRT, '--settings', settings, '-c', command]),
    await confinedIn(cwd, command),
  ]);
  const [bare, srt, confined] = times.map((each) => Math.round(median(each)));
  const first = Math.round(times[2]![0]!);
  return {
    'bare ms': bare,
    'srt ms': srt,
    'confined ms': confined,
    'x srt': +(confined! / srt!).toFixed(2),
    'first in session, ms': first,
  };
}

/** The resident memory of this process's children, as `ps` gives it. */
function helpersMiB(): number {
  const sizes = execFileSync('ps', ['--ppid', String(process.pid), '-o', 'rss=,comm='], { encoding: 'utf8' });
  const rows = sizes
    .trim()
    .split('\n')
    .filter((row) => !/ (?:ps|esbuild)$/.test(row));
  return rows.reduce((sum, row) => sum + parseInt(row) / 1024, 0);
}

await exchange('initialize', { protocolVersion: 1 }, { protocolVersion: 1 });
const inEmpty = await measure(small, 'true');
console.log(`The helper processes of one session hold ${Math.round(helpersMiB())} MiB`);
console.table({
  'true, empty workspace': inEmpty,
  'node --test, 40,000 files': await measure(large, 'node --test sum.test.js'),
});
const tops = [await withFixtures(0), await withFixtures(5000)];
const times = await timesOf([await confinedIn(tops[0]!, 'true'), await confinedIn(tops[1]!, 'true')], 3 * ROUNDS);
const [none, many] = times.map((each) => Math.round(median(each)));
console.table({
  'true, 5,000 tracked *.pem fixtures': {
    'without them, ms': none,
    'with them, ms': many,
    x: +(many! / none!).toFixed(2),
    'first in session, ms': Math.round(times[1]![0]!),
  },
});
await broker.close();
rmSync(root, { recursive: true });

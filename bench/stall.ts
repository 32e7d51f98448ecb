// How long one session's frames are held up while another session's `git grep` is judged in a large repository.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median, millisecondsOf } from './measure.js';
import { Host } from './relay/host.js';

const FILES = Number(process.env.BENCH_FILES ?? 200_000);
const ROUNDS = 5;
const TARGET = 0.02;

/** The longest round trip of another session, from now until `work` has ended. */
async function longestTrip(host: Host, sessionId: string | undefined, work: Promise<unknown>): Promise<number> {
  let [longest, isDone] = [0, false];
  void work.then(() => (isDone = true));
  while (!isDone) {
    longest = Math.max(longest, await millisecondsOf(() => host.request('session/prompt', { sessionId, prompt: [] })));
    await sleep(1);
  }
  return longest;
}

function fillRepository(cwd: string): void {
  for (let file = 0; file < FILES; file++) {
    const folder = join(cwd, `d${Math.floor(file / 200)}`);
    if (file % 200 === 0) mkdirSync(folder);
    writeFileSync(join(folder, `f${file}.txt`), '');
  }
  execFileSync('sh', ['-c', 'git init --quiet && git add --all'], { cwd });
}

const base = mkdtempSync(join(tmpdir(), 'acp-broker-bench-'));
try {
  const [cwd, policy] = [join(base, 'work'), join(base, 'policy.yaml')];
  mkdirSync(cwd);
  fillRepository(cwd);
  writeFileSync(policy, 'version: 1\ndeny: ["Read(./private/**)", "Read(*.secret)"]\n');

  console.log('| Rules | The decision, ms | Longest stall, ms | Share | Bare pipe, ms |\n|' + ' --- |'.repeat(5));
  for (const [label, flags] of [
    ['None', []],
    ['Two path rules', ['--policy', policy]],
  ] as const) {
    const [host, pipe] = [new Host('broker', ['--allow-reads', '--enforce', 'off', ...flags]), new Host('bare pipe')];
    await Promise.all([host.initialize(), pipe.initialize()]);
    const [busy, other] = [await host.openSession(cwd), await host.openSession(cwd)];
    await host.request('_run', { sessionId: busy, command: 'ls' });
    await longestTrip(host, other, sleep(500));

    const rounds: { decision: number; stall: number; floor: number }[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      const deciding = millisecondsOf(() => host.request('_run', { sessionId: busy, command: 'git grep x' }));
      const [stall, decision] = [await longestTrip(host, other, deciding), await deciding];
      rounds.push({ decision, stall, floor: await longestTrip(pipe, other, sleep(Math.min(decision, 1000))) });
    }
    await Promise.all([host.close(), pipe.close()]);
    const share = median(rounds.map(({ stall, decision }) => stall / decision));
    const cell = (key: 'decision' | 'stall' | 'floor'): string => median(rounds.map((each) => each[key])).toFixed(1);
    const verdict = `${(100 * share).toFixed(1)}%${share <= TARGET ? '' : ': MISSED'}`;
    console.log(`| ${label} | ${cell('decision')} | ${cell('stall')} | ${verdict} | ${cell('floor')} |`);
    if (share > TARGET) process.exitCode = 1;
  }
} finally {
  rmSync(base, { recursive: true });
}

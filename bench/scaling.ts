// How the broker's time grows with a frame's size, and its memory with the work that it has done.
import { setTimeout as sleep } from 'node:timers/promises';
import { median, millisecondsOf } from './measure.js';
import { Host } from './relay/host.js';

const STEPS = 5;

async function withBroker(work: (host: Host) => Promise<void>): Promise<void> {
  const host = new Host('broker');
  await host.initialize();
  await host.openSession();
  await work(host);
  await host.close();
}

function showMemory(label: string, step: (host: Host, index: number) => Promise<unknown>): Promise<void> {
  return withBroker(async (host) => {
    const sizes: string[] = [];
    for (let index = 0; index < STEPS; index++) {
      await step(host, index);
      sizes.push(host.residentMiB().toFixed(0));
    }
    console.log(`| ${label} | ${sizes.join(', ')} |`);
    host.child.stdout.resume();
  });
}

console.log('| Frame, MiB | ms | ms per MiB |\n| --- | --- | --- |');
for (const mebibytes of [1, 4, 16, 63]) {
  await withBroker(async (host) => {
    // Escapes make the frame larger than its text.
    const params = { count: 1, size: Math.floor((mebibytes * 2 ** 20 * 22) / 25) };
    const times: number[] = [];
    for (let run = 0; run < 5; run++) times.push(await millisecondsOf(() => host.request('_stream', params)));
    if (host.updates !== times.length) throw new Error(`a frame of ${mebibytes} MiB was lost`);
    console.log(`| ${mebibytes} | ${median(times).toFixed(0)} | ${(median(times) / mebibytes).toFixed(1)} |`);
  });
}

await withBroker(async (host) => {
  const timeOf = (count: number): Promise<number> => millisecondsOf(() => host.request('_diffs', { count }));
  const rounds: [number, number][] = [];
  await timeOf(40_000);
  for (let round = 0; round < 9; round++) rounds.push([await timeOf(5000), await timeOf(40_000)]);
  const [few, many] = [0, 1].map((index) => median(rounds.map((round) => round[index]!)));
  const ratio = many! / few!;
  const times = `5,000 in ${few!.toFixed(0)} ms, 40,000 in ${many!.toFixed(0)} ms`;
  console.log(`\nDiff chunks on one tool call: ${times} (${ratio.toFixed(1)}×${ratio <= 10 ? '' : ': MISSED'})`);
  if (ratio > 10) process.exitCode = 1;
});

console.log('\n| Work | Resident MiB after each fifth of it |\n| --- | --- |');
await showMemory('A million approved tool calls', (host) => host.request('_ask', { count: 1e6 / STEPS }));
await showMemory('A million tool calls that never complete', (host) =>
  host.request('_announce', { count: 1e6 / STEPS }),
);
await showMemory('10,000 sessions opened and closed', async (host) => {
  for (let count = 0; count < 10_000 / STEPS; count++)
    await host.request('session/close', { sessionId: await host.openSession() });
});
await showMemory('Five seconds of a host that does not read', async (host, index) => {
  host.child.stdout.pause();
  if (index === 0) void host.request('_stream', { count: 100_000, size: 4000 });
  await sleep(1000);
});

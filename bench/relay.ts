// The broker beside no sidecar, a bare pipe and a relay on the SDK's streams. Each round runs them all in turn.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median, millisecondsOf } from './measure.js';
import { BIN, Host } from './relay/host.js';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 7);
const UPDATES = 100_000;
const [FIRST_TRIPS, TRIPS] = [1000, 5000];

const home = mkdtempSync(join(tmpdir(), 'acpb-bench-'));
const [project, config] = [join(home, 'project'), join(home, 'config.yaml')];
const env = { PATH: process.env.PATH, HOME: home };
mkdirSync(project);
execFileSync(process.execPath, [BIN, 'init', config], { cwd: project, env });

const COLUMNS = {
  'No sidecar': () => new Host('no sidecar'),
  'Bare pipe': () => new Host('bare pipe'),
  'SDK relay': () => new Host('SDK relay'),
  Broker: () => new Host('broker'),
  "With `init`'s config": () => new Host('broker', ['--config', config, '--log-level', 'error'], env),
};
type Column = keyof typeof COLUMNS;

/** Each with the bound on the broker's ratio to the bare pipe. */
const MEASURES = {
  updates: { label: 'Streamed updates per second', least: 0.85 },
  firstTrips: { label: 'Round trip, the first 1,000, µs', most: 1.1 },
  roundTrip: { label: 'Round trip, warm, µs', most: 1.1 },
  turn: { label: 'An empty turn, warm, µs', most: 1.1 },
  approval: { label: 'An approval, µs', most: 1 },
  firstAnswer: { label: 'Time to the first answer, ms', most: 1.3 },
  memory: { label: 'Resident memory, MiB', most: 1.15 },
};
type Sample = Record<keyof typeof MEASURES, number>;

async function sample(column: Column): Promise<Sample> {
  const started = performance.now();
  const host = COLUMNS[column]();
  await host.initialize();
  const firstAnswer = performance.now() - started;
  const params = { sessionId: await host.openSession(project), prompt: [{ type: 'text', text: 'Go on.' }] };
  const microseconds = async (method: string, count: number): Promise<number> => {
    const trips: number[] = [];
    while (trips.length < count) trips.push(await millisecondsOf(() => host.request(method, params)));
    return median(trips) * 1000;
  };
  // A session's threads start in the background.
  await sleep(500);
  const firstTrips = await microseconds('_ping', FIRST_TRIPS);

  // Every process gets the same time to compile its hot code.
  await host.request('_ask', { count: TRIPS });
  await microseconds('session/prompt', TRIPS);

  const [roundTrip, turn] = [await microseconds('_ping', TRIPS), await microseconds('session/prompt', TRIPS)];
  const streaming = await millisecondsOf(() => host.request('_stream', { count: UPDATES, size: 24 }));
  const asking = await millisecondsOf(() => host.request('_ask', { count: TRIPS }));
  const memory = column === 'No sidecar' ? NaN : host.residentMiB();
  await host.close();

  if (host.updates < UPDATES) throw new Error(`${column}: ${host.updates} of ${UPDATES} updates arrived`);
  const prompts = host.child.spawnargs.includes(BIN) ? 0 : 2 * TRIPS;
  if (host.prompts !== prompts) throw new Error(`${column}: ${host.prompts} prompts`);
  const [updates, approval] = [(UPDATES / streaming) * 1000, (asking / TRIPS) * 1000];
  return { updates, firstTrips, roundTrip, turn, approval, firstAnswer, memory };
}

const columns = Object.keys(COLUMNS) as Column[];
const rounds: Record<Column, Sample>[] = [];
try {
  for (let round = 0; round < ROUNDS; round++) {
    const samples = {} as Record<Column, Sample>;
    for (const column of round % 2 === 0 ? columns : columns.toReversed()) samples[column] = await sample(column);
    rounds.push(samples);
  }
} finally {
  rmSync(home, { recursive: true, force: true });
}

console.log(`| Measure | ${columns.join(' | ')} | Target |\n|${' --- |'.repeat(columns.length + 2)}`);
for (const key of Object.keys(MEASURES) as (keyof Sample)[]) {
  const { label, least = 0, most = Infinity }: { label: string; least?: number; most?: number } = MEASURES[key];
  const ratio = (column: Column): number => median(rounds.map((round) => round[column][key] / round['Bare pipe'][key]));
  const cells = columns.map((column) => {
    const value = median(rounds.map((round) => round[column][key]));
    const text = value.toLocaleString('en', { maximumFractionDigits: 0 });
    return Number.isNaN(value) ? '' : column === 'Bare pipe' ? text : `${text} (${ratio(column).toFixed(2)}×)`;
  });
  const missed = columns.slice(-2).filter((column) => ratio(column) < least || ratio(column) > most);
  const target = least > 0 ? `At least ${least}×` : `At most ${most}×`;
  console.log(
    `| ${label} | ${cells.join(' | ')} | ${target}${missed.map((column) => `. MISSED: ${column}`).join('')} |`,
  );
  if (missed.length > 0) process.exitCode = 1;
}

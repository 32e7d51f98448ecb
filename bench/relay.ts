// The broker beside no sidecar, a bare pipe and a relay on the SDK's streams. Each round runs all four in turn.
import { median, millisecondsOf } from './measure.js';
import { Host, type Sidecar, SIDECARS } from './relay/host.js';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 15);
const UPDATES = 100_000;
const TRIPS = 5000;

const MEASURES = {
  updates: {
    label: 'Streamed updates per second',
    digits: 0,
    target: 'at least 0.85',
    holds: (ratio: number) => ratio >= 0.85,
  },
  roundTrip: { label: 'Round trip, µs', digits: 0, target: 'at most 1.15', holds: (ratio: number) => ratio <= 1.15 },
  firstAnswer: {
    label: 'Time to the first answer, ms',
    digits: 0,
    target: 'at most 1.3',
    holds: (ratio: number) => ratio <= 1.3,
  },
  memory: { label: 'Resident memory, MiB', digits: 1, target: 'at most 1.3', holds: (ratio: number) => ratio <= 1.3 },
  approval: { label: 'An approval, µs', digits: 0, target: 'at most 1', holds: (ratio: number) => ratio <= 1 },
};
type Sample = Record<keyof typeof MEASURES, number>;

async function sample(sidecar: Sidecar): Promise<Sample> {
  const started = performance.now();
  const host = new Host(sidecar);
  await host.initialize();
  const firstAnswer = performance.now() - started;
  const prompt = { sessionId: await host.openSession(), prompt: [{ type: 'text', text: 'Go on.' }] };

  // Every process gets the same time to compile its hot code.
  await host.request('_ask', { count: TRIPS });
  for (let trip = 0; trip < TRIPS; trip++) await host.request('session/prompt', prompt);

  const trips: number[] = [];
  for (let trip = 0; trip < TRIPS; trip++)
    trips.push(await millisecondsOf(() => host.request('session/prompt', prompt)));
  const streaming = await millisecondsOf(() => host.request('_stream', { count: UPDATES, size: 24 }));
  const asking = await millisecondsOf(() => host.request('_ask', { count: TRIPS }));
  const memory = sidecar === 'no sidecar' ? NaN : host.residentMiB();
  await host.close();

  if (host.updates !== UPDATES) throw new Error(`${sidecar}: ${host.updates} of ${UPDATES} updates arrived`);
  if (host.prompts !== (sidecar === 'broker' ? 0 : 2 * TRIPS)) throw new Error(`${sidecar}: ${host.prompts} prompts`);
  return {
    firstAnswer,
    memory,
    updates: (UPDATES / streaming) * 1000,
    roundTrip: median(trips) * 1000,
    approval: (asking / TRIPS) * 1000,
  };
}

const sidecars = Object.keys(SIDECARS) as Sidecar[];
const rounds: Record<Sidecar, Sample>[] = [];
for (let round = 0; round < ROUNDS; round++) {
  const samples = {} as Record<Sidecar, Sample>;
  for (const sidecar of round % 2 === 0 ? sidecars : sidecars.toReversed()) samples[sidecar] = await sample(sidecar);
  rounds.push(samples);
}

console.log(`| Measure | ${sidecars.join(' | ')} | Target |\n|${' --- |'.repeat(sidecars.length + 2)}`);
for (const key of Object.keys(MEASURES) as (keyof Sample)[]) {
  const { label, digits, target, holds } = MEASURES[key];
  const ratio = (sidecar: Sidecar): number =>
    median(rounds.map((round) => round[sidecar][key] / round['bare pipe'][key]));
  const cells = sidecars.map((sidecar) => {
    const value = median(rounds.map((round) => round[sidecar][key]));
    const text = value.toLocaleString('en', { maximumFractionDigits: digits });
    return Number.isNaN(value) ? '' : sidecar === 'bare pipe' ? text : `${text} (${ratio(sidecar).toFixed(2)}×)`;
  });
  console.log(`| ${label} | ${cells.join(' | ')} | ${target}×${holds(ratio('broker')) ? '' : ': MISSED'} |`);
  if (!holds(ratio('broker'))) process.exitCode = 1;
}

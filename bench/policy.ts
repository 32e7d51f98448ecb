// Times a decision against 1,000 rules, through the broker's own authorize.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createDryRun } from '../src/broker/dry-run.js';
import { loadConfig } from '../src/config/load.js';
import { parseExample } from '../src/policy/rules/example.js';

const RULES = 1000;
const ROUNDS = 2000;
const SHAPES = [
  (n: number) => `Bash(tool${n} run *)`,
  (n: number) => `Bash(* --flag${n} *)`,
  (n: number) => `Read(./data/set${n}/**)`,
  (n: number) => `Edit(**/*.ext${n})`,
  (n: number) => `mcp__server${n}__get_*`,
];
const REQUESTS = [
  'mcp__github__get_issue',
  'Edit(src/a.ts)',
  'Bash(npm test -- --run)',
  'Bash(nohup git -C . push origin main)',
  'Bash(cat src/a.ts | grep -n TODO | head -5)',
  'Bash(make build)',
];

// The rules that match come last, so that each list is searched to its end.
const last = {
  allow: ['Bash(npm test *)', 'Edit(./src/**)', 'mcp__github__get_*'],
  ask: [],
  deny: ['Bash(git push *)'],
};
const lists: string[][] = [[], [], []];
for (let n = 0; n < RULES - Object.values(last).flat().length; n++) lists[n % 3]!.push(SHAPES[n % SHAPES.length]!(n));

const cwd = mkdtempSync(join(tmpdir(), 'acp-broker-bench-'));
try {
  mkdirSync(join(cwd, 'src'));
  writeFileSync(join(cwd, 'src/a.ts'), '// TODO\n');
  const policy = join(cwd, 'policy.json');
  const sections = Object.entries(last).map(([verdict, rules], index) => [verdict, [...lists[index]!, ...rules]]);
  writeFileSync(policy, JSON.stringify({ version: 1, ...Object.fromEntries(sections) }));
  const dryRun = await createDryRun(await loadConfig({ policy, allowReads: true }));
  const session = await dryRun.openSession(cwd);

  console.log(
    `${RULES} rules, ${ROUNDS} decisions each after as many to warm up; Node ${process.version}, ${cpus()[0]?.model}\n`,
  );
  console.log('| Request | Verdict | Median | 90th percentile |\n| --- | --- | --- | --- |');
  for (const request of REQUESTS) {
    const action = parseExample(request);
    const times: number[] = [];
    for (let round = 0; round < 2 * ROUNDS; round++) {
      const start = performance.now();
      await dryRun.rule(action, session);
      times.push(performance.now() - start);
    }
    const sorted = times.slice(ROUNDS).sort((a, b) => a - b);
    const at = (share: number) => `${Math.round(1000 * sorted[Math.floor(share * ROUNDS)]!)} µs`;
    console.log(
      `| \`${request.replaceAll('|', '\\|')}\` | ${(await dryRun.rule(action, session)).verdict} | ${at(0.5)} | ${at(0.9)} |`,
    );
  }
} finally {
  rmSync(cwd, { recursive: true });
}

// Times the decision on a search of a large repository, in turns with the search itself.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { compilePolicy, evaluate } from '../dist/policy/engine.js';
import { readDisk } from '../dist/workspace/disk.js';
import { median, millisecondsOf } from './measure.js';

const ROUNDS = 5;
const FILES_PER_FOLDER = 20;
const ENDINGS = ['ts', 'go', 'json', 'md', 'png'];
const TEXT = 'const value = compute(input);\n'.repeat(30);
const IGNORED = ['node_modules/', '/dist', '*.log', '.env', 'coverage', '*.tmp', 'npm-debug.log*', '!keep.log'];

const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'acp-broker-bench-')));
const git = (args: string[], input = ''): string => execFileSync('git', args, { cwd, input, encoding: 'utf8' }).trim();

/** Grows the repository from one number of files to another. They all hold the same text, so git hashes it once. */
function grow(from: number, to: number): void {
  const blob = git(['hash-object', '-w', '--stdin'], TEXT);
  const index: string[] = [];
  for (let file = from; file < to; file++) {
    const folder = `packages/p${Math.floor(file / 1000)}/src/d${Math.floor(file / FILES_PER_FOLDER)}`;
    if (file % FILES_PER_FOLDER === 0) mkdirSync(join(cwd, folder), { recursive: true });
    const path = `${folder}/module-${file}.${ENDINGS[file % ENDINGS.length]}`;
    writeFileSync(join(cwd, path), TEXT);
    index.push(`100644 ${blob}\t${path}\n`);
  }
  git(['update-index', '--index-info'], index.join(''));
}

async function compare(files: number, command: string, denied: readonly string[] = []): Promise<void> {
  const rules = denied.map((text) => ({ text, verdict: 'deny' as const, file: join(cwd, 'policy.yaml'), line: 1 }));
  const policy = compilePolicy({ rules, settings: { allowReads: true, approveAll: false, ownFiles: [] } });
  const scope = { cwd, additionalDirectories: [], injected: new Set<string>(), readGrants: [] };
  const action = { kind: 'shell', command, cwd, nameSource: 'name', origin: { kind: 'main' } } as const;
  const [program, ...args] = command.split(' ');
  const decisions: number[] = [];
  const runs: number[] = [];
  let verdict = '';
  for (let round = 0; round < ROUNDS; round++) {
    decisions.push(
      await millisecondsOf(async () => (verdict = evaluate(action, scope, policy, readDisk()).decision.verdict)),
    );
    runs.push(await millisecondsOf(async () => spawnSync(program!, args, { cwd, stdio: 'ignore' })));
  }
  const [decision, run] = [median(decisions), median(runs)];
  const cells = [`\`${command}\``, files.toLocaleString('en'), denied.length, verdict];
  console.log(
    `| ${cells.join(' | ')} | ${decision.toFixed(0)} ms | ${run.toFixed(0)} ms | ${(decision / run).toFixed(2)}× |`,
  );
}

try {
  git(['init', '-q']);
  writeFileSync(join(cwd, '.gitignore'), IGNORED.join('\n'));
  console.log(`Medians of ${ROUNDS} rounds, with the files in the page cache\n`);
  console.log('| Command | Files | Path rules | Verdict | Decision | Running it | Ratio |');
  console.log('| --- | --- | --- | --- | --- | --- | --- |');
  const denied = ['Read(./private/**)', 'Read(**/*.sqlite)'];
  grow(0, 40_000);
  await compare(40_000, 'rg x');
  await compare(40_000, 'rg x', denied);
  grow(40_000, 200_000);
  await compare(200_000, 'git grep x');
  await compare(200_000, 'git grep x', denied);
} finally {
  rmSync(cwd, { recursive: true });
}

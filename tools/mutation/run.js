// Mutation testing of the code that decides: node tools/mutation/run.js [FILE | FOLDER | FILE:FROM-TO]...
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const DECIDING = ['review', 'pending', 'parked-calls', 'kept', 'choose-option'].map(
  (name) => `src/authorize/${name}.ts`,
);
const SOURCES = ['src/policy', 'src/acp/dialects', ...DECIDING];
const LOWEST_SCORE = 90;

const here = import.meta.dirname;
if (!existsSync(join(here, 'node_modules'))) execFileSync('npm', ['ci'], { cwd: here, stdio: 'inherit' });
const { Stryker } = await import('@stryker-mutator/core');

process.chdir(join(here, '../..'));
// A mutant that hangs is killed before its tests have cleaned up.
const scratch = (process.env.TMPDIR = mkdtempSync(join(tmpdir(), 'acpb-mutation-')));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

const chosen = process.argv.length > 2 ? process.argv.slice(2) : SOURCES;
const results = await new Stryker({
  mutate: chosen.map((path) => (path.includes('.ts') ? path : join(path, '**/*.ts'))),
  plugins: [join(here, 'runner.js')],
  testRunner: 'in-process',
  coverageAnalysis: 'perTest',
  concurrency: Number(process.env.MUTATION_WORKERS ?? 1),
  ignorePatterns: ['/*', '!/src', '!/test', '/test/agents', '!/package.json'],
  symlinkNodeModules: false,
  // TypeScript 7 has no API for Stryker to read a tsconfig with, and the runner checks no types.
  tsconfigFile: 'none',
  disableTypeChecks: false,
  timeoutMS: 10_000,
  reporters: ['clear-text', 'progress-append-only', 'html', 'json'],
  clearTextReporter: { reportTests: false, logTests: false },
  thresholds: { break: LOWEST_SCORE },
}).runMutationTest();

if (results.length === 0) throw new Error(`There is nothing to mutate in ${chosen.join(', ')}`);

// Runs the benchmarks that are named, or all of them, one after the other.
import { spawnSync } from 'node:child_process';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';

const ALL = ['relay', 'scaling', 'stall', 'policy', 'search', 'hook', 'confine', 'checkpoints', 'gate', 'inbox', 'bus'];
const names = process.argv.length > 2 ? process.argv.slice(2) : ALL;
console.log(`Node ${process.version}, ${process.platform}, ${availableParallelism()} × ${cpus()[0]?.model}`);
for (const name of names) {
  console.log(`\n## ${name}\n`);
  const { status } = spawnSync(process.execPath, ['--import', 'tsx', join(import.meta.dirname, `${name}.ts`)], {
    stdio: 'inherit',
  });
  if (status !== 0) process.exitCode = 1;
}

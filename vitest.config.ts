import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

// A worker serves one file after another, and so loads and compiles the broker once.
const shared = { testTimeout: 30_000, hookTimeout: 30_000, isolate: false, setupFiles: ['test/support/own-state.ts'] };

/** A mocked module would stay mocked for the next file, so these get a process of their own. */
const MOCKING = ['test/gate/own-server.test.ts', 'test/sandbox/proxy.test.ts'];

/** Vitest starts with the largest files. These are small and slow, and would run alone at the end. */
const SLOW = /\/(conformance|prover\/tables|package|inbox-endings|process\/life|gate\/failing-servers)\.test\.ts$/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => (SLOW.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).toSorted((first, second) => rank(first) - rank(second));
  }
}

export default defineConfig({
  test: {
    // The tests spend much of their time waiting for other processes. Vitest's default is one worker on two cores.
    maxWorkers: availableParallelism() + 2,
    sequence: { sequencer: SlowFirst },
    projects: [
      {
        test: {
          ...shared,
          name: 'default',
          include: ['test/**/*.test.ts'],
          exclude: ['test/system/**', 'test/agents/live/**', '**/node_modules/**', ...MOCKING],
        },
      },
      { test: { ...shared, name: 'default, with mocks', include: MOCKING, isolate: true } },
      {
        test: {
          ...shared,
          name: 'system',
          include: ['test/system/**/*.test.ts'],
          testTimeout: 120_000,
          // Node 22 and later then compile the broker once, and not at each of its hundreds of starts.
          env: { NODE_COMPILE_CACHE: join(import.meta.dirname, 'node_modules/.cache/node') },
        },
      },
      {
        test: {
          ...shared,
          name: 'agents',
          include: ['test/agents/live/**/*.test.ts'],
          testTimeout: 240_000,
          isolate: true,
          fileParallelism: false,
        },
      },
    ],
  },
});

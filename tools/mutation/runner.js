// A Stryker test runner that keeps the tests loaded. Stryker's own starts vitest's workers anew for each of
// thousands of mutants, which takes hours.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { compileFunction } from 'node:vm';
import { declareClassPlugin, PluginKind } from '@stryker-mutator/api/plugin';
import {
  determineHitLimitReached,
  DryRunStatus,
  TestStatus,
  toMutantRunResult,
} from '@stryker-mutator/api/test-runner';
import { build } from 'esbuild';
import { Suite } from './suite.js';

const TEST_FOLDERS = ['test/policy', 'test/authorize', 'test/dialects'];

/** Where the instrumented code learns which mutant is active, and counts what it covers. */
const stryker = (globalThis.__stryker__ ??= {});

class InProcessRunner {
  #load;
  #suite;
  #durations = new Map();

  capabilities() {
    return { reloadEnvironment: true };
  }

  async init() {
    this.#load = await bundle();
  }

  async dryRun() {
    const suite = this.#load();
    const tests = [];
    for (const test of suite.tests) {
      stryker.currentTestId = test.id;
      tests.push(await this.#run(suite, test));
    }
    stryker.currentTestId = undefined;
    await suite.close();
    return { status: DryRunStatus.Complete, tests, mutantCoverage: stryker.mutantCoverage };
  }

  async mutantRun({ activeMutant, mutantActivation, testFilter, hitLimit }) {
    stryker.activeMutant = undefined;
    this.#suite ??= this.#load();
    Object.assign(stryker, { activeMutant: activeMutant.id, hitLimit, hitCount: 0 });
    const tests = await this.#untilFailure(mutantActivation === 'static', testFilter);
    return toMutantRunResult(
      determineHitLimitReached(stryker.hitCount, hitLimit) ?? { status: DryRunStatus.Complete, tests },
    );
  }

  /** A mutant in code that runs at import needs a copy of its own. */
  async #untilFailure(needsCopy, ids) {
    let suite;
    try {
      suite = needsCopy ? this.#load() : this.#suite;
    } catch (error) {
      return [{ id: '0', name: 'import', timeSpentMs: 0, status: TestStatus.Failed, failureMessage: String(error) }];
    }
    const quickFirst = (ids?.map((id) => suite.tests[id]).filter(Boolean) ?? suite.tests).toSorted(
      (a, b) => (this.#durations.get(a.id) ?? 0) - (this.#durations.get(b.id) ?? 0),
    );
    const results = [];
    for (const test of quickFirst) {
      results.push(await this.#run(suite, test));
      if (results.at(-1).status === TestStatus.Failed) break;
    }
    if (needsCopy) await suite.close();
    return results;
  }

  async #run(suite, test) {
    const name = [...test.scopes.map((scope) => scope.name), test.name].join(' > ');
    const start = performance.now();
    const outcome = await suite.run(test).then(
      () => ({ status: TestStatus.Success }),
      (error) => ({ status: TestStatus.Failed, failureMessage: String(error).slice(0, 500) }),
    );
    const timeSpentMs = performance.now() - start;
    this.#durations.set(test.id, outcome.status === TestStatus.Failed ? 0 : timeSpentMs);
    return { id: test.id, name, timeSpentMs, ...outcome };
  }

  async dispose() {
    await this.#suite?.close();
  }
}

/** Gives a function that makes a fresh copy of the tests and of the source that they import. */
async function bundle() {
  const files = TEST_FOLDERS.flatMap((folder) =>
    readdirSync(folder, { recursive: true })
      .filter((name) => name.endsWith('.test.ts'))
      .map((name) => join(folder, name)),
  );
  const contents = files.map((file) => `group('${file}', () => require('./${file}'));`).join('\n');
  const { outputFiles, metafile } = await build({
    stdin: { contents, resolveDir: process.cwd() },
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'cjs',
    write: false,
    metafile: true,
    logLevel: 'error',
  });
  const packages = new Map();
  for (const { path } of Object.values(metafile.outputs)[0].imports) packages.set(path, await import(path));
  const evaluate = compileFunction(outputFiles[0].text, ['require', 'group']);
  return () => {
    const suite = new Suite();
    evaluate(
      (path) => (path === 'vitest' ? suite.api : packages.get(path)),
      (name, body) => suite.group(name, body),
    );
    return suite;
  };
}

export const strykerPlugins = [declareClassPlugin(PluginKind.TestRunner, 'in-process', InProcessRunner)];

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { compilePolicy, evaluate } from '../../../src/policy/engine.js';
import { readDisk } from '../../../src/workspace/disk.js';
import { worktreeGrants } from '../../../src/workspace/worktree.js';
import { plant } from '../../policy/support.js';
import { tempDir } from '../../support/temp.js';

/** A scratch tree with a home of its own, which the prover's git queries see too. The session is in `work`. */
export function scratch(files: Record<string, string>, allowed: readonly string[] = []) {
  const rules = allowed.map((text) => ({ text, verdict: 'allow' as const, file: '/policy.yaml', line: 1 }));
  const policy = compilePolicy({ rules, settings: { allowReads: true, approveAll: false, ownFiles: [] } });
  const base = tempDir();
  plant(base, {
    'home/.gitconfig': '[user]\nname = a\nemail = a@example.test\n[init]\ndefaultBranch = main\n',
    ...files,
  });
  const env = {
    PATH: process.env.PATH!,
    HOME: join(base, 'home'),
    XDG_CONFIG_HOME: join(base, 'home/.config'),
    GIT_CONFIG_NOSYSTEM: '1',
  };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const work = join(base, 'work');

  /** Remembers what the disk and git have answered, which saves most of the time of many decisions. */
  const proverOfUnchangedTree = (cwd = work) => {
    const facts = readDisk(env.HOME, Date.now() + 3_600_000);
    const scope = { cwd, additionalDirectories: [], injected: new Set<string>(), readGrants: worktreeGrants(cwd) };
    return (command: string) =>
      evaluate({ kind: 'shell', command, cwd, nameSource: 'name', origin: { kind: 'main' } }, scope, policy, facts)
        .decision.verdict;
  };
  return {
    base,
    work,
    env,
    /** For setting the tree up. */
    sh: (script: string) =>
      execFileSync('bash', ['--norc', '-ec', script], { cwd: work, env, encoding: 'utf8', stdio: 'pipe' }),
    prove: (command: string, cwd = work) => proverOfUnchangedTree(cwd)(command),
    proverOfUnchangedTree,
  };
}

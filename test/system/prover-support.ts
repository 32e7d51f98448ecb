import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { compilePolicy, evaluate } from '../../src/policy/engine.js';
import { readDisk } from '../../src/workspace/disk.js';
import { worktreeGrants } from '../../src/workspace/worktree.js';
import { plant } from '../policy/support.js';
import { tempDir } from '../support/temp.js';

/** A scratch tree with a home of its own, which the prover's git queries see too. The session is in `work`. */
export async function scratch(files: Record<string, string>) {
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
  const policy = compilePolicy({ rules: [], settings: { allowReads: true, approveAll: false, ownFiles: [] } });
  return {
    base,
    work,
    env,
    /** For setting the tree up. */
    sh: (script: string) => execFileSync('bash', ['-ec', script], { cwd: work, env, encoding: 'utf8', stdio: 'pipe' }),
    prove: (command: string, cwd = work) =>
      evaluate(
        { kind: 'shell', command, cwd, nameSource: 'name', origin: { kind: 'main' } },
        { cwd, additionalDirectories: [], injected: new Set(), readGrants: worktreeGrants(cwd) },
        policy,
        readDisk(),
      ).decision.verdict,
  };
}

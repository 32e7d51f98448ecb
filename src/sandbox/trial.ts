// For `doctor`: one command in a project, in the sandbox that a session there would get.
import { Writable } from 'node:stream';
import type { Config } from '../config/config.js';
import type { Policy } from '../policy/policy.js';
import { Sandbox } from './sandbox.js';
import { partsFrom } from './sandboxes.js';
import { settingsOf } from './settings.js';

const TRIAL_MS = 30_000;
/** It changes nothing. */
const COMMAND = 'ls > /dev/null && test -w . && echo ready';

/** Gives the files and folders that the command could not have read. Throws the cause if it did not run. */
export async function trySandbox(cwd: string, config: Config, policy: Policy): Promise<readonly string[]> {
  const sandbox = new Sandbox({
    scope: { cwd, additionalDirectories: [], readGrants: [] },
    settings: settingsOf(config),
    judge: undefined,
    // A protected file that appears meanwhile is the person's own work, and stays.
    person: {
      allows: async () => true,
      allowsByDefault: async () => false,
      opens: async () => 'deny',
      sends: async () => 'deny',
      tell: () => {},
    },
    foreignRoots: () => [],
    ...partsFrom(() => policy),
    hasCaches: false,
  });
  let output = '';
  const stdout = new Writable({
    write(chunk: Buffer, _encoding, done): void {
      output += chunk;
      done();
    },
  });
  const signal = AbortSignal.timeout(TRIAL_MS);
  try {
    const { code, masked } = await sandbox.run(
      { text: COMMAND, cwd, stdin: 'ignore', stdout, keepsJobs: false, signal },
      {
        writes: true,
        restrictions: policy.rules.filter(({ verdict }) => verdict !== 'allow'),
        env: process.env,
        ownTemp: true,
      },
    );
    if (code === 0 && output.includes('ready')) return masked;
    if (signal.aborted) throw new Error(`a command did not end within ${TRIAL_MS / 1000} seconds`);
    throw new Error(
      output.trim() || 'commands cannot write to this folder. Check its permissions, and your Edit rules',
    );
  } finally {
    await sandbox.close();
  }
}

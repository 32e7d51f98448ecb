import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../common/errors.js';
import { removeAtExit } from './planner/planner.js';
import { runToEnd } from './run-shell/run.js';
import { removeFolder } from './run/session-folder.js';
import { Sandbox } from './sandbox.js';
import { settingsOf } from './settings.js';

const LINUX_ADVICE =
  'Install bubblewrap, bash and util-linux (apt install bubblewrap, or dnf install bubblewrap util-linux), and allow unprivileged user namespaces: see docs/sandbox.md';

/**
 * Why this machine has no sandbox, and the remedy, as the rest of a sentence that starts with an option's name.
 * It runs one command in the real sandbox to find out.
 */
export async function whyNoSandbox(): Promise<string | undefined> {
  if (process.platform !== 'linux' && process.platform !== 'darwin') {
    return 'works on Linux and macOS only. On Windows, install WSL 2 and run the broker there';
  }
  const fault = await tryCommand();
  if (fault === undefined) return undefined;
  return `cannot start its sandbox: ${fault}${process.platform === 'linux' ? `. ${LINUX_ADVICE}` : ''}`;
}

async function tryCommand(): Promise<string | undefined> {
  const workspace = await mkdtemp(join(tmpdir(), 'acp-broker-check-'));
  removeAtExit(workspace);
  const sandbox = new Sandbox({
    scope: { cwd: workspace, additionalDirectories: [], readGrants: [] },
    settings: settingsOf({}),
    judgeHost: async () => false,
    foreignRoots: () => [],
    ownFiles: () => ({ guarded: [], sealed: [] }),
    hasCaches: false,
  });
  try {
    const call = { command: 'echo ready', cwd: workspace, timeoutSeconds: 30 };
    const terms = { writes: false, restrictions: [] };
    const { output, ending } = await runToEnd(sandbox, call, terms, new AbortController().signal);
    return ending === 0 && output.includes('ready')
      ? undefined
      : output.trim() || `a test command ended with ${ending}`;
  } catch (error) {
    return messageOf(error);
  } finally {
    await sandbox.close();
    await removeFolder(workspace);
  }
}

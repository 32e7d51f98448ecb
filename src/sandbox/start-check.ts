import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../common/errors.js';
import { removeAtExit } from './planner/planner.js';
import { runToEnd } from './run-shell/run.js';
import { removeFolder } from './run/session-folder.js';
import { Sandbox } from './sandbox.js';
import { settingsOf } from './settings.js';

const LIBRARY = '@anthropic-ai/sandbox-runtime';
const LINUX_ADVICE =
  'Install bubblewrap, bash and util-linux (apt install bubblewrap, or dnf install bubblewrap util-linux), and allow unprivileged user namespaces: see docs/sandbox.md';

/**
 * Why this machine has no sandbox, and the remedy, as the rest of a sentence that starts with an option's name.
 * It runs one command in the real sandbox to find out.
 */
export async function whyNoSandbox(): Promise<string | undefined> {
  const obstacle = findObstacle();
  const fault = obstacle === undefined ? await tryCommand() : undefined;
  if (fault === undefined) return obstacle;
  return `cannot start its sandbox: ${fault}${process.platform === 'linux' ? `. ${LINUX_ADVICE}` : ''}`;
}

function findObstacle(): string | undefined {
  if (process.platform !== 'linux' && process.platform !== 'darwin') {
    return 'works on Linux and macOS only. On Windows, install WSL 2 and run the broker there';
  }
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major < 22 || (major === 22 && minor < 12)) {
    return `needs Node 22.12 or newer, and this is ${process.versions.node}. Install a newer Node, then install acp-broker again with it`;
  }
  try {
    import.meta.resolve(LIBRARY);
    return undefined;
  } catch {
    return `needs the optional package ${LIBRARY}. Install acp-broker again with this Node, and without --omit=optional`;
  }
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

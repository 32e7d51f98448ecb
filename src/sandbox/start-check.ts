import { homedir } from 'node:os';
import { messageOf, UsageError } from '../common/errors.js';
import { runSandboxed, withScratch } from './run-command.js';

const LIBRARY = '@anthropic-ai/sandbox-runtime';
const LINUX_ADVICE =
  'Install bubblewrap, bash and which (apt install bubblewrap, or dnf install bubblewrap which), and allow unprivileged user namespaces: see docs/sandbox.md';

/** Runs one command in the real sandbox, so that a machine where it cannot work is refused at start. */
export async function checkSandbox(): Promise<void> {
  const obstacle = findObstacle() ?? (await tryCommand());
  if (obstacle !== undefined) throw new UsageError(`--sandbox-shell ${obstacle}`);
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
  const fault = await withScratch(async (workspace) => {
    const { output, ending } = await runSandboxed(
      { command: 'echo ready', cwd: workspace, timeoutSeconds: 30 },
      {
        workspace,
        folders: [workspace],
        writes: true,
        grants: [],
        spellings: [],
        worktree: undefined,
        foreign: [],
        guarded: [],
        sealed: [],
        env: process.env,
        home: homedir(),
      },
      new AbortController().signal,
    );
    return ending === 0 && output.includes('ready')
      ? undefined
      : output.trim() || `a test command ended with ${ending}`;
  }).catch(messageOf);
  if (fault === undefined) return undefined;
  return `cannot start its sandbox: ${fault}${process.platform === 'linux' ? `. ${LINUX_ADVICE}` : ''}`;
}

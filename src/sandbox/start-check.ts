import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf, messageOf } from '../common/errors.js';
import { namespaceRemedy } from './namespace-remedy.js';
import { endUnusedHelpers, removeAtExit } from './planner/planner.js';
import { runToEnd } from './run-shell/run.js';
import { removeFolder } from './run/session-folder.js';
import { Sandbox } from './sandbox.js';
import { settingsOf } from './settings.js';

const INSTALL =
  'Install bubblewrap, bash and util-linux (apt install bubblewrap, or dnf install bubblewrap util-linux)';
const ROOM_BYTES = 128 * 1024;
const TEMP_FAULTS: Readonly<Record<string, string>> = {
  ENOSPC: 'is full',
  EDQUOT: 'is full',
  EROFS: 'is read-only',
  EACCES: 'may not be written',
  ENOENT: 'does not exist',
};

/**
 * Why this machine has no sandbox, and the remedy, as the rest of a sentence that starts with an option's name.
 * It runs one command in the real sandbox to find out.
 */
export async function whyNoSandbox(): Promise<string | undefined> {
  if (process.platform !== 'linux' && process.platform !== 'darwin') {
    return 'works on Linux and macOS only. On Windows, install WSL 2 and run the broker there';
  }
  const fault = (await whyNoTemp()) ?? (await tryCommand().catch(messageOf));
  return fault === undefined ? undefined : `cannot start its sandbox: ${fault}${remedyFor(fault)}`;
}

function remedyFor(fault: string): string {
  if (fault.startsWith('the temporary folder') || process.platform !== 'linux') return '';
  if (fault.endsWith('not installed')) return `. ${INSTALL}`;
  // The kernel also answers "no space left" when no more namespaces are allowed.
  if (/namespace|uid.map|RTM_NEWADDR|bwrap:.*(not permitted|permission denied)/i.test(fault))
    return `. ${namespaceRemedy()}`;
  return /ENOSPC|EDQUOT|no space left/i.test(fault)
    ? `. Make room in ${tmpdir()}, or set TMPDIR to another folder`
    : '';
}

/** Every command needs pipes and a few small files there. */
async function whyNoTemp(): Promise<string | undefined> {
  let folder: string | undefined;
  try {
    folder = await mkdtemp(join(tmpdir(), 'acp-broker-check-'));
    await writeFile(join(folder, 'room'), Buffer.alloc(ROOM_BYTES));
    return undefined;
  } catch (error) {
    const state = TEMP_FAULTS[codeOf(error) ?? ''] ?? `cannot be used (${messageOf(error)})`;
    const remedy = state === 'is full' ? 'Make room there, or set' : 'Set';
    return `the temporary folder ${tmpdir()} ${state}. ${remedy} TMPDIR to a folder that you can write`;
  } finally {
    if (folder !== undefined) await removeFolder(folder);
  }
}

async function tryCommand(): Promise<string | undefined> {
  const workspace = await mkdtemp(join(tmpdir(), 'acp-broker-check-'));
  removeAtExit(workspace);
  const sandbox = new Sandbox({
    scope: { cwd: workspace, additionalDirectories: [], readGrants: [] },
    settings: settingsOf({}),
    judge: undefined,
    person: {
      allows: async () => false,
      allowsByDefault: async () => false,
      opens: async () => 'deny',
      sends: async () => 'deny',
      tell: () => {},
    },
    foreignRoots: () => [],
    allowances: () => [],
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
    endUnusedHelpers();
  }
}

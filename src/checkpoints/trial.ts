// For `doctor`: one checkpoint of a project, which is given up again.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { within } from '../common/within.js';
import { checkpointStoreFolder } from '../config/checkpoints.js';
import type { Config } from '../config/config.js';
import { limitsOf } from './limits.js';
import { whyUnkept } from './sentences.js';
import { WorkspaceThread } from './session/thread.js';

const TRIAL_MS = 30_000;
const CALL = { session: 'doctor', turn: '', call: 'acp-broker doctor', paths: [], mentions: [] };
const REACH = { isComplete: false, isEdit: false, isConfined: false, mayGoOn: false };

/**
 * Gives a sentence for each thing that the checkpoint could not keep, and throws the cause if there was none. Unless
 * checkpoints are `inUse`, the copy goes to a store of its own, which is removed.
 */
export async function tryCheckpoint(cwd: string, config: Config, inUse: boolean): Promise<string[]> {
  const usual = checkpointStoreFolder();
  mkdirSync(dirname(usual), { recursive: true, mode: 0o700 });
  const own = inUse ? undefined : mkdtempSync(`${usual}-trial-`);
  const store = own === undefined ? usual : `${own}/store`;
  const thread = new WorkspaceThread({ store, cwd, folders: [], limits: limitsOf(config) });
  try {
    const beginning = thread.run('begin', { ...CALL, ...REACH });
    if (!(await within(TRIAL_MS, beginning))) throw new Error(`it was not ready within ${TRIAL_MS / 1000} seconds`);
    const { id, unkept } = await beginning;
    await thread.run('discard', id);
    return unkept.map((each) => whyUnkept([each], cwd));
  } finally {
    await thread.stop();
    if (own !== undefined) rmSync(own, { recursive: true, force: true });
  }
}

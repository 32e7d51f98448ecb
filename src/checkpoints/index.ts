// What the command line may use of the checkpoints.
import { checkpointStoreFolder } from '../config/checkpoints.js';
import { Store } from './store/store.js';

export { forgetCheckpoints, listCheckpoints, runUndo, showCheckpoint } from './commands.js';
export { shownPath, summaryOf } from './sentences.js';
export { tryCheckpoint } from './trial.js';
export type { Checkpoint } from './store/checkpoint.js';

export function openStore(): Store {
  return new Store(checkpointStoreFolder());
}

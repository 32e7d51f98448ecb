// Whether a broker takes checkpoints, and where it keeps them.
import { join } from 'node:path';
import { stateFolder } from '../common/user-folders.js';
import type { Policy } from '../policy/policy.js';
import type { BrokerOptions } from './config.js';

type Options = Pick<BrokerOptions, 'approveAll' | 'confine' | 'checkpoints'>;

const CHANGES_FILES = /^\s*(?:Bash|Edit|Write|MultiEdit|NotebookEdit)\b/;

export function checkpointStoreFolder(): string {
  return join(stateFolder(), 'checkpoints');
}

/** Whether checkpoints are on, and the broker may by itself approve a command or an edit. */
export function approvesChanges(
  { approveAll, confine, checkpoints }: Options,
  { rules }: Pick<Policy, 'rules'>,
): boolean {
  if (checkpoints === false) return false;
  return (
    Boolean(approveAll || confine) || rules.some(({ verdict, text }) => verdict === 'allow' && CHANGES_FILES.test(text))
  );
}

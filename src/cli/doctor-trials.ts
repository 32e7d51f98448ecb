// What `doctor` runs for real in the current project.
import { shownPath, tryCheckpoint } from '../checkpoints/index.js';
import { codeOf, messageOf } from '../common/errors.js';
import { holdsHome } from '../common/holds-home.js';
import { approvesChanges, checkpointStoreFolder } from '../config/checkpoints.js';
import type { Config } from '../config/config.js';
import { isInside } from '../policy/paths.js';
import type { Policy } from '../policy/policy.js';
import { trySandbox, whyNoSandbox } from '../sandbox/index.js';

const MAX_LISTED = 20;
const UNUSED = ' These options do not use it.';
const STORE_FAULTS = ['ENOSPC', 'EDQUOT', 'EACCES', 'EROFS', 'ENOTDIR', 'EEXIST'];

export interface Trial {
  readonly lines: readonly string[];
  /** Something that the options rely on does not work. */
  readonly hasFailed?: boolean;
}

/** `isConfined` says whether this agent's own commands would run in the sandbox. */
export async function tryProject(cwd: string, config: Config, policy: Policy, isConfined: boolean): Promise<Trial[]> {
  if (holdsHome(cwd))
    return [
      {
        lines: [
          'The sandbox and checkpoints were not tried, since this folder holds your home. Run doctor in a project.',
        ],
      },
    ];
  return [await sandboxTrial(cwd, config, policy, isConfined), await checkpointTrial(cwd, config, policy)];
}

async function sandboxTrial(cwd: string, config: Config, policy: Policy, isConfined: boolean): Promise<Trial> {
  const inUse = Boolean(config.confine || config.sandboxShell);
  const unused = inUse ? '' : UNUSED;
  try {
    const masked = await trySandbox(cwd, config, policy);
    const hidden = masked.filter((path) => isInside(path, cwd)).map((path) => shownPath(path, cwd));
    const here =
      hidden.length === 0
        ? 'No file of this project is hidden from confined commands'
        : `Hidden from confined commands: ${listed(hidden.toSorted(), ', ')}`;
    const elsewhere = 'Your home is hidden, less its toolchains and what sandbox.read names.';
    const limit = inUse && !isConfined ? " But this agent's own commands would not run in it." : unused;
    return { lines: [`The sandbox works: a command ran confined in ${cwd}.${limit}`, `${here}. ${elsewhere}`] };
  } catch (error) {
    // That check knows the remedies for a machine that has no sandbox at all.
    const cause = (await whyNoSandbox()) ?? `cannot run a command in ${cwd}: ${messageOf(error)}`;
    return { lines: [`The sandbox does not work: the broker ${cause}.${unused}`], hasFailed: inUse };
  }
}

async function checkpointTrial(cwd: string, config: Config, policy: Policy): Promise<Trial> {
  if (config.checkpoints === false) return { lines: ['Checkpoints are switched off, so nothing can be undone.'] };
  const inUse = approvesChanges(config, policy);
  const unused = inUse ? '' : ' These options take none.';
  try {
    const unkept = await tryCheckpoint(cwd, config, inUse);
    const gaps = unkept.length === 0 ? [] : [`But there is ${listed(unkept, '; ')}.`];
    return { lines: [[`Checkpoints work: one was taken of ${cwd}.${unused}`, ...gaps].join(' ')] };
  } catch (error) {
    const remedy = STORE_FAULTS.includes(codeOf(error) ?? '')
      ? ` Make ${checkpointStoreFolder()} writable and give it room, or set XDG_STATE_HOME to another folder.`
      : '';
    return { lines: [`Checkpoints do not work: ${messageOf(error)}.${remedy}${unused}`], hasFailed: inUse };
  }
}

function listed(items: readonly string[], separator: string): string {
  const more = items.length > MAX_LISTED ? ` and ${items.length - MAX_LISTED} more` : '';
  return items.slice(0, MAX_LISTED).join(separator) + more;
}

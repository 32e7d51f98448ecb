import type { Signer } from '../git/settings.js';
import type { Job } from '../layout/job.js';
import type { Mount } from '../linux/mounts.js';
import type { Secret } from '../../common/secret-values.js';
import type { Withheld } from '../secrets/needs.js';
import type { Guards } from '../watch/baseline.js';
import type { WatchEvent } from '../watch/watcher.js';

/** How to start a command in its sandbox. */
export interface Launch {
  /** The options for bubblewrap, or on macOS for `sandbox-exec`. */
  readonly args: readonly string[];
  readonly mounts: readonly Mount[];
  readonly env: Readonly<Record<string, string>>;
  readonly unixSockets: Job['unixSockets'];
  /** The sockets made outside that it may connect to. */
  readonly openSockets: readonly string[];
  /** The rest is from the layout, to explain a failure and to answer git. */
  readonly visible: readonly string[];
  readonly masked: readonly string[];
  readonly withheld: Withheld;
  readonly guards: Guards;
  readonly fixed: readonly string[];
  readonly signer: Signer | undefined;
}

/**
 * To the planner, or with `watch` for `plan` to the watcher. Each `plan` that succeeds is followed by a `release` with its id, once its processes have ended.
 * `sweep` looks for new protected files at once. `adopt` names a folder to remove if the broker dies.
 */
export type PlannerTask =
  | { readonly plan: Job }
  | { readonly watch: { readonly job: Job; readonly guards: Guards } }
  | { readonly release: number }
  | { readonly sweep: true }
  | { readonly adopt: string };
export type PlannerRequest = { readonly id: number } & PlannerTask;

export interface PlannerReply {
  readonly id: number;
  readonly launch?: Launch;
  readonly error?: string;
  /** Those that no earlier reply has held. */
  readonly secrets?: readonly Secret[];
  /** With this it is no reply, but news for the command that was planned under `id`. */
  readonly event?: WatchEvent;
}

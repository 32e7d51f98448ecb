import type { Job, Link } from '../layout/job.js';
import type { Mount } from '../linux/mounts.js';

/** How to start a command in its sandbox. */
export interface Launch {
  /** The options for bubblewrap, or on macOS for `sandbox-exec`. */
  readonly args: readonly string[];
  readonly mounts: readonly Mount[];
  readonly env: Readonly<Record<string, string>>;
  readonly unixSockets: boolean;
  /** The rest is from the layout, to explain a failure and to tidy up. */
  readonly visible: readonly string[];
  readonly masked: readonly string[];
  readonly placeholders: readonly string[];
  readonly keptLinks: readonly Link[];
}

/**
 * To the planner. Each `plan` that succeeds is followed by a `release` with its id, once its processes have ended.
 * `adopt` names a folder to remove if the broker dies.
 */
export type PlannerTask = { readonly plan: Job } | { readonly release: number } | { readonly adopt: string };
export type PlannerRequest = { readonly id: number } & PlannerTask;

export interface PlannerReply {
  readonly id: number;
  readonly launch?: Launch;
  readonly error?: string;
}

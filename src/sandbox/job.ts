import type { ReadRoot } from '../policy/scope.js';
import type { LinkedWorktree } from '../workspace/worktree-records.js';

/** What one command is entitled to, as plain data. The paths of the session are real paths. */
export interface Job {
  readonly workspace: string;
  /** The workspace and the additional directories. */
  readonly folders: readonly string[];
  /** Whether the folders may be written. A proven read has no need to. */
  readonly writes: boolean;
  readonly grants: readonly ReadRoot[];
  /** The session's folders as the host spelled them, through links perhaps. */
  readonly spellings: readonly string[];
  readonly worktree: LinkedWorktree | undefined;
  /** The roots of other sessions. */
  readonly foreign: readonly string[];
  /** The broker's own files: never writable. */
  readonly guarded: readonly string[];
  /** The broker's own folders: neither readable nor writable. */
  readonly sealed: readonly string[];
  /** An empty folder for this command alone. */
  readonly scratch: string;
  /** The broker's environment, of which the command gets very little. */
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly home: string;
}

/** How to start a command in its sandbox. The command and its folder go in `COMMAND_VARIABLE` and `CWD_VARIABLE`. */
export interface Launch {
  readonly program: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** What the model should know about this sandbox. */
  readonly notes: readonly string[];
  /** What may explain a failure of git's. */
  readonly hints: readonly string[];
  /** Protected links, to be put back if the command changes them. */
  readonly keptLinks: readonly Link[];
}

export interface Link {
  readonly path: string;
  readonly target: string;
}

export const COMMAND_VARIABLE = 'ACP_BROKER_COMMAND';
export const CWD_VARIABLE = 'ACP_BROKER_CWD';

/** To the planner. Each `plan` that succeeds is followed by one `release`, once its command has ended. */
export type PlannerRequest = { readonly id: number } & ({ readonly plan: Job } | { readonly release: true });
export interface PlannerReply {
  readonly id: number;
  readonly launch?: Launch;
  readonly error?: string;
}

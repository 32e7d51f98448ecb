import type { Opening } from '../../policy/decision.js';
import type { Rule } from '../../policy/rules/rule.js';
import type { ReadRoot } from '../../policy/scope.js';
import type { LinkedWorktree } from '../../workspace/worktree-records.js';
import type { JobNetwork } from '../network/job-network.js';

export type Environment = Readonly<Record<string, string | undefined>>;

/** A deny or ask rule. Only those for `Read` and `Edit` shape the sandbox. */
export type Restriction = Pick<Rule, 'text' | 'verdict' | 'file' | 'line'>;

/** What one command is entitled to, as plain data. The paths of the session are real paths. */
export interface Job extends JobNetwork {
  readonly command: string;
  readonly workspace: string;
  /** The workspace, the additional directories and the folders of `sandbox.write`. */
  readonly folders: readonly string[];
  /** Whether the folders may be written. A proven read has no need to, and a command in plan mode may not. */
  readonly writes: boolean;
  readonly grants: readonly ReadRoot[];
  /** Those of the grants that are opened to this command alone. */
  readonly reads?: readonly Opening[] | undefined;
  /** The paths of `sandbox.read`. A credential that is named here is readable. */
  readonly extraReads: readonly string[];
  /** The session's folders as the host spelled them, through links perhaps. */
  readonly spellings: readonly string[];
  /** The one that holds the workspace, as it was when the session opened. */
  readonly worktree: LinkedWorktree | undefined;
  /** The linked worktrees among the folders, and the checkout that the workspace is a part of. */
  readonly checkouts: readonly Checkout[];
  /** Empty folders among the above, in which a person has let this command add a worktree. */
  readonly newWorktrees: readonly string[];
  readonly restrictions: readonly Restriction[];
  /** The allow rules that the user wrote. One that names a credential or a protected file opens it. */
  readonly allowances: readonly Restriction[];
  /** A person's answers about hidden files: the rules that open one to commands, and the files that stay hidden. */
  readonly opened: readonly string[];
  readonly refused: readonly string[];
  /** The paths that the command is seen to write or delete, and the credentials there that a person has opened to it. */
  readonly changes: readonly string[];
  readonly changeable: readonly string[];
  /** The folders that a rule's relative path starts at. */
  readonly anchors: readonly string[];
  /** The roots of other sessions. */
  readonly foreign: readonly string[];
  /** Never writable: the broker's own files, and what is too large for a checkpoint. */
  readonly guarded: readonly string[];
  /** The broker's own files and folders that are not readable either. */
  readonly sealed: readonly string[];
  /** Protected paths that a person has let this one run of git change. */
  readonly lifted: readonly string[];
  /** Where the sandboxes of all brokers keep what was set aside, and what they must know of each other. */
  readonly store: string;
  /** The command's `$TMPDIR`. On Linux it is also its `/tmp`. */
  readonly temp: string;
  /** A folder for what the broker hands to this command, which can only read it. */
  readonly supplies: string;
  readonly caches: readonly Cache[];
  /** The environment that the command would have had outside, of which it gets very little. */
  readonly env: Environment;
  /** The names of further variables that it gets. */
  readonly extraVariables: readonly string[];
  /** Where to find the programs that run outside. It holds no folder that a command can write. */
  readonly trustedPath: string;
  /** The real path of the home, which none of `folders` may hold. */
  readonly home: string;
}

/** In a primary checkout, `adminFolder` and `commonFolder` are both its `.git`. */
export type Checkout = Omit<LinkedWorktree, 'primary'>;

/** A folder that a command can write without changing the user's own folder of that name. */
export interface Cache {
  /** Where tools look for it. */
  readonly path: string;
  /** Where it really is. */
  readonly source: string;
  /** The user's own cache, whose contents show through. */
  readonly seed?: string | undefined;
  readonly isPnpmStore?: boolean;
}

export interface Link {
  readonly path: string;
  readonly target: string;
}

import type { Facts } from './facts.js';
import { Explorer } from './files/explorer.js';
import { isInside } from './paths.js';
import type { Step } from './shell/step.js';

/** A folder or file that may be read, less the folders under it that may not. All paths are absolute. */
export interface ReadRoot {
  readonly path: string;
  readonly except?: readonly string[];
}

/** What one session is entitled to. */
export interface Scope {
  readonly cwd: string;
  readonly additionalDirectories: readonly string[];
  /** The real paths of the worktrees and projects that a person or a `Folder` rule has added. One may not exist yet. */
  readonly addedFolders?: readonly string[];
  /** The servers whose tools are approved: injected by the broker, or by the host under `--trust`. */
  readonly injected: ReadonlySet<string>;
  /** What may be read beyond the session's own folders: an invoked skill, a worktree's primary checkout. */
  readonly readGrants: readonly ReadRoot[];
  /** The agent is known to bring back a shell that a command has left outside the session's folders. */
  readonly shellReturns?: boolean;
  /** Where earlier commands may have left a shell that keeps its folder. */
  readonly shellFolders?: readonly string[];
  /** The agent sees other files than the broker does, as it would in a container. */
  readonly isDiskForeign?: boolean;
  /** In replay, the branch that a recorded session was on, and git's refs are supposed. Empty in `check`. Neither asks a remote. */
  readonly recordedBranch?: string | undefined;
}

/** Where one action is judged. */
export interface Situation extends Pick<Scope, 'cwd' | 'readGrants'> {
  /** The real path of `cwd`. */
  readonly workspace: string;
  /** The real paths of the session's own folders. */
  readonly roots: readonly string[];
  readonly ownFiles: readonly string[];
  readonly facts: Facts;
  /** For describing the action. Each check that walks folders has a budget of its own. */
  readonly explorer: Explorer;
  /** For a command, all those of its line. */
  readonly steps?: readonly Step[];
}

export function situationOf(scope: Omit<Scope, 'injected'>, ownFiles: readonly string[], facts: Facts): Situation {
  const { cwd, additionalDirectories, addedFolders = [], readGrants } = scope;
  const roots = [cwd, ...additionalDirectories].flatMap((root) => facts.realPath(root) ?? []);
  // A link that has taken the place of an added folder leads to one that nobody has agreed to.
  roots.push(...addedFolders.filter((folder) => facts.realPath(folder) === folder));
  return {
    cwd,
    readGrants,
    workspace: facts.realPath(cwd) ?? cwd,
    roots,
    ownFiles,
    facts,
    explorer: new Explorer(facts),
  };
}

/** The session's own folder that holds a real path. */
export function rootOf(real: string, { roots }: Situation): string | undefined {
  return roots.find((root) => isInside(real, root));
}

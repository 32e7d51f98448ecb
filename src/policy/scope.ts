/** A folder or file that may be read, less the folders under it that may not. All paths are absolute. */
export interface ReadRoot {
  readonly path: string;
  readonly except?: readonly string[];
}

/** What one session is entitled to. */
export interface Scope {
  readonly cwd: string;
  readonly additionalDirectories: readonly string[];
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
}

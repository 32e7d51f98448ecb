/** What the policy approves or offers beside its rules. */
export interface PolicySettings {
  /** Approve what is proven to only read the session's folders. */
  readonly allowReads: boolean;
  /** Path rules also approve commands: `Edit` rules cover `mkdir`, `cp` or `rm`, and `Read` rules cover `cat`. */
  readonly fileCommands?: boolean | undefined;
  /** Approve reads and edits of temporary files and of Claude Code's plan files. */
  readonly scratchFiles?: boolean | undefined;
  /** A decision that asks also names the rules that a person could have remembered. */
  readonly remember?: boolean | undefined;
}

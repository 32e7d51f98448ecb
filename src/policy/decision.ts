import type { CommandStep } from './shell/step.js';

export type Verdict = 'allow' | 'ask' | 'deny';

/** What settled a decision. */
export type Cause = 'rule' | 'injected' | 'allow-reads' | 'approve-all' | 'question' | 'default';

export interface RuleReference {
  /** The rule as its author wrote it. */
  readonly text: string;
  readonly file: string;
  readonly line: number;
}

export interface Decision {
  readonly verdict: Verdict;
  readonly cause: Cause;
  /** Goes into logs, so it never quotes the request's arguments. */
  readonly reason: string;
  readonly rule?: RuleReference;
  /** For the model, if a search was restricted: how to search so that it passes. It quotes rules, and no arguments. */
  readonly advice?: string;
  /** The verdict for each command, redirect or file. It quotes arguments: show it to a person, never log it. */
  readonly parts?: readonly PartDecision[];
  /** The allow rules that together would approve the request, for a person to have remembered. Never log them. */
  readonly offer?: readonly string[];
}

/** A reason may start with the name of a program. One with no known subcommand is the model's text, and is not logged. */
export function reasonForLogs({ cause, reason }: { readonly cause: string; readonly reason: string }): string {
  return cause === 'default' ? reason.replace(/^\S+: /, '') : reason;
}

/** What a command is known to do, beyond ordinary work in the workspace. */
export type CommandClass =
  /** It throws away work that may exist nowhere else: `git reset --hard`, `rm -rf .`. */
  | 'discards'
  /** It rewrites git's history or drops a ref: `git commit --amend`, `git rebase`. */
  | 'rewrites'
  /** It needs the user's credentials, a daemon or root, so it cannot run in a sandbox: `git fetch`, `gh`, `docker`. */
  | 'outside'
  /** It changes something on a server: `git push`, `npm publish`, `make deploy`. */
  | 'publishes'
  /** It runs code that stands in the command or comes down a pipe: `python -c`, `go test -exec`. */
  | 'inline-code'
  /** It takes root's rights or prints credentials: `sudo`, `gh auth token`. */
  | 'privileged';

export interface PartDecision extends Omit<Decision, 'parts' | 'offer'> {
  readonly text: string;
  /** Absent if it is in none. */
  readonly classes?: readonly CommandClass[];
  /** The command's words, if its class is `outside`. */
  readonly step?: CommandStep;
  /** Set if a deny or ask rule may apply: `path` if only `Read` and `Edit` rules may, and otherwise `command`. */
  readonly doubt?: 'command' | 'path';
}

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
  /** The verdict for each command, redirect or file. It quotes arguments: show it to a person, never log it. */
  readonly parts?: readonly PartDecision[];
  /** The allow rules that together would approve the request, for a person to have remembered. Never log them. */
  readonly offer?: readonly string[];
}

/** What a command is known to do, beyond ordinary work in the workspace. */
export type CommandClass = 'discards' | 'outside' | 'publishes' | 'inline-code' | 'privileged';

export interface PartDecision extends Omit<Decision, 'parts' | 'offer'> {
  readonly text: string;
  /** Absent if it is in none. */
  readonly classes?: readonly CommandClass[];
  /** Set if a deny or ask rule may apply: `path` if only `Read` and `Edit` rules may, and otherwise `command`. */
  readonly doubt?: 'command' | 'path';
}

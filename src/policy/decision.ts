import type { CommandClass } from './effects.js';
import type { Code } from './reasons.js';
import type { CommandStep } from './shell/step.js';

export type Verdict = 'allow' | 'ask' | 'deny';

/** What settled a decision. */
export type Cause = 'rule' | 'wall' | 'injected' | 'allow-reads' | 'confined' | 'approve-all' | 'question' | 'default';

export interface RuleReference {
  /** The rule as its author wrote it. */
  readonly text: string;
  readonly file: string;
  readonly line: number;
}

interface Grounds {
  readonly verdict: Verdict;
  readonly cause: Cause;
  /** Goes into logs, so it never quotes the request's arguments. */
  readonly reason: string;
  readonly rule?: RuleReference;
  /** Why it asks, in a line that a person can decide on. It may quote arguments, between backticks: never log it. */
  readonly why?: string;
}

export interface Decision extends Grounds {
  /** For the model, if a search was restricted: how to search so that it passes. It quotes rules, and no arguments. */
  readonly advice?: string;
  /** What a person has to know in order to answer. It is added to the prompt's title. */
  readonly note?: string;
  /** The verdict for each command, redirect or file. It quotes arguments: show it to a person, never log it. */
  readonly parts?: readonly PartDecision[];
  /** The allow rules that together would approve the request, for a person to have remembered. Never log them. */
  readonly offer?: readonly string[];
  /** What a command or an edit would change, whatever approves it. If this is absent, it may be anything. */
  readonly changes?: Changes;
  /** The real paths of the worktrees and projects beyond the session's that it works in. Its approval opens them to it. */
  readonly folders?: readonly string[];
  /** What a confined command names in the home or another project. Its approval opens that to it, read-only. */
  readonly reads?: readonly Opening[];
  /** Where `git worktree add` makes a checkout. A person's approval makes that a folder of the session. */
  readonly newWorktrees?: readonly string[];
  /** Every part of the command is certain to run in the sandbox. */
  readonly isConfined?: true;
  /** For a search under the walls: the credentials that it would print, if they can be told. Never log them. */
  readonly credentials?: readonly string[];
}

export interface Opening {
  /** The real path of a folder or a file. */
  readonly path: string;
  /** The path by which the command gets there, through links perhaps. */
  readonly spelling: string;
  /** The folders whose rules hold there: its project, and each on the way that has a file of rules. */
  readonly rulesIn: readonly string[];
}

export interface Changes {
  /** The absolute paths that are written or deleted. A folder stands for all that it holds. */
  readonly paths: readonly string[];
  /** Nothing else changes. A proven read is complete, and has no paths. */
  readonly isComplete: boolean;
}

export interface PartDecision extends Grounds {
  readonly text: string;
  /** The reason, for a program to branch on. */
  readonly code: Code;
  /** Absent if it is in none. */
  readonly classes?: readonly CommandClass[];
  /** The command's words, if its class is `outside`. */
  readonly step?: CommandStep;
  /** Set if a deny or ask rule may apply: `path` if a sandbox would hold each that may, and otherwise `command`. */
  readonly doubt?: 'command' | 'path';
}

/** The policy's decision, with what it rests on. */
export interface Evaluation {
  readonly decision: Decision;
  /** A wall or a deny or ask rule applies, or may. Otherwise an `ask` means only that nothing approves the action. */
  readonly isRestricted: boolean;
  /** Folders that the command may leave its shell in. Later commands of that shell are judged in each of them. */
  readonly shellFolders?: readonly string[];
}

export function ask(reason: string): Decision {
  return { verdict: 'ask', cause: 'default', reason };
}

/** What a decision has found out about its action. That stays true when something overrules the verdict. */
export function evidenceOf(decision: Evidence): Evidence {
  const { parts, changes, isConfined, credentials, folders, reads, newWorktrees } = decision;
  return {
    ...(reads && { reads }),
    ...(folders && { folders }),
    ...(newWorktrees && { newWorktrees }),
    ...(credentials && { credentials }),
    ...(parts && { parts }),
    ...(changes && { changes }),
    ...(isConfined && { isConfined }),
  };
}

type Evidence = Pick<
  Decision,
  'parts' | 'changes' | 'isConfined' | 'credentials' | 'folders' | 'reads' | 'newWorktrees'
>;

/** Takes an approval back, for a reason that lies outside the action's parts. */
export function askInstead(evaluation: Evaluation, reason: string): Evaluation {
  return { ...evaluation, decision: { ...ask(reason), ...evidenceOf(evaluation.decision) } };
}

import type { Approval } from './approval.js';
import type { Answer, Ruling } from './request.js';

export type { Approval };

/** The call must not run. */
export interface Refusal {
  readonly verdict: 'deny' | 'cancelled';
  /** Absent if the call was cancelled before it was decided. */
  readonly ruling?: Ruling;
  /** Why, for the model: a sentence that starts in lower case, such as "the call was denied: …". */
  readonly message: string;
  /** The option to give an agent that asked for permission. With none, it is told `cancelled`. */
  readonly optionId?: string;
  readonly answer?: Answer;
  /** The host's own response crosses to the agent, which needs no other. */
  readonly isRelayed?: boolean;
}

/** The broker takes no position, and writes no record: only restrictions were asked about, or the run was dry. */
export interface Pass {
  readonly verdict: 'pass';
  readonly ruling: Ruling;
  /** A deny or ask rule applies or may apply, which only a dry run can come to. */
  readonly isRestricted: boolean;
}

export type Outcome = Approval | Refusal | Pass;

/** Added to a denial, since a model that hears only "denied" often gives up its whole task. */
export const GO_ON = 'Do not try it in another way. You may go on with the rest of your task.';

/** The whole message for the model. */
export function explain({ verdict, message }: Refusal): string {
  return verdict === 'deny' ? `${message} ${GO_ON}` : message;
}

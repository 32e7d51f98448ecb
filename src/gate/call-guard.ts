import type { Session } from '../acp/session.js';
import { callKey } from '../common/call-key.js';
import { ParkedCalls, type Wait } from '../authorize/parked-calls.js';
import { type Answer, type Ruling, withNote } from '../authorize/request.js';
import { printable } from '../common/printable.js';
import { OWN_SERVER } from '../config/config.js';
import type { Exchange } from '../mcp/backend.js';
import { withPlainDigits } from '../mcp/exact-json.js';
import { notification, PROGRESS, progressToken } from '../mcp/rpc.js';
import type { Action } from '../policy/action.js';
import type { Core } from '../broker/core.js';
import type { OwnQuestion } from '../broker/desk.js';
import { AgentCalls, type GateCall } from './agent-calls.js';
import { deniedByPolicy, notApproved, UNRECORDED } from '../authorize/refusals.js';

/** A call that wants to pass. */
export interface Passage extends GateCall {
  readonly action: Action;
  /** Rules on it in place of the policy. */
  readonly decide?: (action: Action) => Ruling;
  /** The prompt's title, if not the tool's name. */
  readonly title?: (action: Action) => string;
  /** What else an answer is bound to. An approval of the agent's own request does not cover such a call. */
  readonly boundTo?: string;
  /** Whether an approval under this ruling holds for later calls too, and so for all that wait. */
  readonly isLasting?: (ruling: Ruling) => boolean;
}

/** May turn a ruling into a stricter one. */
export type Review = (action: Action, ruling: Ruling) => Ruling;

type Asking = Pick<OwnQuestion, 'action' | 'decision' | 'toolCallId'>;

const APPROVED_EARLIER: Ruling = { verdict: 'allow', cause: 'kept', reason: "the agent's request was approved" };
const PROGRESS_MS = 5000;
// Progress must rise, and the server's own comes after the gate's, so the gate's stays close to zero.
const PROGRESS_STEP = 2 ** -20;

/** Where every call of one session is judged, put on record and, if need be, put to a person. */
export class CallGuard {
  readonly agentCalls: AgentCalls;
  review: Review = (_action, ruling) => ruling;
  readonly #core: Core;
  readonly #session: Session;
  readonly #parked: ParkedCalls = new ParkedCalls();
  /** An agent connects to its servers before it says what the session is called. */
  readonly #settled: Promise<void>;

  constructor(core: Core, session: Session, settled: Promise<void>) {
    this.#core = core;
    this.#session = session;
    this.#settled = settled;
    this.agentCalls = new AgentCalls(core, session);
  }

  /** Gives the action, with its origin, if the call may run now, once. Otherwise it throws what to tell the model. */
  async admit(passage: Passage, exchange: Exchange): Promise<Action> {
    await this.#settled;
    this.checkLive();
    if (exchange.signal.aborted) throw new Error('the call was cancelled, and has not run.');
    const { origin, toolCallId } = this.agentCalls.arrived(passage);
    const action = { ...passage.action, origin };
    const decision = this.review(action, this.#rule(passage, action));
    const wasApproved = passage.boundTo === undefined && this.agentCalls.takeApproval(passage);

    if (decision.verdict !== 'ask') this.#conclude(action, decision);
    else if (wasApproved) this.#conclude(action, APPROVED_EARLIER);
    else await this.#getApproval(passage, { action, decision, toolCallId }, exchange);
    return action;
  }

  policy(action: Action): Ruling {
    return this.#core.decide(action, this.#session);
  }

  /** Throws while nothing may run in the session. */
  checkLive(): void {
    if (this.#session.cancelling) throw new Error('the turn was cancelled, so the call has not run.');
    if (this.#session.suspended || this.#core.desk.isClosed) {
      throw new Error('the session is being closed or reopened, so the call has not run.');
    }
  }

  /** The broker's own tools are judged by what they do, and are also subject to `deny` and `ask` rules on their names. */
  #rule({ server, tool, decide }: Passage, action: Action): Ruling {
    const ruling = decide?.(action) ?? this.policy(action);
    if (server !== OWN_SERVER || ruling.verdict === 'deny') return ruling;
    const byName = this.policy({ ...action, kind: 'mcp', server, tool });
    return byName.cause === 'rule' && byName.verdict !== 'allow' ? byName : ruling;
  }

  #conclude(action: Action, ruling: Ruling): void {
    this.#record(action, ruling);
    if (ruling.verdict === 'deny') throw new Error(deniedByPolicy(ruling));
  }

  #record(action: Action, ruling: Ruling): void {
    const isRecorded = this.#core.desk.recorder.decision(this.#session.id, action, ruling);
    if (!isRecorded && ruling.verdict === 'allow') throw new Error(UNRECORDED);
  }

  async #getApproval(passage: Passage, asking: Asking, exchange: Exchange): Promise<void> {
    const { server, tool, args, boundTo } = passage;
    const key = callKey(this.#session.id, this.#session.cwd, server, tool, args, boundTo);
    const ask = (deliver: (answer: Answer) => void): void => this.#ask(passage, asking, deliver);
    const waiting = { key, signal: exchange.signal, ask, sharesApproval: passage.isLasting?.(asking.decision) };
    const waited = new Promise<Wait>((settle) => this.#parked.wait({ ...waiting, settle }));
    const progress = this.#parked.isOpen(key) ? sendProgress(exchange) : undefined;
    const wait = await waited.finally(() => clearInterval(progress));

    const isAllowed = wait.answer?.outcome === 'allow';
    if (wait.ended === 'kept') {
      const reason = 'an identical call was answered after it had been abandoned';
      this.#record(asking.action, { verdict: isAllowed ? 'allow' : 'deny', cause: 'kept', reason });
    }
    if (!isAllowed) throw new Error(notApproved(wait, asking.decision));
    this.checkLive();
  }

  #ask(passage: Passage, asking: Asking, deliver: (answer: Answer) => void): void {
    const { action, decision } = asking;
    const subject = passage.title?.(action) ?? action.name;
    const title = printable(withNote(`${subject}`, decision));
    this.#core.desk.ask({ ...asking, session: this.#session, title, rawInput: withPlainDigits(passage.args) }, deliver);
  }
}

/** Some clients wait for as long as progress comes. */
function sendProgress(exchange: Exchange): NodeJS.Timeout | undefined {
  const token = progressToken(exchange.request);
  if (token === undefined) return undefined;
  let steps = 0;
  const send = (): void => {
    const params = { progressToken: token, progress: steps++ * PROGRESS_STEP, message: 'Waiting for approval' };
    exchange.send(notification(PROGRESS, params));
  };
  send();
  return setInterval(send, PROGRESS_MS);
}

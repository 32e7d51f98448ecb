import type { Session } from '../acp/session.js';
import type { Request } from '../authorize/call.js';
import type { Approval } from '../authorize/outcome.js';
import { CANCELLED } from '../authorize/refusals.js';
import type { Ruling } from '../authorize/request.js';
import { callKey } from '../common/call-key.js';
import { OWN_SERVER } from '../config/config.js';
import type { FeatureContext } from '../feature.js';
import type { Exchange } from '../mcp/backend.js';
import { stringifyExact, withPlainDigits } from '../mcp/exact-json.js';
import { notification, PROGRESS, progressToken } from '../mcp/rpc.js';
import type { Action } from '../policy/action.js';
import { AgentCalls, approvalKeysOf, type GateCall } from './agent-calls.js';

/** A call that has come to the gate. */
export interface GuardedCall extends GateCall, Pick<Request, 'review' | 'allowReads'> {
  readonly action: Action;
  /** The prompt's title, if not the tool's name. */
  readonly title?: (action: Action) => string;
  /** What else an answer is bound to. An approval of the agent's own request does not cover such a call. */
  readonly boundTo?: string;
  /** Whether an approval under this ruling holds for later calls too, and so for all that wait. */
  readonly isLasting?: (ruling: Ruling) => boolean;
}

const PROGRESS_MS = 5000;
// Progress must rise, and the server's own comes after the gate's, so the gate's stays close to zero.
const PROGRESS_STEP = 2 ** -20;

/** Takes each of a session's calls at the gate to the authorizer. The call then runs, or the model is told why not. */
export class CallGuard {
  readonly agentCalls: AgentCalls;
  readonly #context: FeatureContext;
  readonly #session: Session;
  /** An agent connects to its servers before it says what the session is called. */
  readonly #opened: Promise<void>;

  constructor(context: FeatureContext, session: Session, opened: Promise<void>) {
    this.#context = context;
    this.#session = session;
    this.#opened = opened;
    this.agentCalls = new AgentCalls(context.sessions, session);
  }

  /** Settles if the call may run now, once, and gives its action with the origin. Else it throws what to tell the model. */
  async admit(call: GuardedCall, exchange: Exchange): Promise<{ action: Action; approval: Approval }> {
    await this.#opened;
    this.checkLive();
    if (exchange.signal.aborted) throw new Error(CANCELLED);
    const { server, tool, args, boundTo, review, allowReads, isLasting } = call;
    const { origin, toolCallId } = this.agentCalls.arrived(call);
    const action = { ...call.action, origin };

    let progress: NodeJS.Timeout | undefined;
    let hasEnded = false;
    const rawInput = withPlainDigits(args);
    const outcome = await this.#context.authorizer.authorize(action, this.#session, {
      entry: 'gate',
      toolCallId,
      approvalKeys: boundTo === undefined ? () => approvalKeysOf(call) : undefined,
      review,
      allowReads,
      signal: exchange.signal,
      details: {
        title: call.title?.(action),
        rawInput,
        rawInputText: rawInput === args ? undefined : stringifyExact(args),
      },
      // The broker's own tools are judged by what they do, and deny and ask rules also hold for their names.
      aliases: server === OWN_SERVER && action.kind !== 'mcp' ? [{ ...action, kind: 'mcp', server, tool }] : undefined,
      retries: { key: () => callKey(this.#session.id, this.#session.cwd, server, tool, args, boundTo), isLasting },
      onPending: () => void (progress = hasEnded ? undefined : sendProgress(exchange)),
      deliver: () => void (hasEnded = true),
    });
    clearInterval(progress);
    if (outcome.verdict !== 'allow') throw new Error('message' in outcome ? outcome.message : CANCELLED);
    this.checkLive();
    return { action, approval: outcome };
  }

  /** Throws while nothing may run in the session. */
  checkLive(): void {
    if (this.#session.cancelling) throw new Error('the turn was cancelled, so the call has not run.');
    if (this.#session.suspended || this.#context.authorizer.isClosed) {
      throw new Error('the session is being closed or reopened, so the call has not run.');
    }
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

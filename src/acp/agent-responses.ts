import { stringAt } from '../common/json.js';
import type { FrameWriter } from './wire/frame-writer.js';
import { type Message, newRequestId, requestFrame, type RequestId } from './wire/message.js';
import { DROP, type Routing } from './wire/routing.js';

type Handler = (response: Message) => Routing | undefined;

/** The responses that the agent owes, each with the session that it is about and what to do when it comes. */
export class AgentResponses {
  readonly #toAgent: FrameWriter;
  readonly #awaited: Map<RequestId, { readonly sessionId: string; readonly handle: Handler | undefined }> = new Map();
  /** Fails each request of the broker's own that is still open. */
  readonly #rejections: Set<(error: Error) => void> = new Set();

  constructor(toAgent: FrameWriter) {
    this.#toAgent = toAgent;
  }

  expect(id: RequestId, sessionId: string, handle?: Handler): void {
    this.#awaited.set(id, { sessionId, handle });
  }

  sessionOf(id: RequestId): string | undefined {
    return this.#awaited.get(id)?.sessionId;
  }

  take(id: RequestId, response: Message): Routing | undefined {
    const awaited = this.#awaited.get(id);
    this.#awaited.delete(id);
    return awaited?.handle?.(response);
  }

  /** Sends a request of the broker's own, and gives its result. The host sees neither. */
  ask(method: string, params: unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const id = newRequestId();
      this.#rejections.add(reject);
      this.expect(id, '', ({ value }) => {
        this.#rejections.delete(reject);
        if ('result' in value) resolve(value.result);
        else
          reject(
            new Error(`the agent refused ${method}: ${stringAt(value, 'error', 'message') ?? 'it gave no cause'}`),
          );
        return DROP;
      });
      this.#toAgent.send(requestFrame(id, method, JSON.stringify(params)));
    });
  }

  /** The agent will answer nothing more, so nothing may go on waiting for it. */
  close(): void {
    for (const reject of this.#rejections) reject(new Error('the agent has ended'));
    this.#rejections.clear();
  }
}

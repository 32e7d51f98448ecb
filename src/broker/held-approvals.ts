import type { FrameWriter } from '../acp/wire/frame-writer.js';
import type { Message } from '../acp/wire/message.js';
import { DROP, type Routing } from '../acp/wire/routing.js';
import { sessionIdOf } from './session-flow.js';

/** The host's approvals that wait for a checkpoint. They wait aside, so that other sessions and a cancel do not. */
export class HeldApprovals {
  #count = 0;
  #behind: (Buffer | string)[] = [];

  constructor(private readonly toAgent: FrameWriter) {}

  /** `response` crosses, if there is one that should, once `stands` says that no cancel has come first. */
  hold(response: Message | undefined, stands: Promise<boolean>): Routing {
    this.#count++;
    void stands.then((isStanding) => {
      if (isStanding && response) this.toAgent.write(response.line ?? response.text);
      if (--this.#count > 0) return;
      for (const frame of this.#behind.splice(0)) this.toAgent.write(frame);
    });
    return DROP;
  }

  /** A notification that names no session could be about any, so it keeps its place behind them. */
  route(notification: Message): Routing | undefined {
    if (this.#count === 0 || notification.method === '$/cancel_request' || sessionIdOf(notification)) return undefined;
    this.#behind.push(notification.line ?? notification.text);
    return DROP;
  }
}

import type { Message } from './message.js';
import type { Routing } from './routing.js';
import type { Place, SessionOrderedWriter } from './session-order.js';

/** A request of the agent's that reaches the host only if its decision says so. The decision may come now or later. */
export class HeldRequest {
  readonly #toHost: SessionOrderedWriter;
  readonly #sessionId: string;
  readonly #message: Message;
  #decided: Routing | undefined;
  #place: Place | undefined;

  constructor(toHost: SessionOrderedWriter, sessionId: string, message: Message) {
    this.#toHost = toHost;
    this.#sessionId = sessionId;
    this.#message = message;
  }

  /** Says what becomes of the frame. Only the first call counts. */
  decide(routing: Routing): void {
    this.#decided ??= routing;
    this.#fillPlace();
  }

  /** Lets the frame cross as it came: in its place, or if it has given that up to wait for a person, now. */
  release(): void {
    if (this.#decided === undefined) this.decide({});
    else this.#toHost.writeInOrder(this.#sessionId, this.#message.line ?? this.#message.text);
  }

  /** The routing to give the relay, once the decision has been started. */
  routing(): Routing {
    if (this.#decided) return this.#decided;
    const after = (): void => {
      this.#place = this.#toHost.reserve(this.#sessionId);
      this.#fillPlace();
    };
    return { drop: true, after };
  }

  #fillPlace(): void {
    if (this.#decided === undefined) return;
    const { drop, text } = this.#decided;
    this.#place?.fill(drop ? undefined : (text ?? this.#message.line ?? this.#message.text));
  }
}

import { createInbox, type NatsConnection } from '@nats-io/transport-node';
import { Joiner } from './pieces.js';

const NO_RESPONDERS = 503;

export interface ReplyListener {
  /** A part of a reply has come. With its last part, `whole` is the reply. */
  piece(whole: Buffer | undefined): void;
  /** The server knows of nobody who listens to the query. */
  nobody(): void;
}

/** Gives each query a subject of its own for its replies, under one subscription. */
export class ReplySubjects {
  readonly #prefix: string = createInbox();
  readonly #open: Map<string, { readonly joiner: Joiner; readonly listener: ReplyListener }> = new Map();
  #count = 0;

  constructor(connection: NatsConnection) {
    connection.subscribe(`${this.#prefix}.*`, {
      callback: (error, message) => {
        const query = error ? undefined : this.#open.get(message.subject);
        if (query === undefined) return;
        if (message.data.length > 0) query.listener.piece(query.joiner.add(message.data));
        else if (message.headers?.code === NO_RESPONDERS) query.listener.nobody();
      },
    });
  }

  open(maxBytes: number, listener: ReplyListener): string {
    const subject = `${this.#prefix}.${++this.#count}`;
    this.#open.set(subject, { joiner: new Joiner(maxBytes), listener });
    return subject;
  }

  close(subject: string): void {
    this.#open.delete(subject);
  }
}

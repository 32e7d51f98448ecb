import { createInbox, type NatsConnection } from '@nats-io/transport-node';
import { BoundedMap } from '../../common/bounded-map.js';
import type { News } from '../client/transport.js';
import { type Opener, senderOf } from '../keys/sealing.js';
import { ALL_BROKERS, NEWS, ROLL_CALL } from './subjects.js';

const CALL_MS = 6000;
const MAX_BROKERS = 100_000;

/** Counts the brokers that have other approvers. None can be asked alone, so while there are any it calls the roll. */
export class ForeignBrokers {
  readonly #connection: NatsConnection;
  readonly #news: News;
  readonly #replySubject: string = createInbox();
  readonly #heardAt: BoundedMap<string, number> = new BoundedMap(MAX_BROKERS);
  readonly #timer: NodeJS.Timeout = setInterval(() => this.#callRoll(), CALL_MS).unref();

  constructor(connection: NatsConnection, opener: Opener, news: News) {
    this.#connection = connection;
    this.#news = news;
    connection.subscribe(this.#replySubject, {
      callback: (error, message) => {
        if (error) return;
        const sealed = Buffer.from(message.data);
        opener.open(sealed, NEWS).then(
          (opened) => opened ?? this.heard(sealed),
          () => {},
        );
      },
    });
  }

  /** Takes news that is sealed to other keys. */
  heard(sealed: Buffer): void {
    const { size } = this.#heardAt;
    this.#heardAt.set(senderOf(sealed), performance.now());
    if (this.#heardAt.size !== size) this.#news.foreign(this.#heardAt.size);
  }

  close(): void {
    clearInterval(this.#timer);
  }

  #callRoll(): void {
    const { size } = this.#heardAt;
    for (const [name, at] of this.#heardAt) if (performance.now() - at > 1.5 * CALL_MS) this.#heardAt.delete(name);
    if (this.#heardAt.size !== size) this.#news.foreign(this.#heardAt.size);
    if (size > 0 && !this.#connection.isClosed()) {
      this.#connection.publish(ALL_BROKERS, ROLL_CALL, { reply: this.#replySubject });
    }
  }
}

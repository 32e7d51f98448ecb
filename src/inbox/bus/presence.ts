import type { Msg, NatsConnection } from '@nats-io/transport-node';
import { at, tryParse } from '../../common/json.js';
import type { Sealer } from '../keys/sealing.js';
import type { Responder } from '../server/responder.js';
import { publishInPieces } from './pieces.js';
import { ALL_BROKERS, brokerSubject, NEWS, queryContext, REPLY_PREFIX, ROLL_CALL } from './subjects.js';

/** Lets a watcher that missed some news catch up. */
const HEARTBEAT_MS = 5000;
const GATHER_MS = 20;

/** One broker on the bus: it answers queries, and says when it has news. All that it sends is sealed. */
export class Presence {
  readonly #connection: NatsConnection;
  readonly #responder: Responder;
  readonly #sealer: Sealer;
  readonly #heartbeat: NodeJS.Timeout;
  #gathering: NodeJS.Timeout | undefined;

  constructor(connection: NatsConnection, responder: Responder, sealer: Sealer) {
    this.#connection = connection;
    this.#responder = responder;
    this.#sealer = sealer;
    this.#serve(ALL_BROKERS, (message, reply) => this.#replyToAll(message, reply));
    this.#serve(brokerSubject(sealer.key.id), (message, reply) => this.#replyToApprover(message, reply));
    responder.on('change', this.sendNews);
    this.#heartbeat = setInterval(() => responder.hasRequests && this.sendNews(), HEARTBEAT_MS).unref();
    this.sendNews();
  }

  /** News holds nothing but the broker's key, with which a watcher then asks. */
  readonly sendNews = (): void => {
    this.#gathering ??= setTimeout(() => {
      this.#gathering = undefined;
      if (!this.#connection.isClosed()) this.#connection.publish(NEWS, this.#sealer.seal('', NEWS));
    }, GATHER_MS);
  };

  close(): void {
    this.#responder.off('change', this.sendNews);
    clearInterval(this.#heartbeat);
    clearTimeout(this.#gathering);
  }

  /** Whatever a stranger sends costs it its reply, and nothing more. */
  #serve(subject: string, handle: (message: Msg, reply: string) => Promise<void>): void {
    this.#connection.subscribe(subject, {
      callback: (error, message) => {
        if (error) return;
        if (message.reply?.startsWith(REPLY_PREFIX)) handle(message, message.reply).catch(() => {});
        else if (message.string() === ROLL_CALL) this.sendNews();
      },
    });
  }

  async #replyToAll(message: Msg, replySubject: string): Promise<void> {
    if (message.string() === ROLL_CALL) return this.#connection.publish(replySubject, this.#sealer.seal('', NEWS));
    const query = tryParse(message.string());
    const op = at(query, 'op');
    if (op !== 'list' && (op !== 'get' || at(query, 'withDetails') === true)) return;
    const reply = await this.#responder.respond(query);
    // A thousand brokers need not all say that a request is not theirs.
    if (at(reply, 'result') === 'not_found') return;
    await publishInPieces(this.#connection, replySubject, this.#sealer.seal(JSON.stringify(reply), replySubject));
  }

  async #replyToApprover({ data }: Msg, replySubject: string): Promise<void> {
    const { key } = this.#sealer;
    const reply = await this.#responder.respond(JSON.parse(key.decrypt(data, queryContext(replySubject))));
    await publishInPieces(this.#connection, replySubject, key.encrypt(JSON.stringify(reply), replySubject));
  }
}

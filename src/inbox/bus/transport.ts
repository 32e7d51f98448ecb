import type { KeyObject } from 'node:crypto';
import type { NatsConnection } from '@nats-io/transport-node';
import type { z } from 'zod';
import { BoundedMap } from '../../common/bounded-map.js';
import { UsageError } from '../../common/errors.js';
import { within } from '../../common/within.js';
import { limitsFor, type News, type NoReply, type Transport } from '../client/transport.js';
import type { AesKey } from '../keys/aes-key.js';
import { Opener } from '../keys/sealing.js';
import { PROTOCOL_VERSION, type Query } from '../protocol.js';
import type { BusAddress } from './address.js';
import { connectOrFail, followStatus } from './connect.js';
import { ForeignBrokers } from './foreign-brokers.js';
import { Gathering } from './gathering.js';
import { ReplySubjects } from './replies.js';
import { ALL_BROKERS, brokerSubject, NEWS, queryContext, ROLL_CALL } from './subjects.js';

const MAX_GATHERED_BYTES = 256 * 1024 * 1024;
const PING_MS = 5000;
const REMEMBERED_BROKERS = 100_000;

/** Reaches the brokers on the bus that have this key as an approver. A broker's name is its key's id. */
export class BusTransport implements Transport {
  readonly #name: string;
  readonly #connection: NatsConnection;
  readonly #opener: Opener;
  readonly #replies: ReplySubjects;
  readonly #keys: BoundedMap<string, AesKey> = new BoundedMap(REMEMBERED_BROKERS);
  #isConnected = true;
  #losses = 0;
  #refusal: string | undefined;
  #news: News | undefined;
  #foreign: ForeignBrokers | undefined;

  private constructor(name: string, connection: NatsConnection, approver: KeyObject) {
    this.#name = name;
    this.#connection = connection;
    this.#opener = new Opener(approver);
    this.#replies = new ReplySubjects(connection);
    void followStatus(connection, {
      lost: () => {
        this.#losses++;
        this.#setState(false, undefined);
      },
      refused: (cause) => this.#setState(this.#isConnected, cause),
      back: () => {
        this.#setState(true, undefined);
        if (this.#news) this.#catchUp(this.#news);
      },
    });
  }

  static async connect(address: BusAddress, approver: KeyObject): Promise<BusTransport> {
    return new BusTransport(address.name, await connectOrFail(address), approver);
  }

  ask<T extends object>(broker: string, query: Query, shape: z.ZodType<T>): Promise<T | NoReply> {
    const key = this.#keys.get(broker);
    if (key === undefined || !this.#isConnected || this.#connection.isClosed()) return Promise.resolve('unreachable');
    const limits = limitsFor(query);
    return new Promise((resolve) => {
      const settle = (reply: T | NoReply): void => {
        clearTimeout(timer);
        this.#replies.close(subject);
        resolve(reply);
      };
      const timer = setTimeout(() => setImmediate(settle, 'silent'), limits.ms).unref();
      const subject = this.#replies.open(limits.bytes, {
        // The server cannot tell a broker that has ended from one whose link is cut.
        nobody: () => settle('unreachable'),
        piece: (whole) => {
          try {
            if (whole) settle(shape.parse(JSON.parse(key.decrypt(whole, subject))));
          } catch {
            // A stranger's. The broker's own reply may still come.
          }
        },
      });
      const sealed = key.encrypt(JSON.stringify({ version: PROTOCOL_VERSION, ...query }), queryContext(subject));
      this.#connection.publish(brokerSubject(broker), sealed, { reply: subject });
    });
  }

  async askAll<T extends object>(
    query: Query,
    shape: z.ZodType<T>,
    isEnough?: (reply: T) => boolean,
  ): Promise<Map<string, T | NoReply>> {
    if (!this.#isConnected) throw new UsageError(this.#fault()!);
    const readings: Promise<[string, T | NoReply]>[] = [];
    const losses = this.#losses;
    const gathering = new Gathering(limitsFor(query).ms);
    const read = async (whole: Buffer, subject: string): Promise<[string, T | NoReply]> => {
      const reading = await this.#read(whole, subject, shape, `reply ${readings.length + 1} on the bus`);
      if (typeof reading[1] === 'object' && isEnough?.(reading[1])) gathering.stop();
      return reading;
    };
    const subject = this.#replies.open(MAX_GATHERED_BYTES, {
      nobody: () => gathering.stop(),
      piece: (whole) => {
        gathering.heard();
        if (whole) readings.push(read(whole, subject));
      },
    });
    try {
      const message = JSON.stringify({ version: PROTOCOL_VERSION, ...query });
      this.#connection.publish(ALL_BROKERS, message, { reply: subject });
      await gathering.ended(() => this.#checkConnection(losses));
    } finally {
      this.#replies.close(subject);
    }
    return new Map(await Promise.all(readings));
  }

  watch(news: News): void {
    this.#news = news;
    const foreign = (this.#foreign = new ForeignBrokers(this.#connection, this.#opener, news));
    this.#connection.subscribe(NEWS, {
      callback: (error, message) => {
        if (error) return;
        const sealed = Buffer.from(message.data);
        this.#open(sealed, NEWS).then(
          (opened) => (opened ? news.from(opened.key.id) : foreign.heard(sealed)),
          () => {},
        );
      },
    });
    this.#catchUp(news);
  }

  close(): Promise<void> {
    this.#foreign?.close();
    return this.#connection.close();
  }

  async #read<T>(whole: Buffer, subject: string, shape: z.ZodType<T>, label: string): Promise<[string, T | NoReply]> {
    try {
      const opened = await this.#open(whole, subject);
      return opened ? [opened.key.id, shape.parse(JSON.parse(opened.text))] : [label, 'foreign'];
    } catch {
      return [label, 'silent'];
    }
  }

  async #open(message: Buffer, context: string): ReturnType<Opener['open']> {
    const opened = await this.#opener.open(message, context);
    if (opened) this.#keys.set(opened.key.id, opened.key);
    return opened;
  }

  /** A listing that the bus cut short must not pass for a whole one. */
  async #checkConnection(losses: number): Promise<void> {
    let hasReplied = false;
    await within(
      PING_MS,
      this.#connection.flush().then(() => (hasReplied = true)),
    );
    const fault =
      this.#fault() ??
      (hasReplied && this.#losses === losses ? undefined : `the bus ${this.#name} dropped the connection`);
    if (fault !== undefined) throw new UsageError(fault);
  }

  /** At the start of a watch, and whenever the connection is back. */
  #catchUp(news: News): void {
    this.#connection.publish(ALL_BROKERS, ROLL_CALL);
    // The inbox works without JetStream, and then has no history from before it started.
    import('./audit-reader.js')
      .then(async ({ readDecisions }) => news.history(await readDecisions(this.#connection, this.#opener)))
      .catch(() => {});
  }

  #setState(isConnected: boolean, refusal: string | undefined): void {
    this.#isConnected = isConnected;
    this.#refusal = refusal;
    this.#news?.fault(this.#fault());
  }

  #fault(): string | undefined {
    if (!this.#isConnected) return `the bus ${this.#name} is out of reach`;
    return this.#refusal && `the bus ${this.#name} refuses: ${this.#refusal}`;
  }
}

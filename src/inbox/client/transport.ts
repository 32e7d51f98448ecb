import type { z } from 'zod';
import type { Decided, Query } from '../protocol.js';

/**
 * - `gone`: the broker has ended.
 * - `unreachable`: nobody is there to take the query, though the broker may well be running.
 * - `busy`: the broker is there, and did not take the query.
 * - `silent`: the query was sent, and no reply that makes sense came in time.
 * - `foreign`: the reply is sealed to other keys.
 */
export type NoReply = 'gone' | 'unreachable' | 'busy' | 'silent' | 'foreign';

export interface News {
  /** This broker may have changed, and is worth asking. */
  from(broker: string): void;
  /** Why no broker can be reached, or `undefined` when that has passed. */
  fault(message: string | undefined): void;
  /** How many brokers have other approvers. */
  foreign(count: number): void;
  /** Decisions from before the watch began. */
  history(decisions: readonly Decided[]): void;
}

/** A way to reach brokers: the socket folder or the bus. Each broker has a name that only the transport understands. */
export interface Transport {
  /** Puts one query to one broker. It never rejects and never waits long, whatever is at the other end. */
  ask<T extends object>(broker: string, query: Query, shape: z.ZodType<T>): Promise<T | NoReply>;
  /** Puts one query to all brokers at once, and gives the replies by broker. It may stop at one that `isEnough`. */
  askAll<T extends object>(
    query: Query,
    shape: z.ZodType<T>,
    isEnough?: (reply: T) => boolean,
  ): Promise<Map<string, T | NoReply>>;
  /** Reports until it is closed. Throws if the brokers cannot be reached at all. */
  watch(news: News): void;
  close(): void | Promise<void>;
}

export interface Limits {
  readonly ms: number;
  readonly bytes: number;
}

/** How long a reply may take, and how large it may be. */
export function limitsFor(query: Query): Limits {
  const isQuick = query.op === 'list' || (query.op === 'get' && !query.withDetails);
  return isQuick ? { ms: 2000, bytes: 12 * 1024 * 1024 } : { ms: 15_000, bytes: 256 * 1024 * 1024 };
}

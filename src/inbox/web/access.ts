import { randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { digestOf } from '../protocol.js';

/** A ticket buys a token, or it was `used` before, or it is `unknown`: replaced, mistyped, or from an earlier run. */
export type Admission = { readonly token: string } | { readonly refusal: 'used' | 'unknown' };

/**
 * Who may use the page. The printed address holds a ticket, which buys one session. The session's token travels in a
 * header and never in a cookie, since a browser would send a cookie to every other port of this machine.
 * Only digests are kept and compared, so the time that a comparison takes tells nothing.
 */
export class Access {
  #ticket: string | undefined;
  readonly #usedTickets: Set<string> = new Set();
  readonly #sessions: Set<string> = new Set();

  /** An earlier ticket that is still unused is void from now on. */
  newTicket(): string {
    const ticket = newSecret();
    this.#ticket = digestOf(ticket);
    return ticket;
  }

  redeem(ticket: string): Admission {
    const digest = digestOf(ticket);
    if (digest !== this.#ticket) return { refusal: this.#usedTickets.has(digest) ? 'used' : 'unknown' };
    this.#ticket = undefined;
    this.#usedTickets.add(digest);
    const token = newSecret();
    this.#sessions.add(digestOf(token));
    return { token };
  }

  hasSession({ headers }: IncomingMessage): boolean {
    const [, token = ''] = /^Bearer (.+)$/.exec(headers.authorization ?? '') ?? [];
    return this.#sessions.has(digestOf(token));
  }
}

/** Whether another site made the request, or had its own name point at this machine. */
export function isForeign({ headers, socket }: IncomingMessage): boolean {
  const { host = '', origin } = headers;
  const own = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${socket.localPort}`).host);
  if (!own.includes(host) || (origin !== undefined && origin !== `http://${host}`)) return true;
  // A link may lead here from anywhere, such as a terminal that runs in a browser.
  const isNavigation = headers['sec-fetch-dest'] === 'document';
  return !isNavigation && !['same-origin', 'none'].includes(String(headers['sec-fetch-site'] ?? 'none'));
}

function newSecret(): string {
  return randomBytes(24).toString('hex');
}

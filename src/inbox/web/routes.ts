import { type KeyObject, randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { stringAt } from '../../common/json.js';
import { printable } from '../../common/printable.js';
import { causeOf, type Failed } from '../client/failures.js';
import type { Inbox } from '../client/inbox.js';
import { visibleEntry } from '../client/visible.js';
import type { Watcher } from '../client/watcher.js';
import { type Access, isForeign } from './access.js';
import { type Asset, loadAssets } from './assets.js';
import { Feed, shownEnding } from './feed.js';

const MAX_BODY_BYTES = 64 * 1024;
const HEADERS = {
  // With Trusted Types and no policy, the browser refuses to turn any string into markup.
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; " +
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

export interface Backend {
  readonly inbox: Inbox;
  readonly watcher: Watcher;
  readonly key: KeyObject;
  /** Tells a person who is locked out how to get a new address. */
  readonly wayIn: () => string;
}

/** What the page's server answers. Its files hold nothing private; all under `/api/` needs a session. */
export class Routes {
  readonly #access: Access;
  readonly #backend: Backend;
  readonly #feed: Feed;
  readonly #assets: Map<string, Asset> = loadAssets();

  constructor(access: Access, backend: Backend) {
    this.#access = access;
    this.#backend = backend;
    this.#feed = new Feed(backend.watcher);
  }

  async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    if (isForeign(request)) return refuse(response, 403, 'The inbox takes no request from another site.');
    const url = new URL(request.url ?? '/', 'http://127.0.0.1');
    if (url.pathname.startsWith('/api/')) return this.#api(request, url, response);
    if (request.method !== 'GET') return refuse(response, 405, 'This takes GET only.');
    if (url.pathname === '/') return this.#admit(request, url, response);
    const asset = this.#assets.get(url.pathname === '/inbox' ? '/index.html' : url.pathname);
    return asset ? send(response, 200, asset) : refuse(response, 404, 'There is no such page.');
  }

  #admit({ headers }: IncomingMessage, url: URL, response: ServerResponse): void {
    // A browser may load an address while it is still being pasted. That must not use it up.
    const isPreview = (headers['sec-purpose'] ?? headers.purpose) !== undefined;
    const admission = this.#access.redeem(isPreview ? '' : (url.searchParams.get('ticket') ?? ''));
    const { type, content } = this.#assets.get('/index.html')!;
    const data = 'token' in admission ? `"${admission.token}"` : `"" data-refusal="${admission.refusal}"`;
    send(response, 'token' in admission ? 200 : 403, {
      type,
      content: content.replace('data-token=""', `data-token=${data}`),
    });
  }

  async #api(request: IncomingMessage, url: URL, response: ServerResponse): Promise<void> {
    if (!this.#access.hasSession(request)) return refuse(response, 401, this.#backend.wayIn());
    const { searchParams } = url;
    switch (`${request.method} ${url.pathname}`) {
      case 'GET /api/updates':
        await this.#backend.watcher.ready;
        return response.destroyed ? undefined : this.#feed.serve(searchParams.get('tab') ?? randomUUID(), response);
      case 'GET /api/details':
        return sendJson(response, await this.#details(searchParams.get('id') ?? '', searchParams.has('reveal')));
      case 'GET /api/ping':
        return sendJson(response, {});
      case 'POST /api/dismiss':
        this.#backend.watcher.dismiss(searchParams.get('id') ?? '');
        return sendJson(response, {});
      case 'POST /api/answer':
        return this.#answer(request, response);
      default:
        return refuse(response, 404, 'There is no such route.');
    }
  }

  async #details(id: string, reveal: boolean): Promise<object> {
    const { inbox, watcher, key } = this.#backend;
    const located = watcher.locate(id);
    const entry = located ? await inbox.show(located, reveal ? key : undefined) : this.#notListed(id);
    return 'failure' in entry ? failed(entry) : { details: visibleEntry(entry).details };
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { inbox, watcher, key } = this.#backend;
    const fits = Number(request.headers['content-length']) <= MAX_BODY_BYTES;
    const body = fits ? await json(request).catch(() => undefined) : undefined;
    const [id, optionId, digest] = ['id', 'optionId', 'digest'].map((name) => stringAt(body, name));
    if (id === undefined || optionId === undefined) return refuse(response, 400, 'This takes id, optionId and digest.');
    const located = watcher.locate(id);
    if (located === undefined || located.entry.digest !== digest)
      return sendJson(response, failed(this.#notListed(id)));
    const result = await inbox.answer(located, optionId, key);
    if (result.failure) {
      watcher.askAgain(located);
      return sendJson(response, failed(result));
    }
    watcher.history.answered(located.entry, optionId, result.decided);
    sendJson(response, { ending: shownEnding(watcher.history.of(id)!) });
  }

  /** The page is a moment behind. */
  #notListed(id: string): Failed {
    const ended = this.#backend.watcher.history.of(id);
    if (ended === undefined) return { failure: 'stale' };
    const { outcome } = ended;
    if (outcome === 'unknown') return { failure: 'not_found' };
    return { failure: outcome === 'cancelled' ? 'stale' : 'already_resolved', decided: { ...ended, outcome } };
  }
}

function failed(result: Failed): object {
  return { failure: result.failure, message: printable(causeOf(result)) };
}

function send(response: ServerResponse, status: number, { type, content }: Asset): void {
  response.writeHead(status, { 'content-type': `${type}; charset=utf-8` }).end(content);
}

function sendJson(response: ServerResponse, value: object): void {
  send(response, 200, { type: 'application/json', content: JSON.stringify(value) });
}

function refuse(response: ServerResponse, status: number, why: string): void {
  send(response, status, { type: 'text/plain', content: `${why}\n` });
}

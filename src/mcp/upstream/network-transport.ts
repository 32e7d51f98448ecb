import { setTimeout as sleep } from 'node:timers/promises';
import {
  type JSONRPCMessage,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
  type TransportSendOptions,
} from '@modelcontextprotocol/client';
import { at, tryParse } from '../../common/json.js';
import { ConnectionLost, ServerError } from '../errors.js';
import { exactFetch, type Fetch, isEventStream } from '../http/fetch.js';
import type { NetworkTarget } from '../network-target.js';
import { withLogin } from '../oauth/authorized-fetch.js';
import { isRequest, type RpcMessage } from '../rpc.js';
import { LATE_ANSWER_MS } from './timeouts.js';

/** The SDK's transport for a server on the network. It reports a `ConnectionLost` to `onerror` if it cannot go on. */
export function networkTransport({ type, url, headers, loginName }: NetworkTarget): Transport {
  const usesLogin = loginName !== undefined && !Object.keys(headers).some((name) => /^authorization$/i.test(name));
  const fetch = usesLogin ? withLogin(exactFetch, { name: loginName, url }) : exactFetch;
  return new (type === 'sse' ? SseTransport : HttpTransport)(new URL(url), headers, fetch);
}

type HeaderValues = NetworkTarget['headers'];

/** The SDK reports the end of a response only if that is a stream. After any other, it would wait for ever. */
class HttpTransport extends StreamableHTTPClientTransport {
  /** By a request's id, the status of a response that was no stream. */
  readonly #statuses: Map<unknown, number>;

  constructor(url: URL, headers: HeaderValues, fetch: Fetch) {
    const statuses = new Map<unknown, number>();
    const noteStatus: Fetch = async (input, init) => {
      const response = await fetch(input, init);
      const isWhole = response.ok && !(response.status === 200 && isEventStream(response.headers.get('content-type')));
      const sent = isWhole && tryParse(String(init?.body));
      if (at(sent, 'method') && at(sent, 'id') !== undefined) statuses.set(at(sent, 'id'), response.status);
      return response;
    };
    super(url, { requestInit: { headers }, fetch: noteStatus });
    this.#statuses = statuses;
  }

  /** Throws for a 202 even if the answer has come meanwhile, on the client's GET stream. The caller knows if it has. */
  override async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    const id = isRequest(message as RpcMessage) ? at(message, 'id') : undefined;
    try {
      await super.send(message, options);
      if (this.#statuses.get(id) === 202 && options?.onRequestStreamEnd) {
        await sleep(LATE_ANSWER_MS, undefined, { ref: false });
        throw new ServerError('accepted the request (HTTP 202) but sent no answer');
      }
      if (this.#statuses.has(id)) options?.onRequestStreamEnd?.();
    } finally {
      this.#statuses.delete(id);
    }
  }
}

/** When its stream ends, the SDK opens another, on which the server knows neither the client nor its requests. */
class SseTransport extends SSEClientTransport {
  /** The SDK's event source keeps only the text of what `fetch` threw. */
  readonly #fetchErrors: unknown[];

  constructor(url: URL, headers: HeaderValues, fetch: Fetch) {
    const fetchErrors: unknown[] = [];
    const noteError: Fetch = (input, init) =>
      fetch(input, init).catch((error: unknown) => {
        fetchErrors[0] = error;
        throw error;
      });
    super(url, { requestInit: { headers }, fetch: noteError });
    this.#fetchErrors = fetchErrors;
  }

  override async start(): Promise<void> {
    await super.start().catch((error: unknown) => Promise.reject(this.#fetchErrors[0] ?? error));
    const report = this.onerror;
    this.onerror = (error) => {
      if (!(error instanceof SseError)) return report?.(error);
      report?.(new ConnectionLost('closed the connection'));
      // The event source schedules its next attempt after this handler, and only a later close calls that off.
      queueMicrotask(() => void this.close());
    };
  }
}

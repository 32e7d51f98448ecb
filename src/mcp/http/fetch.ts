// The `fetch` that the SDK is given. Unlike Node's own, it honours the proxy variables and does not end a stream that
// has been quiet for five minutes. Redirects are left to the SDK.
import type { Readable } from 'node:stream';
import { ConnectionLost } from '../errors.js';
import { markNumbers, unmarkNumbers } from '../exact-json.js';
import { onWholeLines, readBody } from '../lines.js';
import { sendRequest } from './request.js';

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

// Any line of an event's JSON that could hold a number. The address in an `endpoint` event starts otherwise.
const JSON_EVENT_DATA = /^data:[ \t]*[{}[\]",:\d-][^\r\n]*/gm;
const BODILESS_STATUSES = [204, 205, 304];

export const httpFetch: Fetch = (url, init = {}) => fetchText(url, init, (text) => text);

/** For MCP messages, in which long numbers keep their digits in both directions. */
export const exactFetch: Fetch = (url, init = {}) =>
  fetchText(url, { ...init, body: init.body && unmarkNumbers(String(init.body)) }, markNumbers);

export function isEventStream(contentType: string | null | undefined): boolean {
  return /^text\/event-stream/i.test(contentType ?? '');
}

async function fetchText(url: string | URL, init: RequestInit, editJson: (text: string) => string): Promise<Response> {
  const response = await sendRequest(new URL(url), {
    method: init.method ?? 'GET',
    headers: { 'user-agent': 'acp-broker', ...Object.fromEntries(new Headers(init.headers)) },
    body: init.body?.toString(),
    signal: init.signal ?? undefined,
  });
  const { statusCode: status = 500 } = response;
  const headers = Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]);
  if (status === 200 && isEventStream(response.headers['content-type'])) {
    return new Response(events(response, editJson), { status, headers });
  }
  const text = await readBody(response);
  if (text === undefined) {
    response.destroy();
    throw new ConnectionLost('sent a message that is too large');
  }
  return new Response(BODILESS_STATUSES.includes(status) ? null : editJson(text), { status, headers });
}

function events(body: Readable, editJson: (text: string) => string): ReadableStream<Uint8Array> {
  let isCancelled = false;
  return new ReadableStream({
    start(controller): void {
      onWholeLines(body, (lines) => {
        if (!isCancelled) controller.enqueue(Buffer.from(lines.replace(JSON_EVENT_DATA, editJson)));
      });
      // A stream that breaks is closed like one that ends: an error would throw away the events still unread.
      body.on('error', () => {}).on('close', () => isCancelled || controller.close());
    },
    cancel(): void {
      isCancelled = true;
      body.destroy();
    },
  });
}

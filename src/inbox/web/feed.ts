import type { ServerResponse } from 'node:http';
import { printable } from '../../common/printable.js';
import type { Entry } from '../client/replies.js';
import { visibleEntry, visibleFields } from '../client/visible.js';
import type { Watcher } from '../client/watcher.js';
import type { Decided } from '../socket/protocol.js';

const SHOWN_DECISIONS = 30;
const GATHER_MS = 30;

/** One line of the stream that keeps a page up to date. Its shape is repeated in page/api.js. */
interface Update {
  readonly waiting: readonly string[];
  /** The waiting requests that this stream has not had yet. */
  readonly added: readonly Entry[];
  readonly recent: readonly Decided[];
  readonly warning?: string;
}

/** Streams changes to a page. The page does not poll, since a browser slows the timers of a tab in the background. */
export function streamUpdates(watcher: Watcher, response: ServerResponse): void {
  let sent = new Set<string>();
  let timer: NodeJS.Timeout | undefined;

  const send = (): void => {
    timer = undefined;
    if (response.writableNeedDrain) return;
    const entries = watcher.entries();
    const warning = watcher.warning();
    const update: Update = {
      waiting: entries.map(({ id }) => id),
      added: entries.filter(({ id }) => !sent.has(id)).map(visibleEntry),
      recent: watcher.decisions().slice(0, SHOWN_DECISIONS).map(visibleFields),
      warning: warning && printable(warning),
    };
    sent = new Set(update.waiting);
    response.write(`${JSON.stringify(update)}\n`);
  };
  const sendSoon = (): void => void (timer ??= setTimeout(send, GATHER_MS));

  watcher.on('change', sendSoon);
  response.on('drain', sendSoon).on('close', () => {
    watcher.off('change', sendSoon);
    clearTimeout(timer);
  });
  response.writeHead(200, { 'content-type': 'application/x-ndjson' });
  send();
}

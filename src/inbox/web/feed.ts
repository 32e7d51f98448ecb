import type { ServerResponse } from 'node:http';
import { BoundedMap } from '../../common/bounded-map.js';
import { printable } from '../../common/printable.js';
import type { Ended } from '../client/history.js';
import type { Entry } from '../client/replies.js';
import { visibleEntry, visibleFields } from '../client/visible.js';
import type { Watcher } from '../client/watcher.js';

const SHOWN_DECISIONS = 30;
const GATHER_MS = 30;
/** A browser opens six connections to one address. If streams held them all, no answer could be sent. */
const MAX_STREAMS = 3;
const REMEMBERED_TABS = 100;

/** One line of the stream that keeps a page up to date. Its shape is repeated in page/api.js. */
interface Update {
  readonly waiting: readonly string[];
  /** The waiting requests that this tab has not had yet. */
  readonly added: readonly Entry[];
  readonly recent: readonly Ended[];
  readonly warning?: string;
}

/** Keeps the open pages up to date. It streams where it can, since a browser slows the timers of a hidden tab. */
export class Feed {
  readonly #watcher: Watcher;
  readonly #sentByTab: BoundedMap<string, ReadonlySet<string>> = new BoundedMap(REMEMBERED_TABS);
  #streams = 0;

  constructor(watcher: Watcher) {
    this.#watcher = watcher;
  }

  /** A tab that finds no free stream gets one update, and asks again under the same name. */
  serve(tab: string, response: ServerResponse): void {
    response.writeHead(200, { 'content-type': 'application/x-ndjson' });
    if (this.#streams >= MAX_STREAMS) return void response.end(this.#nextLine(tab));

    let timer: NodeJS.Timeout | undefined;
    const send = (): void => {
      timer = undefined;
      if (!response.writableNeedDrain) response.write(this.#nextLine(tab));
    };
    const sendSoon = (): void => void (timer ??= setTimeout(send, GATHER_MS));
    this.#streams++;
    this.#watcher.on('change', sendSoon);
    response.on('drain', sendSoon).on('close', () => {
      this.#streams--;
      this.#watcher.off('change', sendSoon);
      clearTimeout(timer);
    });
    send();
  }

  #nextLine(tab: string): string {
    const sent = this.#sentByTab.get(tab);
    const entries = this.#watcher.entries();
    const warning = this.#watcher.warning();
    const update: Update = {
      waiting: entries.map(({ id }) => id),
      added: entries.filter(({ id }) => !sent?.has(id)).map(visibleEntry),
      recent: this.#watcher.history.newestFirst().slice(0, SHOWN_DECISIONS).map(visibleFields),
      warning: warning && printable(warning),
    };
    this.#sentByTab.set(tab, new Set(update.waiting));
    return `${JSON.stringify(update)}\n`;
  }
}

import type { ServerResponse } from 'node:http';
import { BoundedMap } from '../../common/bounded-map.js';
import { printable } from '../../common/printable.js';
import { type Ended, endingNotes, endingText, type Note } from '../client/endings.js';
import { isTitleRepeated, type Reason, reasonsOf } from '../client/repeats.js';
import type { Entry } from '../client/replies.js';
import { visibleEntry, visibleFields, visibleNote } from '../client/visible.js';
import type { Reach, Watcher } from '../client/watcher.js';

const SHOWN_DECISIONS = 30;
const GATHER_MS = 30;
/** A browser opens six connections to one address. If streams held them all, no answer could be sent. */
const MAX_STREAMS = 3;
const REMEMBERED_TABS = 100;

/** One line of the stream that keeps a page up to date. Its shape is repeated in page/api.js. */
interface Update {
  /** The requests that have not been heard to end. */
  readonly open: readonly string[];
  /** Those of them whose broker does not reply, by id. */
  readonly unheard: Readonly<Record<string, Reach>>;
  /** Those of them that this tab has not had yet. */
  readonly added: readonly (Entry & { readonly reasons: readonly Reason[]; readonly isTitleRepeated: boolean })[];
  /** How those ended that this tab had and that are no longer open, by id. */
  readonly ended: Readonly<Record<string, ShownEnding | undefined>>;
  readonly recent: readonly ShownEnding[];
  /** Why more may be waiting. */
  readonly gaps: readonly string[];
  readonly isLooking: boolean;
}

interface ShownEnding extends Omit<Ended, 'remembered'> {
  readonly text: string;
  readonly notes: readonly Note[];
}

export function shownEnding(ended: Ended): ShownEnding {
  const { remembered: _inNotes, ...fields } = ended;
  return { ...visibleFields(fields), text: endingText(ended), notes: endingNotes(ended).map(visibleNote) };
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
    const watcher = this.#watcher;
    const sent = this.#sentByTab.get(tab) ?? new Set();
    const entries = watcher.entries();
    const open = new Set(entries.map(({ id }) => id));
    const endings = [...sent].filter((id) => !open.has(id)).map((id) => [id, watcher.history.of(id)] as const);
    const update: Update = {
      open: [...open],
      unheard: Object.fromEntries(watcher.unheard()),
      added: entries
        .filter(({ id }) => !sent.has(id))
        .map((entry) => ({
          ...visibleEntry(entry),
          reasons: reasonsOf(entry).map(visibleFields),
          isTitleRepeated: isTitleRepeated(entry),
        })),
      ended: Object.fromEntries(endings.map(([id, ended]) => [id, ended && shownEnding(ended)])),
      recent: watcher.history.newestFirst().slice(0, SHOWN_DECISIONS).map(shownEnding),
      gaps: watcher.gaps().map(printable),
      isLooking: watcher.isLooking,
    };
    this.#sentByTab.set(tab, open);
    return `${JSON.stringify(update)}\n`;
  }
}

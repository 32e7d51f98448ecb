// Reads which TCP ports have a server, from the kernel's tables. See `/proc/net/tcp` in proc(5).
import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';

export interface Address {
  readonly host: string;
  readonly port: number;
}

export interface Listener {
  readonly port: number;
  /** Which of `127.0.0.1` and `::1` it answers on. */
  readonly hosts: readonly string[];
  readonly inode: string;
}

const LISTENING = /^ *\d+: (\w+):(\w+) \w+:\w+ 0A (?:\S+ +){5}(\d+)/gm;
/** As the tables spell them on a little-endian machine. They do not say whether `::` also serves IPv4, as it mostly does. */
const HOSTS: Readonly<Record<string, readonly string[]>> = {
  '00000000': ['127.0.0.1'],
  '0100007F': ['127.0.0.1'],
  '0000000000000000FFFF00000100007F': ['127.0.0.1'],
  '00000000000000000000000001000000': ['::1'],
  '00000000000000000000000000000000': ['127.0.0.1', '::1'],
};

/** The servers in the network of one process. */
export class ListenerTable {
  #last: { readonly counts: string; readonly at: number; readonly listeners: Promise<Listener[]> } | undefined;

  constructor(private readonly processFolder: string) {}

  /**
   * Reading a table takes the kernel milliseconds, however short it is, and counting its sockets next to nothing. So a
   * reading serves again for `minAgeMs`, and for `maxAgeMs` as long as the counts stay the same.
   */
  read(maxAgeMs: number, minAgeMs = 0): Promise<readonly Listener[]> {
    const counts = ['', '6'].map((version) => this.#count(version));
    const lasts = this.#last?.counts === counts.join() ? maxAgeMs : minAgeMs;
    if (this.#last === undefined || performance.now() - this.#last.at >= lasts) {
      const tables = ['tcp', 'tcp6'].filter((_, index) => counts[index] !== 0);
      const texts = Promise.all(tables.map((name) => readFile(`${this.processFolder}/net/${name}`, 'utf8')));
      this.#last = { counts: counts.join(), at: performance.now(), listeners: texts.then((all) => all.flatMap(parse)) };
    }
    return this.#last.listeners;
  }

  forget(): void {
    this.#last = undefined;
  }

  #count(version: string): number {
    try {
      const text = readFileSync(`${this.processFolder}/net/sockstat${version}`, 'utf8');
      return Number(/^TCP6?: inuse (\d+)/m.exec(text)?.[1]);
    } catch {
      // A kernel without IPv6, or macOS.
      return 0;
    }
  }
}

function parse(table: string): Listener[] {
  return [...table.matchAll(LISTENING)].map(([, host = '', port = '', inode = '']) => ({
    port: parseInt(port, 16),
    hosts: HOSTS[host] ?? [],
    inode,
  }));
}

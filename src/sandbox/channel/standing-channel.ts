import { copyFileSync, mkdirSync, mkdtempSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Channel, CLIENT_SCRIPT, type Serve } from './channel.js';

/** Serves one request after another. In its folder are `client.sh`, and `channel`, which names the next channel. */
export class StandingChannel {
  readonly #channels: Set<Channel> = new Set();
  #isClosed = false;

  constructor(
    private readonly folder: string,
    private readonly trustedPath: string,
    private readonly serve: Serve,
  ) {}

  async open(): Promise<void> {
    mkdirSync(this.folder, { recursive: true });
    copyFileSync(CLIENT_SCRIPT, join(this.folder, 'client.sh'));
    await this.#offer();
  }

  /** Also ends what is being served. */
  close(): void {
    this.#isClosed = true;
    for (const channel of this.#channels) channel.close();
  }

  async #offer(): Promise<void> {
    const pointer = join(this.folder, 'channel');
    const channel = await Channel.open(mkdtempSync(`${pointer}-`), this.trustedPath, async (request) => {
      await this.#offer();
      return this.serve(request).finally(() => this.#channels.delete(channel));
    });
    this.#channels.add(channel);
    if (this.#isClosed) return channel.close();
    writeFileSync(`${pointer}.next`, `${channel.folder}\n`);
    renameSync(`${pointer}.next`, pointer);
  }
}

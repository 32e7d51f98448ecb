// A remote's address may hold a token. A command sees a copy of such a config, with its secrets masked.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readRecord } from '../../workspace/worktree-records.js';
import { Masker, Secrets } from '../secrets/mask.js';
import { loginsIn, type Secret } from '../../common/secret-values.js';

export class ConfigCopies {
  /** The copy that stands for each file. */
  readonly copies: Map<string, string> = new Map();
  readonly #texts: Map<string, string> = new Map();

  constructor(
    private readonly files: readonly string[],
    private readonly folder: string,
  ) {}

  /** Brings the copies up to date, as after `git push -u`, and gives the secrets of the files that have changed. */
  refresh(): Secret[] {
    return this.files.flatMap((file, index) => {
      const text = readRecord(file);
      if (text === undefined || text === this.#texts.get(file)) return [];
      this.#texts.set(file, text);
      const secrets = loginsIn(text);
      if (secrets.length === 0 && !this.copies.has(file)) return [];
      const copy = join(this.folder, `git-config-${index}`);
      writeFileSync(copy, new Masker(new Secrets().add(secrets)).mask(Buffer.from(`${text}\n`), true));
      this.copies.set(file, copy);
      return secrets;
    });
  }
}

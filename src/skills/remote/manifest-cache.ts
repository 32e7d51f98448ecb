import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { at, isObject } from '../../common/json.js';
import { userFolder } from '../../common/user-folders.js';
import { isLeftBehind, withLock } from './folder-lock.js';
import type { Offer } from './manifest.js';

/** A server's skills at one time. */
export interface Listing {
  readonly fetchedAt: number;
  readonly ttlMs: number;
  readonly skills: readonly Offer[];
}

const VERSION = 1;
const MAX_FILE_BYTES = 16 * 1024 * 1024;
// Hosts that give a server a new port each time would fill the folder for ever.
const UNUSED_MS = 30 * 24 * 3600 * 1000;

export function cacheFolder(env: NodeJS.ProcessEnv): string {
  return join(userFolder(env.XDG_CACHE_HOME, process.platform === 'darwin' ? 'Library/Caches' : '.cache'), 'skills');
}

/** Listings that many brokers share, one file for each server. They decide what is offered, never what is loaded. */
export class ManifestCache {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** A file that is missing, corrupt or of another version is a miss. */
  read(key: string): Listing | undefined {
    try {
      const file = lstatSync(this.#path(key));
      if (!file.isFile() || file.size > MAX_FILE_BYTES) return undefined;
      const stored: unknown = JSON.parse(readFileSync(this.#path(key), 'utf8'));
      return at(stored, 'version') === VERSION && isListing(stored) ? essentials(stored) : undefined;
    } catch {
      return undefined;
    }
  }

  /** Keeps the listing, unless another broker has stored a newer one. */
  async store(key: string, listing: Listing): Promise<void> {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    await withLock(this.#folder, (holder) => {
      this.#sweep();
      if ((this.read(key)?.fetchedAt ?? 0) > listing.fetchedAt) return;
      const temp = join(this.#folder, `${holder}.tmp`);
      try {
        writeFileSync(temp, JSON.stringify({ version: VERSION, ...essentials(listing) }), { flag: 'wx', mode: 0o600 });
        renameSync(temp, this.#path(key));
      } finally {
        rmSync(temp, { force: true });
      }
    });
  }

  async forget(key: string): Promise<void> {
    if (existsSync(this.#path(key))) await withLock(this.#folder, () => rmSync(this.#path(key), { force: true }));
  }

  #path(key: string): string {
    return join(this.#folder, `${key}.json`);
  }

  #sweep(): void {
    for (const name of readdirSync(this.#folder)) {
      const path = join(this.#folder, name);
      const writtenAt = lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      const isUnused = name.endsWith('.json') && Date.now() - writtenAt > UNUSED_MS;
      if (isUnused || (name.endsWith('.tmp') && isLeftBehind(path, name))) rmSync(path, { force: true });
    }
  }
}

/** No other field goes into a file, or comes out of one. */
function essentials({ fetchedAt, ttlMs, skills }: Listing): Listing {
  const offers = skills.map(({ name, uri, description, typedOnly }) => ({ name, uri, description, typedOnly }));
  return { fetchedAt, ttlMs, skills: offers };
}

function isListing(value: unknown): value is Listing {
  if (!isObject(value) || typeof value.fetchedAt !== 'number' || typeof value.ttlMs !== 'number') return false;
  return value.fetchedAt <= Date.now() && Array.isArray(value.skills) && value.skills.every(isOffer);
}

function isOffer(value: unknown): boolean {
  const hasTexts = ['name', 'uri', 'description'].every((field) => typeof at(value, field) === 'string');
  return hasTexts && typeof at(value, 'typedOnly') === 'boolean';
}

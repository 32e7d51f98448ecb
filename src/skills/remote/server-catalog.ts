import type { SkillFile } from '@modelcontextprotocol/client/ext/skills';
import { codeOf, messageOf } from '../../common/errors.js';
import type { Log } from '../../common/log.js';
import type { Listing, ManifestCache } from './manifest-cache.js';
import type { Manifest, Offer } from './manifest.js';
import type { Connector, FreshListing, SkillClient } from './skill-client.js';

export interface ServerCatalogParts {
  readonly server: string;
  readonly connector: Connector;
  readonly cache: ManifestCache;
  readonly cacheKey: string;
  readonly log: Log;
  /** Called after each refresh. */
  readonly changed: () => void;
}

const MAX_TTL_MS = 24 * 3600 * 1000;

/** One server's skills for one session: from the cache at first, and from the server once that is stale or used. */
export class ServerCatalog {
  /** Why the last refresh failed, if it did. */
  trouble: string | undefined;
  /** The server has shown that it lacks the extension. */
  hasNoSkills: boolean = false;
  readonly #parts: ServerCatalogParts;
  #listing: Listing | undefined;
  #client: Promise<SkillClient> | undefined;
  #refreshing: Promise<readonly Manifest[]> | undefined;
  #written: Promise<void> = Promise.resolve();
  #refused = 0;
  #isClosed = false;

  constructor(parts: ServerCatalogParts) {
    this.#parts = parts;
    this.#listing = parts.cache.read(parts.cacheKey);
  }

  get offers(): readonly Offer[] {
    return this.#listing?.skills ?? [];
  }

  /** Refreshes a listing that has outlived its `ttlMs`. If that fails, the old one stays on offer. */
  async freshen(): Promise<void> {
    const listing = this.#listing;
    const isFresh = listing && Date.now() - listing.fetchedAt < Math.min(listing.ttlMs, MAX_TTL_MS);
    if (!isFresh) await this.#refresh().catch(() => {});
  }

  /** The skill as the server lists it now. The cache has no say in what is approved or verified. */
  async manifest(name: string): Promise<Manifest | undefined> {
    const listed = (await this.#refresh()).find((skill) => skill.name === name || skill.uri === name);
    const mayBeUnlisted = !this.hasNoSkills && URL.canParse(name) && name.endsWith('/SKILL.md');
    return listed ?? (mayBeUnlisted ? (await this.#connected()).get(name) : undefined);
  }

  async read(manifest: Manifest, path?: string): Promise<SkillFile> {
    return (await this.#connected()).read(manifest, path);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([this.#client?.then((client) => client.close()), this.#written]);
  }

  #refresh(): Promise<readonly Manifest[]> {
    if (this.hasNoSkills) return Promise.resolve([]);
    return (this.#refreshing ??= this.#fetch().finally(() => (this.#refreshing = undefined)));
  }

  async #fetch(): Promise<readonly Manifest[]> {
    const { server, log } = this.#parts;
    try {
      const client = await this.#connected();
      const fresh = await client.list();
      this.#take(fresh);
      if (fresh === undefined) void client.close();
      return fresh?.skills ?? [];
    } catch (error) {
      const cause = messageOf(error);
      if (cause !== this.trouble && !this.#isClosed) log.warn({ server, cause }, "cannot list a server's skills");
      this.trouble = cause;
      throw error;
    }
  }

  #take(fresh: FreshListing | undefined): void {
    const { server, cache, cacheKey, log, changed } = this.#parts;
    const { skills = [], ttlMs = 0, refused = 0, isPublic = false } = fresh ?? {};
    const listing = (this.#listing = { fetchedAt: Date.now(), ttlMs, skills });
    this.hasNoSkills = fresh === undefined;
    this.trouble = undefined;
    if (refused > this.#refused)
      log.warn({ server, count: refused }, 'some skills are invalid, too large or unverifiable');
    this.#refused = refused;
    this.#written = this.#written
      .then(() => (isPublic ? cache.store(cacheKey, listing) : cache.forget(cacheKey)))
      .catch((error) =>
        log.debug({ server, cause: codeOf(error) ?? messageOf(error) }, 'cannot write the skill cache'),
      );
    changed();
  }

  /** The SDK is loaded, and a stdio server started, only when the cache will not do. */
  #connected(): Promise<SkillClient> {
    if (this.#isClosed) return Promise.reject(new Error('the session has ended.'));
    const { server, connector } = this.#parts;
    return (this.#client ??= import('./skill-client.js').then(({ SkillClient }) => new SkillClient(server, connector)));
  }
}

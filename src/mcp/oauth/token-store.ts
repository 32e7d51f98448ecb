import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type {
  AuthorizationServerMetadata,
  OAuthClientInformationMixed,
  OAuthTokens,
} from '@modelcontextprotocol/client';
import { codeOf } from '../../common/errors.js';
import { withLock } from '../../common/file-lock.js';
import { at, stringAt, tryParse } from '../../common/json.js';
import { userFolder } from '../../common/user-folders.js';

/** A login is for one name at one URL, so a server that takes another's name does not get its tokens. */
export interface ServerId {
  readonly name: string;
  readonly url: string;
}

/** What `acp-broker login` stores for one server. */
export interface Login {
  readonly version: 1;
  readonly tokens: OAuthTokens;
  /** When to replace the access token, in milliseconds since 1970. */
  readonly refreshAt?: number;
  readonly client: OAuthClientInformationMixed;
  /** The authorization server that the person signed in at. The refresh token goes to no other. */
  readonly authorizationServerUrl: string;
  readonly metadata?: AuthorizationServerMetadata;
  readonly resource?: string;
  /** The scopes for the next login to ask for: those of this one, and those that the server has asked for since. */
  readonly wantedScope?: string;
}

/** Longer than a request to the token endpoint may take. */
const STALE_LOCK_MS = 60_000;
const EARLY_REFRESH_MS = 30_000;

/** The policy takes all that lies in a folder called `credentials` for a credential. */
export function credentialsFolder(): string {
  return join(userFolder(process.env.XDG_CONFIG_HOME, '.config'), 'credentials');
}

/** Shortly before the token expires, so that it does not run out on its way to the server. */
export function refreshTime({ expires_in: seconds }: OAuthTokens): number | undefined {
  return seconds ? Date.now() + seconds * 1000 - Math.min(EARLY_REFRESH_MS, seconds * 100) : undefined;
}

/** The file of one login, which every broker of this user shares. */
export class TokenStore {
  readonly path: string;

  constructor({ name, url }: ServerId) {
    const { origin, pathname, search } = new URL(url);
    const identity = JSON.stringify([name, origin, pathname.replace(/\/$/, ''), search]);
    const digest = createHash('sha256').update(identity).digest('hex').slice(0, 32);
    this.path = join(credentialsFolder(), `${name.replace(/[^\w-]/g, '_').slice(0, 64)}-${digest}.json`);
  }

  /** A file that is damaged counts as no login, and the next login replaces it. */
  read(): Login | undefined {
    try {
      const login = tryParse(readFileSync(this.path, 'utf8'));
      const isWhole = at(login, 'version') === 1 && stringAt(login, 'tokens', 'access_token') !== undefined;
      return isWhole ? (login as Login) : undefined;
    } catch (error) {
      if (codeOf(error) === undefined) throw error;
      return undefined;
    }
  }

  /** Stores and gives what `change` makes of the login, while no other process changes it. */
  async update<T extends Login | undefined>(change: (login: Login | undefined) => T | Promise<T>): Promise<T> {
    this.prepare();
    return withLock(`${this.path}.lock`, STALE_LOCK_MS, async () => {
      const before = this.read();
      const after = await change(before);
      if (after === undefined || after === before) return after;
      // A reader takes no lock, so the file is replaced in one step.
      writeFileSync(`${this.path}.tmp`, `${JSON.stringify(after, undefined, 2)}\n`, { mode: 0o600, flush: true });
      renameSync(`${this.path}.tmp`, this.path);
      return after;
    });
  }

  /** Makes the folder, for its owner alone. */
  prepare(): void {
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    chmodSync(dirname(this.path), 0o700);
  }
}

import { Client, ProtocolError, SdkError, SdkErrorCode, type Transport } from '@modelcontextprotocol/client';
import { type SkillFile, SkillsClient, SkillVerificationError } from '@modelcontextprotocol/client/ext/skills';
import type { JsonObject } from '../../common/json.js';
import { packageVersion } from '../../common/version.js';
import { readFrontmatter } from '../frontmatter.js';
import { type Manifest, readManifests } from './manifest.js';

/** The way to one server. */
export interface Connector {
  /** How long it may take to say which revisions it speaks. */
  readonly probeMs: number;
  open(): Promise<Transport>;
  close(transport: Transport): Promise<void>;
  /** Completes "the server ...", without its address or credentials. */
  describe(error: unknown): string;
}

export interface FreshListing {
  readonly skills: readonly Manifest[];
  /** How many entries were invalid, past the limits, or without digests. */
  readonly refused: number;
  readonly ttlMs: number;
  readonly isPublic: boolean;
}

const MAX_PAGES = 64;
const REQUEST = { timeout: 20_000 };

/** The broker's own connection to a server's skills. No error of its quotes the server, whose text is not verified. */
export class SkillClient {
  readonly #server: string;
  readonly #connector: Connector;
  readonly #transports: Set<Transport> = new Set();
  #connection: Promise<SkillsClient> | undefined;
  #isClosed = false;

  constructor(server: string, connector: Connector) {
    this.#server = server;
    this.#connector = connector;
  }

  /** Gives `undefined` for a server without the extension. */
  list(): Promise<FreshListing | undefined> {
    return this.#use(async (client) => {
      if (!client.supported) return undefined;
      const { skills, invalid, ttlMs = 0, cacheScope } = await client.list({}, REQUEST);
      const manifests = readManifests(skills);
      const refused = invalid.length + skills.length - manifests.length;
      return { skills: manifests, refused, ttlMs, isPublic: cacheScope === 'public' };
    });
  }

  /** A skill by its URI, which is then also its name. A server need not list all that it serves. */
  get(uri: string): Promise<Manifest | undefined> {
    return this.#use(async (client) => {
      const [manifest] = readManifests([(await client.get(uri, REQUEST)).skill]);
      return manifest && { ...manifest, name: manifest.uri };
    });
  }

  /** One file, once its size and digest, and the frontmatter of a `SKILL.md`, have matched the manifest. */
  read({ entry }: Manifest, path?: string): Promise<SkillFile> {
    return this.#use((client) => client.read(entry, path, { ...REQUEST, cacheMode: 'bypass' }));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#disconnect();
  }

  async #use<T>(act: (client: SkillsClient) => Promise<T>): Promise<T> {
    const isReused = this.#connection !== undefined;
    const connection = (this.#connection ??= this.#connect('auto').catch(() => this.#connect('legacy')));
    let isConnected = false;
    try {
      const client = await connection;
      isConnected = true;
      return await act(client);
    } catch (error) {
      const fault = isConnected ? faultInAnswer(error) : undefined;
      if (fault === undefined && this.#connection === connection) await this.#disconnect();
      // The server may have restarted since the last use. These requests only read, so they can be sent again.
      if (fault === undefined && isReused && isConnected && !isTimeout(error)) return this.#use(act);
      const trouble = fault ?? (isTimeout(error) ? 'did not answer in time' : this.#connector.describe(error));
      throw new Error(`the MCP server "${this.#server}" ${trouble}.`, { cause: error });
    }
  }

  /** `auto` tries the newest revision first. An older server may not survive that, and gets a second connection. */
  async #connect(mode: 'auto' | 'legacy'): Promise<SkillsClient> {
    const transport = await this.#connector.open();
    if (this.#isClosed) throw new Error('the session has ended');
    this.#transports.add(transport);
    const options = {
      listMaxPages: MAX_PAGES,
      versionNegotiation: { mode, probe: { timeoutMs: this.#connector.probeMs } },
    };
    const client = new Client({ name: 'acp-broker', version: packageVersion() }, options);
    try {
      await client.connect(transport, REQUEST);
    } catch (error) {
      await this.#end(transport);
      throw error;
    }
    return new SkillsClient(client, { skipInvalid: true, parseFrontmatter });
  }

  async #disconnect(): Promise<void> {
    this.#connection = undefined;
    await Promise.all([...this.#transports].map((transport) => this.#end(transport)));
  }

  async #end(transport: Transport): Promise<void> {
    await this.#connector.close(transport);
    this.#transports.delete(transport);
  }
}

/** The SDK's own reader knows only a part of YAML. */
function parseFrontmatter(yaml: string): JsonObject {
  return readFrontmatter(`---\n${yaml}\n---\n`).fields;
}

/** What was wrong with an answer, if the connection itself is sound. */
function faultInAnswer(error: unknown): string | undefined {
  if (error instanceof SkillVerificationError) {
    if (error.reason === 'unlisted') return 'lists no such file for this skill';
    return `sent a file whose ${error.reason} does not match the skill's manifest, so it was withheld`;
  }
  if (error instanceof ProtocolError) return `answered with the error ${error.code}`;
  if (!(error instanceof SdkError)) return undefined;
  if (error.code === SdkErrorCode.ListPaginationExceeded) return `lists more than ${MAX_PAGES} pages of skills`;
  return error.code === SdkErrorCode.InvalidResult ? 'sent an answer that is not valid' : undefined;
}

function isTimeout(error: unknown): boolean {
  return error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
}

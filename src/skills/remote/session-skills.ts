import type { Session } from '../../acp/session.js';
import type { Message } from '../../acp/wire/message.js';
import type { Review } from '../../authorize/call.js';
import { callKey } from '../../common/call-key.js';
import { printable } from '../../common/printable.js';
import { within } from '../../common/within.js';
import { OWN_SERVER } from '../../config/config.js';
import { replaceCommand } from '../invocation.js';
import type { Manifest } from './manifest.js';
import type { ServerOffer } from './paging.js';
import type { ServerCatalog } from './server-catalog.js';
import { invokedText } from './skill-text.js';
import { type Command, type CommandList, typedCommand } from '../../acp/command-list.js';
import type { FeatureContext } from '../../feature.js';
import { gateAction } from '../../gate/index.js';
import { Consent, consent, skillName } from './consent.js';
import { LOAD_SKILL } from './definitions.js';

// The host's later frames wait behind a prompt, so a slow server must not hold it for long.
const INVOCATION_MS = 10_000;

/** The skills of one session's gated servers: what is on offer, and what has been loaded. */
export class SessionSkills {
  readonly consent: Consent;
  readonly catalogs: ReadonlyMap<string, ServerCatalog>;
  readonly #authorizer: FeatureContext['authorizer'];
  readonly #commandList: CommandList;
  readonly #session: Session;
  /** The manifests whose files may be read: the model's loads for the session, a typed command's for its turn. */
  readonly #readable: Record<'loaded' | 'typed', Map<string, Manifest>> = { loaded: new Map(), typed: new Map() };

  constructor(
    context: FeatureContext,
    commandList: CommandList,
    session: Session,
    catalogs: ReadonlyMap<string, ServerCatalog>,
  ) {
    this.#authorizer = context.authorizer;
    this.#commandList = commandList;
    this.#session = session;
    this.catalogs = catalogs;
    this.consent = new Consent(context.config);
  }

  get offers(): ServerOffer[] {
    return [...this.catalogs].flatMap(([server, catalog]) => catalog.offers.map((offer) => ({ ...offer, server })));
  }

  get commands(): Command[] {
    const commands = this.offers.map(({ server, name, description }) => ({
      name: `${server}:${name}`,
      description: printable(`${description.replace(/\s+/g, ' ').trim()} (from the MCP server ${server})`),
      hint: 'what to use it for',
    }));
    return commands.filter(({ name }) => printable(name) === name && !/\s/.test(name) && !this.#isAgents(name));
  }

  freshen(): void {
    for (const catalog of this.catalogs.values()) void catalog.freshen();
  }

  makeReadable(how: 'loaded' | 'typed', server: string, manifest: Manifest): void {
    for (const name of [manifest.name, manifest.uri]) this.#readable[how].set(callKey(server, name), manifest);
  }

  readable(server: string, name: string): Manifest | undefined {
    return this.#readable.typed.get(callKey(server, name)) ?? this.#readable.loaded.get(callKey(server, name));
  }

  /** Gives the prompt with a skill in place of its `/SERVER:NAME`. Typing that is consent for this invocation alone. */
  async invoke(prompt: Message): Promise<string | undefined> {
    const { name: typed = '', input = '' } = typedCommand(prompt) ?? {};
    const [server, catalog] = [...this.catalogs].find(([name]) => typed.startsWith(`${name}:`)) ?? [];
    if (server === undefined || catalog === undefined || this.#isAgents(typed)) return undefined;
    const name = typed.slice(server.length + 1);
    const fetched = await this.#fetch(server, catalog, name);
    if (fetched === undefined) return undefined;

    const action = gateAction(OWN_SERVER, LOAD_SKILL.name, { kind: 'skill', server, skill: name });
    const review: Review = () => consent('answered-elsewhere', 'a person typed its command');
    const outcome = await this.#authorizer.authorize(action, this.#session, { entry: 'command', review });
    if ('message' in outcome) throw new Error(outcome.message);
    this.makeReadable('typed', server, fetched.manifest);
    this.consent.activate({ server, name, loadedBy: 'person' });
    return replaceCommand(prompt, invokedText(server, fetched.manifest, fetched.body, input));
  }

  turnEnded(): void {
    this.#readable.typed.clear();
    this.freshen();
  }

  async close(): Promise<void> {
    await Promise.all([...this.catalogs.values()].map((catalog) => catalog.close()));
  }

  /** Gives `undefined` for a name that is no skill of the server's: it may mean something to the agent. */
  async #fetch(
    server: string,
    catalog: ServerCatalog,
    name: string,
  ): Promise<{ manifest: Manifest; body: string } | undefined> {
    const wasOffered = catalog.offers.some((offer) => offer.name === name);
    const inTime = async <T>(work: Promise<T>): Promise<T> => {
      if (await within(INVOCATION_MS, work)) return work;
      throw new Error(`the MCP server "${server}" did not answer in time.`);
    };
    const manifest = await inTime(catalog.manifest(name)).catch((error: unknown) => {
      if (wasOffered) throw error;
      return undefined;
    });
    if (manifest === undefined && wasOffered) throw new Error(`${skillName({ server, name })} is no longer offered.`);
    return manifest && { manifest, body: (await inTime(catalog.read(manifest))).body ?? '' };
  }

  #isAgents(command: string): boolean {
    return this.#commandList.isAgents(this.#session, command);
  }
}

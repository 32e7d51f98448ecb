import type { Session } from './session.js';
import { elementsAt, setMember } from './wire/json-text.js';
import { type Message, notificationFrame } from './wire/message.js';
import { BoundedMap } from '../common/bounded-map.js';
import { arrayAt, at, stringAt } from '../common/json.js';
import type { AgentView } from './connected-agent.js';
import type { SessionsView } from './sessions.js';
import type { SessionOrderedWriter } from './wire/session-order.js';

/** A slash command that the broker offers to the host. */
export interface Command {
  /** Without the slash, and without white space. */
  readonly name: string;
  readonly description: string;
  /** What to type after the name. */
  readonly hint?: string;
}

export type CommandProvider = (session: Session) => readonly Command[];

/** A list as the host has it. Each entry is JSON text, so the agent's cross as it wrote them. */
interface Listing {
  readonly agents: readonly string[];
  readonly brokers: readonly string[];
}

interface Parts {
  readonly agent: AgentView;
  readonly sessions: SessionsView;
  readonly toHost: Pick<SessionOrderedWriter, 'writeInOrder'>;
}

const NOTHING: Listing = { agents: [], brokers: [] };
const MAX_WAITING_LISTINGS = 100;

/** Adds the broker's commands to the agent's. Each list replaces the last at the host, so each must hold both. */
export class CommandList {
  readonly #parts: Parts;
  readonly #providers: CommandProvider[] = [];
  readonly #listings: WeakMap<Session, Listing> = new WeakMap();
  readonly #agentsNames: WeakMap<Session, Set<unknown>> = new WeakMap();
  /** By session id: lists that came before the session opened, or that its last opening left. */
  readonly #waiting: Map<string, Listing> = new BoundedMap(MAX_WAITING_LISTINGS);

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Of two commands with one name, the earlier provider's is listed. Either takes the place of the agent's. */
  add(provider: CommandProvider): void {
    this.#providers.push(provider);
  }

  /** Whether the agent's own latest list has a command of this name. A provider may ask while it is being called. */
  isAgents(session: Session, name: string): boolean {
    return this.#agentsNames.get(session)?.has(name) === true;
  }

  /** Sends the list again if the providers' commands differ from those that the host has. Safe at any time. */
  changed(session: Session): void {
    const listing = this.#listings.get(session);
    if (listing === undefined || this.#parts.sessions.of(session.id) !== session) return;
    const brokers = this.#entries(session, listing.agents);
    if (brokers.join() !== listing.brokers.join()) this.#send(session, { ...listing, brokers });
  }

  /**
   * Gives the JSON text to send in place of a frame that lists the agent's commands at `path`. A list may come before
   * the answer to `session/new`, and then has no session yet.
   */
  editCommands(sessionId: string, frame: Message, path: readonly string[]): string | undefined {
    if (this.#providers.length === 0 || !Array.isArray(at(frame.value, ...path))) return undefined;
    const owner = this.#parts.sessions.of(sessionId);
    // A subagent's list is its own.
    const session = owner?.id === sessionId ? owner : undefined;
    const agents = elementsAt(frame.text, path);
    const listing = { agents, brokers: session ? this.#entries(session, agents) : [] };
    if (session) this.#listings.set(session, listing);
    else this.#waiting.set(sessionId, listing);
    return listing.brokers.length === 0 ? undefined : setMember(frame.text, path, merged(listing));
  }

  sessionOpened(session: Session): void {
    if (this.#providers.length === 0) return;
    const earlier = this.#waiting.get(session.id) ?? NOTHING;
    this.#waiting.delete(session.id);
    if (this.#listings.has(session)) return this.changed(session);
    const listing = { agents: earlier.agents, brokers: this.#entries(session, earlier.agents) };
    if (listing.brokers.length > 0 || earlier.brokers.length > 0) this.#send(session, listing);
    else this.#listings.set(session, listing);
  }

  sessionClosed(session: Session): void {
    const listing = this.#listings.get(session);
    if (listing) this.#waiting.set(session.id, listing);
  }

  #entries(session: Session, agents: readonly string[]): string[] {
    this.#agentsNames.set(session, new Set(agents.map(nameOf)));
    const byName = new Map<string, string>();
    for (const command of this.#providers.flatMap((provide) => provide(session))) {
      if (!byName.has(command.name)) byName.set(command.name, this.#entry(command));
    }
    return [...byName.values()];
  }

  #entry({ name, description, hint }: Command): string {
    const input = hint === undefined ? undefined : { hint };
    if (this.#parts.agent.profile.protocol === 1) return JSON.stringify({ name, description, input });
    return JSON.stringify({ type: 'command', name, description, input: input && { type: 'text', ...input } });
  }

  #send(session: Session, listing: Listing): void {
    this.#listings.set(session, listing);
    const update = `{"sessionUpdate":"available_commands_update","availableCommands":${merged(listing)}}`;
    const params = `{"sessionId":${JSON.stringify(session.id)},"update":${update}}`;
    this.#parts.toHost.writeInOrder(session.id, notificationFrame('session/update', params));
  }
}

export interface TypedCommand {
  readonly name: string;
  /** What follows the name. */
  readonly input: string;
}

/** The `/NAME` that a `session/prompt` starts with. */
export function typedCommand(prompt: Message): TypedCommand | undefined {
  const [first] = arrayAt(prompt.params, 'prompt');
  const text = stringAt(first, 'type') === 'text' ? stringAt(first, 'text') : undefined;
  const [, name, input = ''] = /^\/(\S+)\s*(.*)$/s.exec(text ?? '') ?? [];
  return name === undefined ? undefined : { name: name.normalize(), input };
}

function merged({ agents, brokers }: Listing): string {
  const taken = new Set(brokers.map(nameOf));
  return `[${[...agents.filter((entry) => !taken.has(nameOf(entry))), ...brokers].join(',')}]`;
}

function nameOf(entry: string): string | undefined {
  return stringAt(JSON.parse(entry), 'name');
}

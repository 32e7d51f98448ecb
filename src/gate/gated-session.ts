import { headerList, type McpServerEntry, serverName, stdioType } from '../acp/mcp-servers.js';
import type { Session } from '../acp/session.js';
import type { Opinion, Reviewed } from '../authorize/review.js';
import { messageOf } from '../common/errors.js';
import { OWN_SERVER } from '../config/config.js';
import type { OpenBackend } from '../mcp/backend.js';
import { bridgeCommand } from '../mcp/bridge-command.js';
import { Endpoint } from '../mcp/endpoint/endpoint.js';
import type { Entrance } from '../mcp/endpoint/listener.js';
import { ownServer, type ServedTool } from './own-server.js';
import type { OwnTool } from './own-tool.js';
import { type Screen, screened } from '../mcp/screened.js';
import type { RealServer } from '../mcp/upstream/connection.js';
import type { Patience } from '../mcp/upstream/flight.js';
import { Link } from '../mcp/upstream/link.js';
import { readTarget, type Target } from '../mcp/upstream/target.js';
import type { FeatureContext } from '../feature.js';
import { CallGuard } from './call-guard.js';
import { gateAction } from './gate-action.js';
import { screenCalls } from './screen-calls.js';

const THROUGH_TO_GATE: Opinion = {
  effect: 'answered-elsewhere',
  grounds: { cause: 'gate', reason: 'the gate decides when the call gets there' },
};

/** One session's part of the gate: its endpoints, its guard, and the real servers behind them. */
export class GatedSession {
  readonly callGuard: CallGuard;
  readonly entrance: Entrance;
  /** The real servers, by name. */
  readonly targets: Map<string, Target> = new Map();
  readonly #context: FeatureContext;
  readonly #session: Session;
  readonly #ownTools: ServedTool[] = [];
  readonly #screens: ((server: string) => Screen)[] = [];
  #turn: AbortController = new AbortController();
  #settle!: () => void;

  constructor(context: FeatureContext, session: Session, entrance: Entrance) {
    this.#context = context;
    this.#session = session;
    this.entrance = entrance;
    this.callGuard = new CallGuard(context, session, new Promise((resolve) => (this.#settle = resolve)));
  }

  /** Puts the gate in the place of a server. Throws if it cannot, rather than leave that server open to the agent. */
  gate(name: string, patience: Patience): void {
    const { log } = this.#context;
    const [entry, ...others] = this.#session.servers.filter((each) => serverName(each) === name);
    if (entry === undefined) return log.warn({ server: name }, 'the session has no server of this name to gate');
    if (others.length > 0) throw new Error(`cannot gate the server "${name}": the session has several of that name`);

    const onTrouble = (trouble: string): void => log.warn({ server: name }, `a gated server ${trouble}`);
    const server: RealServer = { name, target: this.#readTarget(name, entry), patience, onTrouble };
    const calls = screenCalls(name, this.callGuard);
    const screen: Screen = async (exchange) => {
      for (const screenFor of this.#screens) await screenFor(name)(exchange);
      await calls(exchange);
    };
    const replacement = this.#serve(name, (toClient) => screened(new Link(server, toClient), screen));
    this.#session.servers = this.#session.servers.map((each) => (each === entry ? replacement : each));
    this.targets.set(name, server.target);
  }

  /** Adds tools to the broker's own server. */
  addTools(tools: readonly ServedTool[]): void {
    this.#ownTools.push(...tools);
  }

  /** Adds a check that sees each request for a real server before its tool calls are judged. None can be removed. */
  addScreen(screenFor: (server: string) => Screen): void {
    this.#screens.push(screenFor);
  }

  addOwnServer(): void {
    const others = this.#session.servers.filter((entry) => serverName(entry) !== OWN_SERVER);
    if (others.length < this.#session.servers.length) {
      this.#context.log.warn({ server: OWN_SERVER }, "the broker's own server replaces the host's server of this name");
    }
    this.#session.servers = [...others, this.#serve(OWN_SERVER, () => ownServer(this.#ownTools))];
  }

  /** A tool of the broker's own, with each call judged by its effect. */
  guard(tool: OwnTool): ServedTool {
    const { definition } = tool;
    return {
      definition,
      call: async (args, exchange) => {
        const action = gateAction(OWN_SERVER, definition.name, tool.effect(args));
        const call = { server: OWN_SERVER, tool: definition.name, args };
        const { approval } = await this.callGuard.admit({ ...call, action, allowReads: tool.allowReads }, exchange);
        return tool.run(args, AbortSignal.any([exchange.signal, this.#turn.signal]), approval);
      },
    };
  }

  /** A request that is provably about a call that will come to the gate is not put to a person twice. */
  review(call: Reviewed): Opinion | undefined {
    const { action, request } = call;
    if (request.entry === 'gate') return this.callGuard.review(call);
    const isOwnTool = (tool: string): boolean => this.#ownTools.some(({ definition }) => definition.name === tool);
    const comesToGate =
      (request.entry === 'permission' || request.entry === 'hook') &&
      action.kind === 'mcp' &&
      action.caveat === undefined &&
      (this.targets.has(action.server) || (action.server === OWN_SERVER && isOwnTool(action.tool)));
    if (!comesToGate) return undefined;
    if (request.entry === 'permission') this.callGuard.agentCalls.requested(call);
    return THROUGH_TO_GATE;
  }

  opened(): void {
    this.#settle();
  }

  turnEnded(): void {
    this.callGuard.agentCalls.turnEnded();
    this.#turn.abort();
    this.#turn = new AbortController();
  }

  close(): Promise<void> {
    this.#settle();
    this.turnEnded();
    return this.entrance.close();
  }

  /** A stdio server starts as it would under the agent: in the session's folder, with the agent's environment. */
  #readTarget(name: string, entry: unknown): Target {
    const { PATH, HOME } = process.env;
    const env = { PATH, HOME, ...this.#context.agent.env };
    try {
      return readTarget(entry, { cwd: this.#session.cwd, env });
    } catch (error) {
      throw new Error(`cannot gate the server "${name}": ${messageOf(error)}`, { cause: error });
    }
  }

  #serve(name: string, openBackend: OpenBackend): McpServerEntry {
    const { transports, protocol } = this.#context.agent.profile;
    const address = this.entrance.add(name, new Endpoint(openBackend));
    if (transports.includes('http')) {
      const headers = headerList(address.headers);
      return { type: 'http', name, url: address.url, headers };
    }
    if (!transports.includes('stdio')) throw new Error(`the agent has no MCP transport for the server "${name}"`);
    return { ...stdioType(protocol), name, ...bridgeCommand(address) };
  }
}

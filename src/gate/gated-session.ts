import { headerList, type McpServerEntry, serverName, stdioType } from '../acp/mcp-servers.js';
import type { Session } from '../acp/session.js';
import type { Opinion, Reviewed } from '../authorize/call.js';
import { messageOf } from '../common/errors.js';
import { OWN_SERVER } from '../config/config.js';
import type { OpenBackend } from '../mcp/backend.js';
import { bridgeCommand } from '../mcp/bridge/command.js';
import { Endpoint } from '../mcp/endpoint/endpoint.js';
import type { SessionRoutes } from '../mcp/endpoint/listener.js';
import { ownServer, type ServedTool } from './own-server.js';
import type { OwnTool } from './own-tool.js';
import { type RequestFilter, withFilter } from '../mcp/request-filter.js';
import type { RealServer } from '../mcp/upstream/target.js';
import type { Timeouts } from '../mcp/upstream/timeouts.js';
import { Upstream } from '../mcp/upstream/upstream.js';
import { readTarget, type Target } from '../mcp/upstream/target.js';
import type { FeatureContext } from '../feature.js';
import { CallGuard } from './call-guard.js';
import { gateAction } from './gate-action.js';
import { callFilter } from './call-filter.js';

const THROUGH_TO_GATE: Opinion = {
  effect: 'answered-elsewhere',
  grounds: { cause: 'gate', reason: 'the gate decides when the call gets there' },
};

/** One session's part of the gate: its endpoints, its guard, and the real servers behind them. */
export class GatedSession {
  readonly callGuard: CallGuard;
  readonly routes: SessionRoutes;
  /** The real servers, by name. */
  readonly targets: Map<string, Target> = new Map();
  readonly #context: FeatureContext;
  readonly #session: Session;
  readonly #ownTools: ServedTool[] = [];
  readonly #filters: ((server: string) => RequestFilter)[] = [];
  #turn: AbortController = new AbortController();
  #markOpened!: () => void;

  constructor(context: FeatureContext, session: Session, routes: SessionRoutes) {
    this.#context = context;
    this.#session = session;
    this.routes = routes;
    this.callGuard = new CallGuard(context, session, new Promise((resolve) => (this.#markOpened = resolve)));
  }

  /** Puts the gate in the place of a server. Throws if it cannot, rather than leave that server open to the agent. */
  gate(name: string, timeouts: Timeouts): void {
    const { log } = this.#context;
    const [entry, ...others] = this.#session.servers.filter((each) => serverName(each) === name);
    if (entry === undefined) return log.warn({ server: name }, 'the session has no server of this name to gate');
    if (others.length > 0) throw new Error(`cannot gate the server "${name}": the session has several of that name`);

    const onFailure = (cause: string): void => log.warn({ server: name }, `a gated server ${cause}`);
    const server: RealServer = { name, target: this.#readTarget(name, entry), timeouts, onFailure };
    const calls = callFilter(name, this.callGuard);
    const filter: RequestFilter = async (exchange) => {
      for (const filterFor of this.#filters) await filterFor(name)(exchange);
      await calls(exchange);
    };
    const replacement = this.#serve(name, (toClient) => withFilter(new Upstream(server, toClient), filter));
    this.#session.servers = this.#session.servers.map((each) => (each === entry ? replacement : each));
    this.targets.set(name, server.target);
  }

  /** Adds tools to the broker's own server. */
  addTools(tools: readonly ServedTool[]): void {
    this.#ownTools.push(...tools);
  }

  /** Adds a check that sees each request for a real server before its tool calls are judged. None can be removed. */
  addFilter(filterFor: (server: string) => RequestFilter): void {
    this.#filters.push(filterFor);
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
    this.#markOpened();
  }

  turnEnded(): void {
    this.callGuard.agentCalls.turnEnded();
    this.#turn.abort();
    this.#turn = new AbortController();
  }

  close(): Promise<void> {
    this.#markOpened();
    this.turnEnded();
    return this.routes.close();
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
    const address = this.routes.add(name, new Endpoint(openBackend));
    if (transports.includes('http')) {
      const headers = headerList(address.headers);
      return { type: 'http', name, url: address.url, headers };
    }
    if (!transports.includes('stdio')) throw new Error(`the agent has no MCP transport for the server "${name}"`);
    return { ...stdioType(protocol), name, ...bridgeCommand(address) };
  }
}

import { headerList, type McpServerEntry, serverName, stdioType } from '../acp/mcp-servers.js';
import type { Session } from '../acp/session.js';
import type { Ruling } from '../authorize/request.js';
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
import type { Core } from '../broker/core.js';
import type { AgentRequest } from '../feature.js';
import { CallGuard } from './call-guard.js';
import { gateAction, screenCalls } from './screen-calls.js';

const THROUGH_TO_GATE: Ruling = {
  verdict: 'allow',
  cause: 'gate',
  reason: 'the gate decides when the call gets there',
};

/** One session's part of the gate: its endpoints, its callGuard, and the real servers behind them. */
export class GatedSession {
  readonly callGuard: CallGuard;
  readonly entrance: Entrance;
  /** The real servers, by name. */
  readonly targets: Map<string, Target> = new Map();
  /** Sees each request for a real server before its tool calls are judged. */
  screen: ((server: string) => Screen) | undefined;
  readonly #core: Core;
  readonly #session: Session;
  #ownTools: readonly ServedTool[] = [];
  #turn: AbortController = new AbortController();
  #settle!: () => void;

  constructor(core: Core, session: Session, entrance: Entrance) {
    this.#core = core;
    this.#session = session;
    this.entrance = entrance;
    this.callGuard = new CallGuard(core, session, new Promise((resolve) => (this.#settle = resolve)));
  }

  /** Puts the gate in the place of a server. Throws if it cannot, rather than leave that server open to the agent. */
  gate(name: string, patience: Patience): void {
    const { log } = this.#core;
    const [entry, ...others] = this.#session.servers.filter((each) => serverName(each) === name);
    if (entry === undefined) return log.warn({ server: name }, 'the session has no server of this name to gate');
    if (others.length > 0) throw new Error(`cannot gate the server "${name}": the session has several of that name`);

    const onTrouble = (trouble: string): void => log.warn({ server: name }, `a gated server ${trouble}`);
    const server: RealServer = { name, target: this.#readTarget(name, entry), patience, onTrouble };
    const calls = screenCalls(name, this.callGuard);
    const screen: Screen = async (exchange) => {
      await this.screen?.(name)(exchange);
      await calls(exchange);
    };
    const replacement = this.#serve(name, (toClient) => screened(new Link(server, toClient), screen));
    this.#session.servers = this.#session.servers.map((each) => (each === entry ? replacement : each));
    this.targets.set(name, server.target);
  }

  addOwnServer(tools: readonly ServedTool[]): void {
    const others = this.#session.servers.filter((entry) => serverName(entry) !== OWN_SERVER);
    if (others.length < this.#session.servers.length) {
      this.#core.log.warn({ server: OWN_SERVER }, "the broker's own server replaces the host's server of this name");
    }
    this.#ownTools = tools;
    this.#session.servers = [...others, this.#serve(OWN_SERVER, () => ownServer(tools))];
  }

  /** A tool of the broker's own, with each call judged by its effect. */
  guard(tool: OwnTool): ServedTool {
    const { definition } = tool;
    return {
      definition,
      call: async (args, exchange) => {
        const action = gateAction(OWN_SERVER, definition.name, tool.effect(args));
        const call = { server: OWN_SERVER, tool: definition.name, args };
        await this.callGuard.admit({ ...call, action, decide: tool.decide?.bind(tool) }, exchange);
        return tool.run(args, AbortSignal.any([exchange.signal, this.#turn.signal]));
      },
    };
  }

  /** A request that is provably about a call that will come to the gate is not put to a person twice. */
  review(request: AgentRequest, ruling: Ruling): Ruling {
    const { action } = request;
    const isOwnTool = (tool: string): boolean => this.#ownTools.some(({ definition }) => definition.name === tool);
    const comesToGate =
      action.kind === 'mcp' &&
      action.caveat === undefined &&
      (this.targets.has(action.server) || (action.server === OWN_SERVER && isOwnTool(action.tool)));
    if (!comesToGate) return this.callGuard.review(action, ruling);
    this.callGuard.agentCalls.requested(request);
    return ruling.verdict === 'ask' ? THROUGH_TO_GATE : ruling;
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
    const env = { PATH, HOME, ...this.#core.circumstances(this.#session).agentEnv };
    try {
      return readTarget(entry, { cwd: this.#session.cwd, env });
    } catch (error) {
      throw new Error(`cannot gate the server "${name}": ${messageOf(error)}`, { cause: error });
    }
  }

  #serve(name: string, openBackend: OpenBackend): McpServerEntry {
    const { transports, protocol } = this.#core.agent;
    const address = this.entrance.add(name, new Endpoint(openBackend));
    if (transports.includes('http')) {
      const headers = headerList(address.headers);
      return { type: 'http', name, url: address.url, headers };
    }
    if (!transports.includes('stdio')) throw new Error(`the agent has no MCP transport for the server "${name}"`);
    return { ...stdioType(protocol), name, ...bridgeCommand(address) };
  }
}

import type { Readable, Writable } from 'node:stream';
import { notificationFrame } from '../acp/wire/message.js';
import type { PendingEvents, ResolveResult } from '../authorize/pending.js';
import type { Answerer, PendingRequest } from '../authorize/request.js';
import { createLog, type Log, writeStderr } from '../common/log.js';
import type { Feature, FeatureContext } from '../feature.js';
import type { BrokerParts } from './parts.js';
import type { Prepared } from './prepare.js';
import { startRelay } from './relay.js';
import { Router } from './router.js';
import { createParts } from './wiring.js';

/** One side of the broker. The broker reads `input` and writes `output`. */
export interface Endpoint {
  readonly input: Readable;
  readonly output: Writable;
}

export interface Connections {
  readonly host: Endpoint;
  readonly agent: Endpoint & {
    /** The environment that the agent was started with. See `agentEnvironment`. */
    readonly env?: Readonly<Record<string, string | undefined>>;
    /** Its process and its command, which show whether it runs in a container or on another machine. */
    readonly pid?: number;
    readonly command?: readonly string[];
  };
  /** By default, JSON lines on stderr. */
  readonly log?: Log;
  /** Takes each line of the agent's that is not JSON. By default they go to stderr. */
  readonly onAgentText?: (line: Buffer) => void;
}

export interface Broker {
  /** The requests that wait for a person, oldest first. */
  pending(): PendingRequest[];
  /** Answers a pending request in the host's place, and withdraws the host's prompt. */
  resolve(id: string, optionId: string): ResolveResult;
  on<E extends keyof PendingEvents>(event: E, listener: (...args: PendingEvents[E]) => void): void;
  /** Cancels what is pending and ends both outputs. */
  close(): Promise<void>;
  /** Settles once the broker has let go of everything, with the error that stopped it if one did. */
  readonly closed: Promise<Error | undefined>;
}

/** What the command line needs on top, to tie the broker to a process. */
export interface RunningBroker extends Broker {
  /** Cancels what is pending and approves nothing more, while frames still cross. */
  windDown(): void;
}

/** Runs the broker for one host and one agent. */
export async function startBroker(prepared: Prepared, connections: Connections): Promise<RunningBroker> {
  const { host, agent, log = createLog('info'), onAgentText = writeStderr } = connections;
  const common = await createParts(prepared, { toHost: host.output, toAgent: agent.output, agentEnv: agent.env, log });
  const { authorizer, toHost, toAgent } = common;
  const features = await startFeatures(prepared, common);

  let stop: (by: Answerer, error?: Error) => void;
  const stopped = new Promise<Error | undefined>((resolve) => {
    stop = (by, error) => {
      authorizer.stop(by);
      relays.fromHost.stop();
      relays.fromAgent.stop();
      resolve(error);
    };
  });
  const fail = (error: unknown): void => stop('shutdown', error instanceof Error ? error : new Error(String(error)));
  const parts: BrokerParts = { ...common, features, fail };
  const router = new Router(parts, agent);
  const relays = startRelay(parts, router, { hostInput: host.input, agentInput: agent.input, divert: onAgentText });

  // The agent may have more to say after its input has ended, so only the end of its output stops the broker.
  const hostLeft = (): void => {
    authorizer.stop('host-exit');
    toAgent.end();
  };
  void Promise.race([relays.fromHost.done, toHost.finished]).then(hostLeft);
  void toAgent.finished.then(() => authorizer.stop('agent-exit'));
  void relays.fromAgent.done.then(() => stop('agent-exit'));

  const closed = stopped.then(async (error) => {
    host.input.pause();
    router.sessions.endAll();
    common.agentResponses.close();
    toAgent.end();
    toHost.end();
    await closeFeatures(features);
    authorizer.close();
    return error;
  });
  return {
    closed,
    pending: () => authorizer.pending.list(),
    resolve: (id, optionId) => authorizer.pending.resolve(id, optionId, 'embedder'),
    on: (event, listener) => void authorizer.pending.on(event, listener as never),
    windDown: () => authorizer.stop('shutdown'),
    close: async () => {
      stop('shutdown');
      await closed;
    },
  };
}

async function startFeatures(prepared: Prepared, parts: Omit<BrokerParts, 'features' | 'fail'>): Promise<Feature[]> {
  const { config, log, agent, sessions, authorizer, toHost, commands, notices, agentResponses } = parts;
  const askAgent: FeatureContext['askAgent'] = (method, params) => agentResponses.ask(method, params);
  const cancelTurn: FeatureContext['cancelTurn'] = ({ id }) =>
    parts.toAgent.send(notificationFrame('session/cancel', JSON.stringify({ sessionId: id })));
  const started: Feature[] = [];
  try {
    const context = { config, log, agent, sessions, authorizer, toHost, commands, notices, askAgent, cancelTurn };
    await prepared.startFeatures(context, (each) => started.push(each));
    return started;
  } catch (error) {
    await closeFeatures(started);
    authorizer.close();
    throw error;
  }
}

async function closeFeatures(features: readonly Feature[]): Promise<void> {
  await Promise.allSettled(features.map(async (feature) => feature.close?.()));
}

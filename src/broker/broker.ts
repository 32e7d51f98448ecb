import type { Readable, Writable } from 'node:stream';
import { FrameWriter } from '../acp/wire/frame-writer.js';
import type { PendingEvents, ResolveResult } from '../authorize/pending.js';
import type { Answerer, PendingRequest } from '../authorize/request.js';
import { createLog, type Log, writeStderr } from '../common/log.js';
import { Core } from './core.js';
import { Desk } from './desk.js';
import type { Feature } from '../feature.js';
import { Recorder } from '../authorize/audit/recorder.js';
import type { Prepared } from './prepare.js';
import { startRelay } from './relay.js';
import { Router } from './router.js';

/** One side of the broker. The broker reads `input` and writes `output`. */
export interface Endpoint {
  readonly input: Readable;
  readonly output: Writable;
}

export interface Connections {
  readonly host: Endpoint;
  /** `env` is the environment that the agent was started with. See `agentEnvironment`. */
  readonly agent: Endpoint & { readonly env?: Readonly<Record<string, string | undefined>> };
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

// Reading a little ahead of an agent that has stopped reading lets the broker see that the host has left.
const READ_AHEAD_BYTES = 1024 * 1024;

/** Wires the parts together for one host and one agent. */
export async function startBroker(prepared: Prepared, connections: Connections): Promise<RunningBroker> {
  const { config, judge, audit } = prepared;
  const { host, agent, log = createLog('info'), onAgentText = writeStderr } = connections;
  const toHost = new FrameWriter(host.output);
  const toAgent = new FrameWriter(agent.output, READ_AHEAD_BYTES);
  const desk = new Desk(config, new Recorder(audit, log), toHost);
  const core = new Core({ config, log, judge, desk, toHost, toAgent, agentEnv: agent.env });
  core.features = await startFeatures(prepared, core);

  let stop: (by: Answerer, error?: Error) => void;
  const stopped = new Promise<Error | undefined>((resolve) => {
    stop = (by, error) => {
      desk.close(by);
      relays.fromHost.stop();
      relays.fromAgent.stop();
      resolve(error);
    };
  });
  const failed = (error: unknown): void => stop('shutdown', error instanceof Error ? error : new Error(String(error)));
  const router = new Router(core, failed);
  const relays = startRelay(core, router, {
    hostInput: host.input,
    agentInput: agent.input,
    divert: onAgentText,
    failed,
  });

  // The agent may have more to say after its input has ended, so only the end of its output stops the broker.
  const hostLeft = (): void => {
    desk.close('host-exit');
    toAgent.end();
  };
  void Promise.race([relays.fromHost.done, toHost.finished]).then(hostLeft);
  void toAgent.finished.then(() => desk.close('agent-exit'));
  void relays.fromAgent.done.then(() => stop('agent-exit'));

  const closed = stopped.then(async (error) => {
    host.input.pause();
    router.sessions.endAll();
    toAgent.end();
    toHost.end();
    await closeFeatures(core.features);
    audit?.close();
    return error;
  });
  return {
    closed,
    pending: () => desk.pending.list(),
    resolve: (id, optionId) => desk.pending.resolve(id, optionId, 'embedder'),
    on: (event, listener) => void desk.pending.on(event, listener as never),
    windDown: () => desk.close('shutdown'),
    close: async () => {
      stop('shutdown');
      await closed;
    },
  };
}

async function startFeatures({ features, audit }: Prepared, core: Core): Promise<Feature[]> {
  const started: Feature[] = [];
  try {
    for (const start of features) started.push(await start(core));
    return started;
  } catch (error) {
    await closeFeatures(started);
    audit?.close();
    throw error;
  }
}

async function closeFeatures(features: readonly Feature[]): Promise<void> {
  await Promise.allSettled(features.map(async (feature) => feature.close?.()));
}

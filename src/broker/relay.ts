import type { Readable } from 'node:stream';
import { FrameRelay, type FrameRelayOptions } from '../acp/wire/frame-relay.js';
import { MAX_FRAME_BYTES, type OversizeListener } from '../acp/wire/line-buffer.js';
import { errorFrame, INVALID_REQUEST, toMessage } from '../acp/wire/message.js';
import type { FrameWriter } from '../acp/wire/frame-writer.js';
import type { Route } from '../acp/wire/routing.js';
import { skipTextChunks } from '../acp/wire/text-chunks.js';
import type { BrokerParts } from './parts.js';
import type { Router } from './router.js';

export interface RelayOptions {
  readonly hostInput: Readable;
  readonly agentInput: Readable;
  readonly divert: NonNullable<FrameRelayOptions['divert']>;
}

/** Starts both directions. */
export function startRelay(
  parts: BrokerParts,
  router: Router,
  options: RelayOptions,
): { fromHost: FrameRelay; fromAgent: FrameRelay } {
  const { toHost, toAgent, log, fail: failed } = parts;
  const { divert } = options;
  const hostRoute: Route = (message) => router.fromHost(message);
  const agentRoute: Route = (message) => router.fromAgent(message);

  const oversize = (side: string, sender: FrameWriter, receiver: FrameWriter, route: Route): OversizeListener => {
    const cause = `a frame from the ${side} is larger than the limit of ${MAX_FRAME_BYTES / 2 ** 20} MiB, and was refused`;
    return {
      refused: () => log.error({}, cause),
      // Whoever waits for the lost frame gets an error in its place.
      identified: ({ id, isResponse }) => {
        const error = errorFrame(id, INVALID_REQUEST, cause);
        if (!isResponse) return sender.send(error);
        void Promise.resolve(route(toMessage(error, JSON.parse(error)))).then((routing) => {
          if (!routing?.drop) receiver.send(error);
        });
      },
    };
  };

  return {
    fromHost: new FrameRelay({
      from: options.hostInput,
      to: toAgent,
      route: hostRoute,
      oversize: oversize('host', toHost, toAgent, hostRoute),
      failed,
    }),
    fromAgent: new FrameRelay({
      from: options.agentInput,
      to: toHost,
      route: agentRoute,
      oversize: oversize('agent', toAgent, toHost, agentRoute),
      // While frames wait, text has to be parsed to see whether it is their session's.
      skip: (bytes, start) => (toHost.holdsFrames ? start : skipTextChunks(bytes, start)),
      divert,
      failed,
    }),
  };
}

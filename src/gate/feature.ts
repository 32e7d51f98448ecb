import type { Session } from '../acp/session.js';
import { type Config, hasOwnServer } from '../config/config.js';
import type { Feature, FeatureContext } from '../feature.js';
import { Listener } from '../mcp/endpoint/listener.js';
import type { Timeouts } from '../mcp/upstream/timeouts.js';
import { GatedSession } from './gated-session.js';
import { readTimeouts } from './read-timeouts.js';

/** Adds to a session's part of the gate, with `addTools` and `addFilter`. Its real servers are gated by then. */
export type GateExtension = (session: Session, gated: GatedSession) => void;

/** `--gate`, and the broker's own MCP server. */
export interface Gate extends Feature {
  extend(extension: GateExtension): void;
}

export function load(_config: Config): (context: FeatureContext) => Promise<Gate> {
  const timeouts = readTimeouts(process.env);
  return (context) => startGate(context, timeouts);
}

async function startGate(context: FeatureContext, timeouts: Timeouts): Promise<Gate> {
  const { agent, authorizer, config } = context;
  const listener = await Listener.start();
  const extensions: GateExtension[] = [];
  const sessions = new Map<Session, GatedSession>();
  const closing = new Set<Promise<unknown>>();

  authorizer.addReview((call) => sessions.get(call.session)?.review(call));
  authorizer.pending.on('answered', (request, { outcome, by }) => {
    const session = context.sessions.of(request.sessionId);
    if (session && request.askedBy === 'agent' && outcome === 'allow' && by !== 'rule') {
      const expected = sessions.get(session)?.callGuard.agentCalls.expectedFor(request);
      if (expected) authorizer.expectApproved(session, expected);
    }
  });

  return {
    extend: (extension) => void extensions.push(extension),
    prepareSession(session): void {
      // An agent that keeps a live session's servers would go on using the old secret.
      const kept =
        agent.dialect.keepsServers && session.source?.id === session.id ? sessions.get(session.source) : undefined;
      const gated = new GatedSession(context, session, listener.openRoutes(kept?.routes.authorization));
      sessions.set(session, gated);
      for (const name of config.gate) gated.gate(name, timeouts);
      for (const extend of extensions) extend(session, gated);
      if (hasOwnServer(config)) gated.addOwnServer();
    },
    sessionOpened: (session) => sessions.get(session)?.opened(),
    turnEnded: (session) => sessions.get(session)?.turnEnded(),
    sessionClosed(session): void {
      const closed = Promise.allSettled([sessions.get(session)?.close()]);
      sessions.delete(session);
      closing.add(closed);
      void closed.then(() => closing.delete(closed));
    },
    async close(): Promise<void> {
      await Promise.all(closing);
      await listener.close();
    },
  };
}

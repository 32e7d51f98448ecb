import type { Session } from '../acp/session.js';
import { type Config, hasOwnServer } from '../config/config.js';
import { Listener } from '../mcp/endpoint/listener.js';
import type { OwnTool } from './own-tool.js';
import type { Patience } from '../mcp/upstream/flight.js';
import type { Core } from '../broker/core.js';
import type { Feature, FeatureFactory } from '../feature.js';
import { GatedSession } from './gated-session.js';
import { readPatience } from './patience.js';
import type { McpSkills } from '../skills/remote/mcp-skills.js';

export type OwnToolFactory = (core: Core, session: Session) => OwnTool;

/** `--gate`, and the broker's own MCP server. */
export async function load(config: Config): Promise<FeatureFactory> {
  const patience = readPatience(process.env);
  const ownTools = config.sandboxShell ? [await (await import('../sandbox/feature.js')).loadSandboxShell(config)] : [];
  return (core) => startGate(core, patience, ownTools);
}

export async function startGate(core: Core, patience: Patience, ownTools: readonly OwnToolFactory[]): Promise<Feature> {
  const skills = await startSkills(core);
  const listener = await Listener.start();
  const sessions = new Map<Session, GatedSession>();
  const closing = new Set<Promise<unknown>>();

  core.desk.pending.on('answered', (request, { outcome }) => {
    const session = core.sessionOf(request.sessionId);
    if (session && request.askedBy === 'agent' && outcome === 'allow') {
      sessions.get(session)?.callGuard.agentCalls.approved(request);
    }
  });

  return {
    prepareSession(session): void {
      // An agent that keeps a live session's servers would go on knocking with the old secret.
      const kept =
        core.dialect.keepsServers && session.source?.id === session.id ? sessions.get(session.source) : undefined;
      const gated = new GatedSession(core, session, listener.openEntrance(kept?.entrance.authorization));
      sessions.set(session, gated);
      for (const name of core.config.gate) gated.gate(name, patience);
      if (!hasOwnServer(core.config)) return;
      const guarded = ownTools.map((create) => gated.guard(create(core, session)));
      gated.addOwnServer([...guarded, ...(skills?.prepare(session, gated) ?? [])]);
    },
    sessionOpened(session): void {
      skills?.opened(session);
      sessions.get(session)?.opened();
    },
    editPrompt: skills && ((session, prompt) => skills.editPrompt(session, prompt)),
    review: (request, ruling) => sessions.get(request.session)?.review(request, ruling) ?? ruling,
    turnEnded(session): void {
      sessions.get(session)?.turnEnded();
      skills?.turnEnded(session);
    },
    sessionClosed(session): void {
      const closed = Promise.allSettled([sessions.get(session)?.close(), skills?.close(session)]);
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

async function startSkills(core: Core): Promise<McpSkills | undefined> {
  if (!core.config.skills || core.config.gate.length === 0) return undefined;
  return new (await import('../skills/remote/mcp-skills.js')).McpSkills(core);
}

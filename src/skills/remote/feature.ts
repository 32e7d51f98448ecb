import type { Session } from '../../acp/session.js';
import { BoundedMap } from '../../common/bounded-map.js';
import type { Config } from '../../config/config.js';
import type { Feature, FeatureContext } from '../../feature.js';
import type { Gate } from '../../gate/index.js';
import type { ActiveSkill } from './consent.js';
import { cacheFolder, ManifestCache } from './manifest-cache.js';
import { openCatalogs } from './open-catalogs.js';
import { readFilter } from './read-filter.js';
import { SessionSkills } from './session-skills.js';
import { SkillTools } from './skill-tools.js';

const REMEMBERED_SESSIONS = 1000;

/** Joins the skills of gated servers to the gate, the command list and each session's life. */
export function load(_config: Config): typeof startServerSkills {
  return startServerSkills;
}

function startServerSkills(context: FeatureContext, gate: Gate): Feature {
  const { commands } = context;
  const cache = new ManifestCache(cacheFolder(process.env));
  const sessions = new Map<Session, SessionSkills>();
  /** By session id. A reopened session has lost its approvals, but its conversation still holds these skills. */
  const wereActive = new BoundedMap<string, readonly ActiveSkill[]>(REMEMBERED_SESSIONS);
  let closing: Promise<unknown> = Promise.resolve();

  commands.add((session) => sessions.get(session)?.commands ?? []);
  context.authorizer.addReview(({ session, action, ruling }) =>
    sessions.get(session)?.consent.review(action, ruling.verdict === 'ask'),
  );
  // This waits for no server.
  gate.extend((session, gated) => {
    const catalogs = openCatalogs(gated.targets, { cache, log: context.log, changed: () => commands.changed(session) });
    const skills = new SessionSkills(context, commands, session, catalogs);
    sessions.set(session, skills);
    gated.addFilter((server) => readFilter(server, skills, gated.callGuard));
    gated.addTools(new SkillTools(skills, gated.callGuard).tools);
    skills.freshen();
  });

  return {
    sessionOpened(session): void {
      // A fork's conversation holds the skills of its source.
      const inherited = session.source && sessions.get(session.source)?.consent.active;
      const active = inherited ?? wereActive.get(session.source?.id ?? session.id) ?? [];
      for (const skill of active) sessions.get(session)?.consent.activate(skill);
    },
    editPrompt: (session, prompt) => sessions.get(session)?.invoke(prompt),
    turnEnded: (session) => sessions.get(session)?.turnEnded(),
    sessionClosed(session): void {
      const skills = sessions.get(session);
      sessions.delete(session);
      if (skills?.consent.active.length) wereActive.set(session.id, skills.consent.active);
      closing = Promise.allSettled([closing, skills?.close()]).then(() => {});
    },
    close: async () => void (await closing),
  };
}

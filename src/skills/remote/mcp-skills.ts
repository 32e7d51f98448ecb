import type { Session } from '../../acp/session.js';
import type { Message } from '../../acp/wire/message.js';
import { BoundedMap } from '../../common/bounded-map.js';
import type { ServedTool } from '../../gate/own-server.js';
import { cacheFolder, ManifestCache } from './manifest-cache.js';
import { commandListOf } from '../command-list.js';
import type { Core } from '../../broker/core.js';
import type { GatedSession } from '../../gate/gated-session.js';
import type { ActiveSkill } from './consent.js';
import { screenReads } from './screen-reads.js';
import { SessionSkills } from './session-skills.js';
import { openCatalogs } from './open-catalogs.js';
import { SkillTools } from './skill-tools.js';

const REMEMBERED_SESSIONS = 1000;

/** Joins the skills of gated servers to the gate, the command list and each session's life. */
export class McpSkills {
  readonly #core: Core;
  readonly #cache: ManifestCache = new ManifestCache(cacheFolder(process.env));
  readonly #sessions: Map<Session, SessionSkills> = new Map();
  /** By session id. A reopened session has lost its approvals, but its conversation still holds these skills. */
  readonly #wereActive: Map<string, readonly ActiveSkill[]> = new BoundedMap(REMEMBERED_SESSIONS);

  constructor(core: Core) {
    this.#core = core;
    commandListOf(core).add((session) => this.#sessions.get(session)?.commands ?? []);
  }

  /** Gives the session's tools for the broker's own server. It does not wait for any server. */
  prepare(session: Session, gated: GatedSession): readonly ServedTool[] {
    const core = this.#core;
    const changed = (): void => commandListOf(core).changed(session);
    const catalogs = openCatalogs(gated.targets, { cache: this.#cache, log: core.log, changed });
    const skills = new SessionSkills(core, session, catalogs);
    this.#sessions.set(session, skills);
    gated.callGuard.review = (action, ruling) => skills.consent.review(action, ruling);
    gated.screen = (server) => screenReads(server, skills, gated.callGuard);
    skills.freshen();
    return new SkillTools(skills, gated.callGuard).tools;
  }

  opened(session: Session): void {
    // A fork's conversation holds the skills of its source.
    const inherited = session.source && this.#sessions.get(session.source)?.consent.active;
    for (const skill of inherited ?? this.#wereActive.get(session.source?.id ?? session.id) ?? [])
      this.#sessions.get(session)?.consent.activate(skill);
  }

  editPrompt(session: Session, prompt: Message): Promise<string | undefined> | undefined {
    return this.#sessions.get(session)?.invoke(prompt);
  }

  turnEnded(session: Session): void {
    this.#sessions.get(session)?.turnEnded();
  }

  async close(session: Session): Promise<void> {
    const skills = this.#sessions.get(session);
    this.#sessions.delete(session);
    if (skills?.consent.active.length) this.#wereActive.set(session.id, skills.consent.active);
    await skills?.close();
  }
}

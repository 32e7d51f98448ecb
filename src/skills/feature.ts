import { homedir } from 'node:os';
import type { Session } from '../acp/session.js';
import { messageOf } from '../common/errors.js';
import type { Config } from '../config/config.js';
import { type Catalog, discoverSkills } from './local/discover.js';
import { invocationText, replaceCommand } from './invocation.js';
import { loadSkill, type Skill } from './local/skill.js';
import { type Command, typedCommand } from '../acp/command-list.js';
import type { Feature, FeatureContext } from '../feature.js';

/** Offers local skills as commands, and invokes the one that a prompt starts with. */
export function load(_config: Config): typeof startSkills {
  return startSkills;
}

function startSkills(context: FeatureContext): Feature {
  const catalogs = new WeakMap<Session, Catalog>();
  const { commands } = context;
  // Anyone can put a skill in a repository, so it does not get to say what the agent's `/clear` or `/logout` means.
  const isOffered = (session: Session, { scope, name }: Skill): boolean =>
    scope === 'user' || !commands.isAgents(session, name);
  commands.add((session) =>
    [...(catalogs.get(session)?.skills.values() ?? [])].filter((skill) => isOffered(session, skill)).map(commandFor),
  );
  return {
    prepareSession: async (session) => {
      const catalog = await discoverSkills(homedir(), session.cwd);
      catalogs.set(session, catalog);
      if (catalog.refused.length === 0) return;
      context.log.warn({ count: catalog.refused.length }, 'some skills were refused: "acp-broker skills" says why');
    },
    editPrompt: async (session, prompt) => {
      const [catalog, command] = [catalogs.get(session), typedCommand(prompt)];
      const skill = command && catalog?.skills.get(command.name);
      if (!catalog || !command || !skill || !isOffered(session, skill)) return undefined;
      return replaceCommand(prompt, invocationText(await invoke(skill, catalog, session), command.input));
    },
  };
}

function commandFor({ name, description, hint }: Skill): Command {
  // Some hosts send a command at once, with no chance to type more, unless it declares an input.
  return { name, description, hint: hint ?? 'what to use it for' };
}

/** Grants the session what the skill may read, and gives the skill as it is now. */
async function invoke(offered: Skill, catalog: Catalog, session: Session): Promise<Skill> {
  // Read again: the text and the links may have changed since the session opened.
  const skill = await loadSkill(offered, catalog.surroundings).catch((error) => {
    throw new Error(`the skill in ${offered.folder} can no longer be used: ${messageOf(error)}`);
  });
  const added = skill.readable.filter((path) => !session.readGrants.some((grant) => grant.path === path));
  session.readGrants.push(...added.map((path) => ({ path })));
  return skill;
}

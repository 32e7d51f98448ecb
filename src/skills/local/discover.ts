import { readdir, realpath } from 'node:fs/promises';
import { basename, isAbsolute, join } from 'node:path';
import { codeOf, messageOf } from '../../common/errors.js';
import { CONTAINERS, findProjectContainers, MAX_SEARCHED_FOLDERS } from './containers.js';
import { type Candidate, loadSkill, type Skill, type Surroundings } from './skill.js';

/** A skill that is not offered. */
export interface SetAside extends Candidate {
  readonly name: string;
  readonly reason: string;
}

export interface Catalog {
  readonly surroundings: Surroundings;
  /** By name, in order of precedence. */
  readonly skills: ReadonlyMap<string, Skill>;
  readonly shadowed: readonly SetAside[];
  readonly refused: readonly SetAside[];
}

/** Finds the user's skills and those of the project at `cwd`. Of two with one name, the first that is sound wins. */
export async function discoverSkills(home: string, cwd: string): Promise<Catalog> {
  const project = isAbsolute(cwd) ? await realpath(cwd).catch(() => undefined) : undefined;
  const surroundings = { home: await realpath(home).catch(() => home), project };
  const skills = new Map<string, Skill>();
  const shadowed: SetAside[] = [];
  const refused: SetAside[] = [];
  const refuse = (candidate: Candidate, reason: string): void =>
    void refused.push({ name: basename(candidate.folder), ...candidate, reason });

  const searched = project === undefined ? { containers: [], complete: true } : await findProjectContainers(cwd);
  const users = CONTAINERS.map((name) => join(home, name));
  const containers = [...new Set([...users, ...searched.containers])];
  for (const container of containers) {
    const scope = users.includes(container) ? 'user' : 'project';
    const skillsFolder = join(container, 'skills');
    const names = await folderNames(skillsFolder).catch(
      (error) => void refuse({ folder: skillsFolder, scope }, messageOf(error)),
    );
    for (const name of names ?? []) {
      const candidate: Candidate = { folder: join(skillsFolder, name), scope };
      const skill = await loadSkill(candidate, surroundings).catch((error) => void refuse(candidate, messageOf(error)));
      const winner = skill && skills.get(skill.name);
      if (winner) shadowed.push({ name: winner.name, ...candidate, reason: `${winner.folder} comes first` });
      else if (skill) skills.set(skill.name, skill);
    }
  }
  if (!searched.complete) {
    refuse({ folder: cwd, scope: 'project' }, `only the top ${MAX_SEARCHED_FOLDERS} of its folders were searched`);
  }
  return { surroundings, skills, shadowed, refused };
}

/** Hidden folders are an agent's own bookkeeping, such as Codex's `.system`. */
async function folderNames(skillsFolder: string): Promise<string[]> {
  try {
    const entries = await readdir(skillsFolder, { withFileTypes: true });
    return entries.flatMap((entry) => (entry.isFile() || entry.name.startsWith('.') ? [] : [entry.name])).sort();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return [];
    throw error;
  }
}

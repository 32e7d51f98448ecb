import { readFile, realpath, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { decodeText } from '../../common/decode-text.js';
import { codeOf } from '../../common/errors.js';
import type { JsonObject } from '../../common/json.js';
import { isCredential } from '../../policy/credentials.js';
import { isInside } from '../../policy/paths.js';
import { readFrontmatter } from '../frontmatter.js';
import { LEAVES_PROJECT, leavesProject } from './project-links.js';
import { checkPaths, type RefusedPath } from './skill-paths.js';

/** Real paths. */
export interface Surroundings {
  readonly home: string;
  readonly project: string | undefined;
}

/** A folder that may hold a skill. */
export interface Candidate {
  /** As it was found: it may be a link. */
  readonly folder: string;
  readonly scope: 'user' | 'project';
}

export interface Skill extends Candidate {
  readonly name: string;
  readonly description: string;
  readonly hint: string | undefined;
  /** `disable-model-invocation` is set. */
  readonly typedOnly: boolean;
  readonly body: string;
  /** What invoking it lets the session read. */
  readonly readable: readonly string[];
  readonly refusedPaths: readonly RefusedPath[];
}

export const SKILL_FILE = 'SKILL.md';
const MAX_SKILL_BYTES = 1024 * 1024;
const MAX_DESCRIPTION_LENGTH = 1024;
// No colon: `/SERVER:NAME` is the command for a server's skill.
const COMMAND_NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}._-]*$/u;

/** Reads and checks a skill as it is now. Throws an error that says why it is refused. */
export async function loadSkill(candidate: Candidate, { home, project }: Surroundings): Promise<Skill> {
  const { folder, scope } = candidate;
  const realFolder = await realpath(folder).catch(explain('its folder is a link that leads nowhere'));
  const realFile = await realpath(join(folder, SKILL_FILE)).catch(explain(`it has no ${SKILL_FILE}`));
  const inProject = (path: string): boolean => project !== undefined && isInside(path, project);
  // In a session that is opened at the home, the user's skills are still the user's.
  const editable = inProject(home) ? undefined : project;
  // A user's skill that is kept in the project is as much the model's to edit as the project's own.
  const isUsers = scope === 'user' && (!inProject(realFolder) || inProject(home));
  if (!isUsers && !(inProject(realFolder) && inProject(realFile))) throw new Error(LEAVES_PROJECT);
  if (await leavesProject(join(folder, SKILL_FILE), editable)) throw new Error(LEAVES_PROJECT);
  if (isInside(home, realFolder)) throw new Error('its folder is a link to the home, or to a folder above it');

  const { fields, body } = readFrontmatter(await readSkillFile(realFile), { lenient: true });
  const name = checkName(fields, basename(folder));
  const paths = await checkPaths(fields.paths, { realFolder, home, project: editable, mayLeave: isUsers });
  const own = [folder, realFolder, ...(isInside(realFile, realFolder) ? [] : [realFile])];
  return {
    folder,
    scope,
    name,
    description: (textOf(fields.description) ?? `The skill ${name}`).slice(0, MAX_DESCRIPTION_LENGTH),
    hint: textOf(fields['argument-hint']),
    typedOnly: /^(true|yes)$/i.test(textOf(fields['disable-model-invocation']) ?? ''),
    body,
    readable: [...new Set([...own.filter((path) => !isCredential(path)), ...paths.granted])],
    refusedPaths: paths.refused,
  };
}

async function readSkillFile(path: string): Promise<string> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error(`its ${SKILL_FILE} is not a file`);
  if (stats.size > MAX_SKILL_BYTES) throw new Error(`its ${SKILL_FILE} is larger than 1 MiB`);
  return decodeText(await readFile(path));
}

function checkName(fields: JsonObject, folderName: string): string {
  const name = textOf(fields.name)?.normalize();
  if (name === undefined) throw new Error(`the frontmatter has no name; add "name: ${folderName}"`);
  if (name !== folderName.normalize()) throw new Error(`its name "${name}" is not its folder's, "${folderName}"`);
  if (!COMMAND_NAME.test(name)) throw new Error('its name must be made of letters, digits, "-", "_" and "."');
  return name;
}

/** A scalar on one line. YAML reads `name: 404` as a number. */
function textOf(value: unknown): string | undefined {
  const isScalar = typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
  return (isScalar && String(value).replace(/\s+/g, ' ').trim()) || undefined;
}

function explain(whenMissing: string): (error: unknown) => never {
  return (error) => {
    throw codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR' ? new Error(whenMissing) : error;
  };
}

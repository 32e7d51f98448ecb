import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { UsageError } from '../common/errors.js';
import { printable } from '../common/printable.js';
import { describeFlags, type FlagTable, HELP_FLAG, parseFlags } from '../config/flags.js';
import { CONTAINERS } from '../skills/local/containers.js';
import { type Catalog, discoverSkills, type SetAside } from '../skills/local/discover.js';
import { type Skill, SKILL_FILE } from '../skills/local/skill.js';

const FLAGS = {
  cwd: { value: 'DIR', help: "The project, as a session's cwd (default: the current folder)" },
  json: { help: 'Print JSON' },
  ...HELP_FLAG,
} as const satisfies FlagTable;

const HELP = `Usage: acp-broker skills [options]

Lists the local skills that --skills would offer, and those that are shadowed or refused.

${describeFlags(FLAGS)}`;

export async function run(argv: readonly string[]): Promise<number> {
  const { values, positionals, rest = [] } = parseFlags(argv, FLAGS);
  const [extra] = [...positionals, ...rest];
  if (extra !== undefined) throw new UsageError(`skills takes no argument; got "${extra}". Name a project with --cwd`);
  process.stdout.write(`${values.help ? HELP : await report(resolve(values.cwd ?? '.'), values.json === true)}\n`);
  return 0;
}

async function report(cwd: string, json: boolean): Promise<string> {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new UsageError(`--cwd: ${cwd} is not a folder`);
  const catalog = await discoverSkills(homedir(), cwd);
  return json ? JSON.stringify(asJson(catalog), undefined, 2) : asLines(catalog).map(printable).join('\n');
}

function asJson({ skills, shadowed, refused }: Catalog): object {
  const found = [...skills.values()].map(({ name, description, scope, folder, typedOnly, readable, refusedPaths }) => ({
    name,
    description,
    scope,
    folder,
    file: join(folder, SKILL_FILE),
    typedOnly,
    readable,
    refusedPaths,
  }));
  return { version: 1, skills: found, shadowed, refused };
}

function asLines({ skills, shadowed, refused }: Catalog): string[] {
  const none = `No skills found. They go in skills/NAME/${SKILL_FILE} under ${CONTAINERS.join(', ')}, in the home or the project.`;
  return [
    ...(skills.size === 0 ? [none] : ['Skills', ...[...skills.values()].flatMap(describeSkill)]),
    ...describeSetAside('Shadowed', shadowed),
    ...describeSetAside('Refused', refused),
  ];
}

function describeSkill({ name, description, scope, folder, typedOnly, refusedPaths }: Skill): string[] {
  return [
    `  /${name}  ${folder} (${scope}${typedOnly ? ', typed only' : ''})`,
    `    ${description}`,
    ...refusedPaths.map(({ entry, reason }) => `    path "${entry}" refused: ${reason}`),
  ];
}

function describeSetAside(heading: string, entries: readonly SetAside[]): string[] {
  const lines = entries.flatMap(({ folder, scope, reason }) => [`  ${folder} (${scope})`, `    ${reason}`]);
  return lines.length === 0 ? [] : ['', heading, ...lines];
}

// How a part of a confined command is started outside, once that has been admitted.
import { delimiter, join } from 'node:path';
import type { OutsideRun } from '../../authorize/outside-run.js';
import { type CommandStep, isKnownWord } from '../../policy/shell/step.js';
import type { Environment } from '../layout/job.js';
import { findProgram } from '../paths.js';
import type { ClientRequest } from '../channel/channel.js';
import type { Program } from './unconfined.js';

export interface OutsideTerms {
  /** The environment of the agent's shell. A confined command has no say in it. */
  readonly env: Environment;
  /** Its `PATH`, without the folders that a command can write. */
  readonly trustedPath: string;
  /** The folders that a command can write. */
  readonly folders: readonly string[];
  /** Whether the command has a loop. Otherwise each part runs once. */
  readonly repeats: boolean;
  /** Runs a program that has been admitted, and gives its exit code. */
  run(program: Program, request: ClientRequest): Promise<number>;
}

/** git would take any folder that holds `HEAD`, `objects` and `refs` for a repository, and obey its `config`. */
const NO_BARE_REPOSITORIES = { 'safe.bareRepository': 'explicit' };
/** A command can make a submodule with settings of its own, which a plain `git fetch` would enter and obey. */
const NO_SUBMODULES = { 'submodule.recurse': 'false', 'fetch.recurseSubmodules': 'false', 'core.fsmonitor': 'false' };

export function outsideProgram(
  step: CommandStep,
  run: OutsideRun,
  request: ClientRequest,
  terms: OutsideTerms,
): Program {
  const { cwd, wasSeen, repository } = run;
  const name = step.words[0]!.value;
  // A program in the workspace comes last, and only where a person has seen the command.
  const PATH = [terms.trustedPath, ...(wasSeen && terms.env.PATH ? [terms.env.PATH] : [])].join(delimiter);
  const path = name.includes('/') ? name : findProgram(name, PATH);
  if (path === undefined) throw new Error(`${name} is not installed`);

  const assigned = step.assignments.map((word) => {
    const [variable = '', value] = word.value.split(/=(.*)/s, 2);
    return [variable, isKnownWord(word) ? value : request.env[variable]];
  });
  const { top, isPinned } = repository ?? {};
  const pinned = top === undefined ? { GIT_DIR: '/dev/null' } : { GIT_DIR: join(top, '.git'), GIT_WORK_TREE: top };
  const env = withGitSettings(terms.env, { ...NO_BARE_REPOSITORIES, ...(repository && NO_SUBMODULES) });
  return {
    path,
    args: request.args,
    cwd,
    env: { ...env, ...(isPinned && pinned), PATH, PWD: cwd, ...Object.fromEntries(assigned) },
  };
}

export function withGitSettings(env: Environment, settings: Readonly<Record<string, string>>): Environment {
  const count = Number(env.GIT_CONFIG_COUNT ?? 0);
  const added = Object.entries(settings);
  const variables = added.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${count + index}`, key],
    [`GIT_CONFIG_VALUE_${count + index}`, value],
  ]);
  return { ...env, ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(count + added.length) };
}

// Holds a confined command's request to run one of its parts outside against what was approved.
import { basename, delimiter, join, resolve } from 'node:path';
import { type CommandStep, isLiteral, type Word } from '../../policy/shell/step.js';
import { checkoutOf, realOrUndefined } from '../../workspace/worktree-records.js';
import type { Environment } from '../layout/job.js';
import { isPlantable } from '../layout/search-path.js';
import { findProgram, isInsideAny, statsOf } from '../paths.js';
import { sessionsFolder } from '../run/session-folder.js';
import type { ClientRequest } from './channel.js';
import { OUTSIDE_MARK } from './opinion.js';
import type { Program } from './unconfined.js';

export interface OutsideTerms {
  /** The environment of the agent's shell. A confined command has no say in it. */
  readonly env: Environment;
  /** Its `PATH`, without the folders that a command can write. */
  readonly trustedPath: string;
  /** The folders that a command can write. */
  readonly folders: readonly string[];
  /** Whether a person saw the command. Otherwise a rule approved it, and nobody has seen what else it does. */
  readonly wasSeen: boolean;
  /** Whether the command has a loop. Otherwise each part runs once. */
  readonly repeats: boolean;
  /** Called after each program, before the command goes on. */
  readonly afterwards: () => Promise<void>;
}

/** git would take any folder that holds `HEAD`, `objects` and `refs` for a repository, and obey its `config`. */
const NO_BARE_REPOSITORIES = { 'safe.bareRepository': 'explicit' };
/** A command can make a submodule with settings of its own, which a plain `git fetch` would enter and obey. */
const NO_SUBMODULES = { 'submodule.recurse': 'false', 'fetch.recurseSubmodules': 'false', 'core.fsmonitor': 'false' };
/** `--upload-pack`, `--receive-pack` and `--exec`, which git also takes when they are cut short. */
const NAMES_PROGRAM = /^--(upl|rece|exe?c?(=|$))/;
const HOW_TO_ASK = `To ask, make "${OUTSIDE_MARK}" its first line`;

type Asked = Pick<ClientRequest, 'cwd' | 'args' | 'env'>;

/** Whether a word is sure to reach the program as the policy read it. */
export function isKnown(word: Word): boolean {
  return isLiteral(word) && !/^~|^\w+=~/.test(word.source);
}

/** Throws if the request is not for what was approved. */
export function approvedProgram(step: CommandStep, request: Asked, terms: OutsideTerms): Program {
  const { args } = request;
  const name = step.words[0]!.value;
  if (!wordsMatch(step.words.slice(1), args)) throw new Error('its arguments are not those that were approved');
  const cwd = realOrUndefined(request.cwd);
  if (cwd === undefined || !step.folders.some((folder) => folder === undefined || realOrUndefined(folder) === cwd)) {
    throw new Error('its folder is not the one that was approved, or exists only in the sandbox');
  }
  // A program in the workspace comes last, and only where a person has seen the command.
  const PATH = [terms.trustedPath, ...(terms.wasSeen && terms.env.PATH ? [terms.env.PATH] : [])].join(delimiter);
  const path = name.includes('/') ? name : findProgram(name, PATH);
  if (path === undefined) throw new Error(`${name} is not installed`);

  const assigned = step.assignments.map((word) => {
    const [variable = '', value] = word.value.split(/=(.*)/s, 2);
    return [variable, isKnown(word) ? value : request.env[variable]];
  });
  const usesGit = /^(git|gh|glab)$/.test(basename(name));
  const repository = usesGit && !terms.wasSeen ? pinRepository(args, cwd, terms.folders) : {};
  if (basename(name) === 'git' && !terms.wasSeen) checkGitArguments(args, cwd, terms);
  const settings = { ...NO_BARE_REPOSITORIES, ...(usesGit && !terms.wasSeen ? NO_SUBMODULES : {}) };
  const env = {
    ...withGitSettings(terms.env, settings),
    ...repository,
    PATH,
    PWD: cwd,
    ...Object.fromEntries(assigned),
  };
  return { path, args, cwd, env };
}

/** A word that is known only at run time stands for one argument if it is a quoted output, and otherwise for any number. */
function wordsMatch(approved: readonly Word[], args: readonly string[]): boolean {
  let starts = [0];
  for (const word of approved) {
    const [first = Infinity] = starts;
    if (isKnown(word)) starts = starts.filter((start) => args[start] === word.value).map((start) => start + 1);
    else if (word.unknown === 'output') starts = starts.map((start) => start + 1);
    else starts = [...args.keys(), args.length].filter((index) => index >= first);
  }
  return starts.includes(args.length);
}

/**
 * A confined command can make a repository whose settings start any program. So a rule for `git fetch` holds only in
 * the session's own repositories, whose settings are protected.
 */
function pinRepository(args: readonly string[], cwd: string, folders: readonly string[]): Environment {
  const folder = gitStartsIn(args, cwd);
  const top = checkoutOf(folder);
  const isOwn = top === undefined || folders.includes(top) || !isInsideAny(top, [...folders, sessionsFolder()]);
  if (!isOwn || args.some((arg) => arg.startsWith('--git-dir'))) {
    throw new Error(`a rule covers it only in the session's own repository. ${HOW_TO_ASK}`);
  }
  if ((!args.includes('-C') && folders.includes(folder)) || args[0] === 'clone') return {};
  // Otherwise a repository could appear in a subfolder between this check and the start.
  return top === undefined ? { GIT_DIR: '/dev/null' } : { GIT_DIR: join(top, '.git'), GIT_WORK_TREE: top };
}

/** A rule such as `Bash(git push *)` is about the network. It does not let git start a program that the command chose. */
function checkGitArguments(args: readonly string[], cwd: string, { env, folders }: OutsideTerms): void {
  const startsProgram = (arg: string): boolean =>
    NAMES_PROGRAM.test(arg) || (args.includes('clone') ? /^-[a-z]*u/ : /^--recu(?!.*=(no|check)$)/).test(arg);
  // A push to a folder runs the hooks of the repository there.
  const isMadeRepository = (arg: string): boolean => {
    const named = arg.replace(/^(--repo=)?(file:\/\/)?/, '').replace(/^~(?=\/)/, () => env.HOME ?? '~');
    const path = resolve(gitStartsIn(args, cwd), named);
    const isRepository = ['/HEAD', '/.git', '.git'].some((ending) => statsOf(path + ending) !== undefined);
    return isRepository && isPlantable(path, [...folders, sessionsFolder()]);
  };
  const refused =
    args.find(startsProgram) ??
    (args.includes('push') ? args.slice(args.indexOf('push') + 1).find(isMadeRepository) : undefined);
  if (refused !== undefined) {
    throw new Error(`a rule does not cover ${refused}, by which git could start any program. ${HOW_TO_ASK}`);
  }
}

function gitStartsIn(args: readonly string[], cwd: string): string {
  const moves = args.filter((_, index) => args[index - 1] === '-C');
  return realOrUndefined(resolve(cwd, ...moves)) ?? cwd;
}

function withGitSettings(env: Environment, settings: Readonly<Record<string, string>>): Environment {
  const count = Number(env.GIT_CONFIG_COUNT ?? 0);
  const added = Object.entries(settings);
  const variables = added.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${count + index}`, key],
    [`GIT_CONFIG_VALUE_${count + index}`, value],
  ]);
  return { ...env, ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(count + added.length) };
}

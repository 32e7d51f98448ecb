// What a push, a pull and a pull request all have to know: the repository, its remotes, and the branch that it is on.
import type { Facts, Repository } from '../../facts.js';
import { isInside, under } from '../../paths.js';
import { isHarmlessAssignment, isShadowed } from '../../shell/environment.js';
import { type CommandStep, isLiteral, systemName, textsOf, type Word } from '../../shell/step.js';
import type { Command } from '../program.js';
import { gitCommandsIn, parseGit } from './command.js';

/** A repository as a command finds it, after the earlier commands of its line. */
export interface Checkout extends Repository {
  /** The branches that it may be on: a `git switch` can fail. Absent if they cannot be told. */
  readonly branches: readonly string[] | undefined;
  /** Those that the line itself makes, and whose settings therefore cannot be read yet. */
  readonly made: readonly string[];
}

export const BRANCH_NAME = /^(?!HEAD$|(?:refs|heads|tags|remotes)\/|.*\.\.)\w[\w./+-]*$/i;
/** The git commands that neither switch branch nor change a setting, by their subcommand and arguments. */
const STAYS = new RegExp(
  `^(?:(?:add|commit|rm|mv|status|log|diff|show|grep|blame|describe|fetch|pull|push|merge|merge-base|cherry-pick|revert|` +
    `reset|restore|rev-\\w+|ls-\\w+|stash(?! branch)|worktree list|config --get|remote get-url|checkout --)(?: .*)?|` +
    `rebase [^-]\\S*|remote(?: -v)?|branch(?: (?:-[arv]+|--show-current|--list))*|branch -[dD] .*)$`,
  's',
);
const SWITCHES = /^(?:checkout|switch)(?: -q)?(?: -[bc] (\S+)(?: [^-]\S*)?| (\S+))$/;
const CHANGES_SETUP =
  /^(?:(?:export|declare|typeset|set|unset|source|\.) |gh (?:pr (?:checkout|co|merge|close)|co|repo (?!view)|issue develop))/;
const RUNS_SCRIPT = /\/|^(?:node|python3?|ruby|perl|(?:ba|z)?sh)$/;

/** `undefined` unless it is the system's own program, its words are known, and it runs in one repository. */
export function checkoutOf({ name, words, step, facts }: Command, path = '.'): Checkout | undefined {
  const [folder, ...others] = step.folders.map((each) => each && facts.realPath(under(each, path)));
  const repository = folder === undefined ? undefined : facts.repository(folder);
  if (!repository || others.some((each) => !each || facts.repository(each)?.top !== repository.top)) return undefined;
  const isSystems = words === step.words && systemName(words[0]!) === name && !isShadowed(name, folder!, facts);
  if (!isSystems || !words.every(isLiteral) || step.unbounded || !step.assignments.every(isHarmlessAssignment))
    return undefined;
  return afterEarlier(repository, step, facts, path);
}

/** What `git branch --show-current` prints, if the line leaves no doubt about that. */
export function currentBranch(
  args: readonly string[],
  folder: string,
  facts: Facts,
  step: CommandStep,
): string | undefined {
  const isAsked = /^(?:branch\0--show-current|rev-parse\0--abbrev-ref\0HEAD)$/.test(args.join('\0'));
  const real = isAsked && facts.canEnter(folder) ? facts.realPath(folder) : undefined;
  const repository = real === undefined ? undefined : facts.repository(real);
  const [branch = '', ...others] = (repository && afterEarlier(repository, step, facts, '.')?.branches) ?? [];
  // Beside a tag of that name, `rev-parse` prints `heads/` before it.
  const isSure =
    others.length === 0 && BRANCH_NAME.test(branch) && !facts.gitRef(repository!.top, `refs/tags/${branch}`);
  // A rebase that has stopped leaves no branch, and then nothing is printed.
  const mayStop = (words: readonly Word[]): boolean =>
    /^(?:pull|rebase)$/.test(gitCommandsIn([words])[0]?.subcommand ?? '') &&
    !step.succeeded?.some((each) => each.words === words);
  if (step.earlier.some(mayStop)) return undefined;
  // In a loop a command is among its own earlier ones, and those that follow it have not been read yet.
  return isSure && !step.unbounded && !step.earlier.includes(step.words) ? branch : undefined;
}

function afterEarlier(repository: Repository, step: CommandStep, facts: Facts, path: string): Checkout | undefined {
  if (step.earlier.some((each) => CHANGES_SETUP.test(textsOf(each).join(' ')))) return undefined;
  const { top } = repository;
  const made: string[] = [];
  const current = /^refs\/heads\/(.+)/.exec(facts.gitRef(top, 'HEAD') ?? '')?.[1];
  let branches = current === undefined ? undefined : [current];
  for (const earlier of step.earlier) {
    const [git] = gitCommandsIn([earlier]);
    if (!git && earlier[0] && RUNS_SCRIPT.test(systemName(earlier[0]))) branches = undefined;
    const text = [git?.subcommand, ...(git?.args ?? [])].join(' ');
    if (!git || (STAYS.test(text) && !git.isUnsure)) continue;
    const [, created, branch = created] = SWITCHES.exec(text) ?? [];
    if (branch === undefined || !BRANCH_NAME.test(branch)) return undefined;
    const exists = facts.gitRef(top, `refs/heads/${branch}`) === `refs/heads/${branch}`;
    if (!exists) made.push(branch);
    // It may have failed, run in another repository, or been given a file's name.
    const isHere = path === '.' && earlier[0]!.value === 'git' && git.options.length === 0;
    const succeeded = step.succeeded?.some(
      (each) => each.words === earlier && `${each.folders}` === `${step.folders}` && each.assignments.length === 0,
    );
    branches = isHere && succeeded && (exists || created) ? [branch] : branches && [...new Set([...branches, branch])];
  }
  return { ...repository, made, branches };
}

/** The same for git itself, which may be given a folder but no settings. */
export function checkoutOfGit(command: Command): Checkout | undefined {
  const options = parseGit(command.words).options.join('\0');
  const plain = /^(?:--no-pager\0?)?(?:-C\0([^\0]+))?$/.exec(options);
  return plain ? checkoutOf(command, plain[1]) : undefined;
}

export function settingsNamed({ settings }: Repository, key: string): string[] {
  return settings.flatMap((setting) => (setting.key === key ? setting.value : []));
}

export function remoteNames({ settings }: Repository): string[] {
  return settings.flatMap(({ key }) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
}

/** The last value of the first of these keys that is set. */
export function setting(repository: Repository, ...keys: string[]): string | undefined {
  return keys.map((key) => settingsNamed(repository, key).at(-1)).find((value) => value !== undefined);
}

/** The one address of a configured remote, after git's own rewriting: `github.com/acme/web`, or a folder's real path. */
export function addressOf(
  remote: string,
  repository: Repository,
  { facts }: Command,
  isPush = false,
): string | undefined {
  if (!BRANCH_NAME.test(remote) || setting(repository, `remote.${remote}.url`) === undefined) return undefined;
  if (setting(repository, ...['vcs', 'receivepack', 'uploadpack'].map((key) => `remote.${remote}.${key}`)))
    return undefined;
  const query = ['remote', 'get-url', ...(isPush ? ['--push', '--all'] : []), remote];
  const url = /^(.+)\n$/.exec(facts.gitNames(repository.top, query)?.[0] ?? '')?.[1];
  const [, host, path] =
    /^(?:https|ssh):\/\/(?:[^/@#?\\]*@)?([\w.:-]+)\/(.+)$/.exec(url ?? '') ??
    /^(?:[\w.-]+@)?([\w.-]+):(?![:/])(.+)$/.exec(url ?? '') ??
    [];
  const folder = url?.replace(/^file:\/\//, '');
  const address = host
    ? `${host.toLowerCase()}/${path!.replace(/(?:\.git)?\/?$/, '')}`
    : folder && !/^~|:/.test(folder) && facts.realPath(under(repository.top, folder));
  return address && /^[\w ./:~+-]+$/.test(address) ? address : undefined;
}

/**
 * Where the broker may itself run git against a remote: in one of the session's own repositories, whose settings are
 * protected. Any other could have been made by a confined command, with a setting that starts a program.
 */
export function safePlaceFor(
  remote: string,
  address: string,
  { top }: Repository,
  command: Command,
): string | undefined {
  const { roots, facts } = command;
  if (roots.some((root) => isInside(address, root))) return undefined;
  const own = roots.flatMap((root) => facts.repository(root) ?? []);
  const places = own.filter((each) => addressOf(remote, each, command) === address).map((each) => each.top);
  return places.includes(top) ? top : places[0];
}

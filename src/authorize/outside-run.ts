// The last step of an approval under `confine`. A part such as `git push` runs outside the sandbox, and only as it is
// about to start are its arguments and its folder known for sure.
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { OUTSIDE_MARK } from '../policy/action.js';
import { isCredential } from '../policy/credentials.js';
import { describeCommand } from '../policy/describe/command.js';
import { OFFLINE } from '../policy/facts.js';
import { folderOf, type GitCommand, parseGit } from '../policy/programs/git/command.js';
import { runsProgram } from '../policy/programs/git/other-programs.js';
import { situationOf } from '../policy/scope.js';
import { type CommandStep, isKnownWord, literal, type Word } from '../policy/shell/step.js';
import { readDisk } from '../workspace/disk.js';
import { checkoutOf, realOrUndefined } from '../workspace/worktree-records.js';
import type { Approval } from './approval.js';

/** What the confined command asks for, and what it could have prepared. */
export interface OutsideRequest {
  readonly args: readonly string[];
  readonly cwd: string;
  readonly home: string | undefined;
  /** The session's own folders. */
  readonly folders: readonly string[];
  /** Whether a confined command can change what is at a path, or where it leads. */
  isWritable(path: string): boolean;
}

export interface OutsideRun {
  readonly cwd: string;
  /** A person saw the command. Otherwise a rule approved it, and nobody has seen what else it does. */
  readonly wasSeen: boolean;
  /** Set where a rule lets git run. With `isPinned` git must not look for the repository itself. */
  readonly repository?: { readonly top: string | undefined; readonly isPinned: boolean };
}

const HOW_TO_ASK = `To ask, make "${OUTSIDE_MARK}" its first line`;

/** The parts of an approved command that run outside. */
export function outsideSteps({ ruling }: Approval): CommandStep[] {
  return (ruling.parts ?? []).flatMap(({ step }) => step ?? []);
}

/** Throws, with words for the model, unless the approval covers this run of one of its parts. */
export function admitOutsideRun(approval: Approval, step: CommandStep, request: OutsideRequest): OutsideRun {
  const { args, folders } = request;
  if (!wordsMatch(step.words.slice(1), args)) throw new Error('its arguments are not those that were approved');
  const cwd = realOrUndefined(request.cwd);
  if (cwd === undefined || !step.folders.some((folder) => folder === undefined || realOrUndefined(folder) === cwd)) {
    throw new Error('its folder is not the one that was approved, or exists only in the sandbox');
  }
  const wasSeen = approval.answer !== undefined;
  const name = basename(step.words[0]!.value);
  const git = /^git(?:-|$)/.test(name) ? parseGit([name, ...args].map(literal)) : undefined;
  if (wasSeen || (!git && !/^(?:gh|glab)$/.test(name))) return { cwd, wasSeen };

  // A confined command can make a repository whose settings start any program. Those of the session's are protected.
  const folder = (git && realOrUndefined(folderOf(git, cwd))) ?? cwd;
  const top = checkoutOf(folder);
  const isOwn = top === undefined || folders.includes(top) || !request.isWritable(top);
  if (!isOwn || args.some((arg) => arg.startsWith('--git-dir'))) {
    throw new Error(`a rule covers it only in the session's own repository. ${HOW_TO_ASK}`);
  }
  const refused = git && wayToProgram(git, folder, request);
  if (refused) throw new Error(`a rule does not cover ${refused}, by which git could start any program. ${HOW_TO_ASK}`);
  checkAct(approval, step, { ...request, cwd });
  // Otherwise a repository could appear in a subfolder between this check and the start.
  const isPinned = (args.includes('-C') || !folders.includes(folder)) && args[0] !== 'clone';
  return { cwd, wasSeen, repository: { top, isPinned } };
}

/** The confined commands before it may have switched the branch, changed where it goes, or put a link in a file's place. */
function checkAct({ ruling }: Approval, step: CommandStep, { cwd, home, folders }: OutsideRequest): void {
  const rule = ruling.parts?.find((part) => part.step === step)?.rule?.text ?? '';
  if (!/^(?:Push|PullRequest)\(/.test(rule)) return;
  const scope = { cwd: folders[0] ?? cwd, additionalDirectories: folders, readGrants: [] };
  // This runs on the relay's thread, so it has no time to ask a remote again.
  const facts = { ...readDisk(home), ...OFFLINE, isOfPullRequest: () => true };
  const { act } = describeCommand({ ...step, folders: [cwd], earlier: [] }, situationOf(scope, [], facts)).effects;
  const isSecret = (file: string): boolean => isCredential(realOrUndefined(resolve(cwd, file)) ?? file);
  if (!act?.rules?.().includes(rule) || act.sends?.some(isSecret))
    throw new Error(
      `by now it ${act?.says ?? 'does something else'}, which ${rule} does not cover. Run it by itself to ask`,
    );
}

/** A word that is known only at run time stands for one argument if it is a quoted output, and otherwise for any number. */
function wordsMatch(approved: readonly Word[], args: readonly string[]): boolean {
  let starts = [0];
  for (const word of approved) {
    const [first = Infinity] = starts;
    if (isKnownWord(word)) starts = starts.filter((start) => args[start] === word.value).map((start) => start + 1);
    else if (word.unknown === 'output') starts = starts.map((start) => start + 1);
    else starts = [...args.keys(), args.length].filter((index) => index >= first);
  }
  return starts.includes(args.length);
}

/** A rule such as `Bash(git push *)` is about the network. It does not let git start a program that the command chose. */
function wayToProgram(git: GitCommand, folder: string, { home = '~', isWritable }: OutsideRequest): string | undefined {
  // A submodule has settings of its own.
  const entersSubmodules = (arg: string): boolean =>
    git.subcommand !== 'clone' && /^--recu(?!.*=(no|check)$)/.test(arg);
  // A push to a folder runs the hooks of the repository there.
  const isMadeRepository = (arg: string): boolean => {
    const path = resolve(
      folder,
      arg.replace(/^(--repo=)?(file:\/\/)?/, '').replace(/^~(?=\/)/, () => home),
    );
    return ['/HEAD', '/.git', '.git'].some((ending) => existsSync(path + ending)) && isWritable(path);
  };
  const pushes = [git.subcommand, ...git.args].some((word) => /^(?:push|send-pack)$/.test(word));
  return git.args.find(
    (arg) =>
      runsProgram(parseGit(['git', git.subcommand, arg].map(literal))) ||
      entersSubmodules(arg) ||
      (pushes && isMadeRepository(arg)),
  );
}

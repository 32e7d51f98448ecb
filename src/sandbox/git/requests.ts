// What git.sh and sign.sh may ask of the broker. A request is a command's own word, so a person is shown all that it would open.
import { basename, dirname, join, resolve } from 'node:path';
import { NO_HOOKS } from '../../common/inert-git.js';
import { shellQuote } from '../../common/shell-quote.js';
import { OUTSIDE_MARK } from '../../policy/action.js';
import { isInside } from '../../policy/paths.js';
import { hasProtectedName } from '../../policy/protected.js';
import type { ClientRequest } from '../channel/channel.js';
import type { Environment, Job } from '../layout/job.js';
import { removeIfEmpty } from '../layout/new-worktrees.js';
import { childrenOf, findProgram, isInsideAny, outermost, overlapsAny, statsOf } from '../paths.js';
import type { Launch } from '../planner/messages.js';
import { sweepAll } from '../planner/planner.js';
import { listed, type Person } from '../watch/questions.js';
import { withPass } from '../watch/reactions.js';
import { branchesOfOthers, ownConfigs, ownGitFolders, sharedGitFolders } from './access.js';
import { applyChanges, changesBetween } from './config-changes.js';
import { takeOut } from './packed-refs.js';
import { sign } from './signing.js';

/** The options of `git gc` and the like that name no file or program. */
const PACKING =
  /^(-[aAdfFlqb]+|--(no-)?(aggressive|auto|quiet|force|all|prune|cruft|keep-largest-pack)|--(prune|depth|window)=[\w. :-]+)$/;

export interface GitRequestParts {
  readonly job: Job;
  readonly launch: Launch;
  readonly person: Person;
  /** Runs a line of shell in a sandbox like the command's own, but with these protected paths writable. */
  runLifted(text: string, lifted: readonly string[]): Promise<number>;
}

/** Gives an exit code for git, or throws with words for the model. */
export async function serveGit(request: ClientRequest, parts: GitRequestParts): Promise<number> {
  if (!parts.job.writes) throw new Error('the workspace is read-only');
  const [kind, ...args] = request.args;
  const { signer } = parts.launch;
  if (kind === 'sign' && signer) return sign({ ...request, args }, signer, parts.job);
  const services = new Map(Object.entries({ config: changeConfig, pack, unpack }));
  return (services.get(kind!) ?? changeFiles)({ ...request, args }, parts);
}

/** The words are the number of files, the files, and git's arguments. */
async function changeFiles({ args, env, signal }: ClientRequest, parts: GitRequestParts): Promise<number> {
  const { job, launch, person, runLifted } = parts;
  const count = Number(args[0]);
  const files = [...new Set(args.slice(1, count + 1).map((path) => resolve('/', path)))];
  const words = args.slice(count + 1);
  const command = ['git', ...words].map(shellQuote).join(' ');
  const text = `env ${gitVariables(env)} ${command}`;
  const records = ownGitFolders(job).map((common) => join(common, 'worktrees'));
  const target = files.length === 2 && records.includes(files[0]!) ? files[1]! : '';
  // A person has approved this worktree with the command.
  if (job.newWorktrees.includes(target) && childrenOf(target).length === 0)
    return withPass(job, [target], () => runLifted(text, [target]));

  // A file in `.husky` needs the whole folder.
  const lifted = outermost([
    ...files,
    ...launch.guards.unwritable.filter((guard) => files.some((file) => isInside(file, guard))),
  ]);
  const isRemoved = words.includes('remove') && job.checkouts.some(({ top }) => top === target);
  const isRoot = isRemoved && target !== job.workspace && outermost(job.folders).includes(target);
  const beyond = lifted.filter(
    (path) => !isInsideAny(dirname(path), job.folders) && !records.includes(path) && !(isRoot && path === target),
  );
  const around = job.checkouts.find(({ top }) => isInside(job.workspace, top));
  const isAround = (path: string): boolean =>
    around !== undefined && isInside(dirname(path), around.top) && !isInside(path, around.commonFolder);
  const refused = lifted.find((path) => overlapsAny(path, launch.fixed)) ?? beyond.find((path) => !isAround(path));
  // Seatbelt cannot make a hidden worktree look present, and git would prune it.
  if (refused !== undefined || (words.includes('prune') && process.platform !== 'linux')) {
    // The folder of a new worktree has to be mounted before the command starts.
    const path = isInside(target, job.temp) ? `../${basename(target)}` : shellQuote(target);
    const advice =
      refused === target && words.includes('add')
        ? ` The user is asked about a new worktree if its path is written out, with no variable and not in $TMPDIR, as in "git worktree add ${path}".`
        : '';
    throw new Error(
      `git would change ${refused ?? files[0]}, which this command may not, so nothing was changed.${advice} To ask to run it outside, make "${OUTSIDE_MARK}" its first line`,
    );
  }

  const guarded = lifted.filter((path) => !beyond.includes(path) || hasProtectedName(path.slice(around!.top.length)));
  const names = [
    ...(guarded.length > 0 ? [`protected ${listed(guarded, job.workspace)}`] : []),
    ...(beyond.length > 0 ? [`files of ${around!.top} that are outside the session's folders`] : []),
  ].join(', and ');
  const offer = guarded.length === 0 ? [`Folder(/${around!.top})`] : undefined;
  const what = isRemoved ? `remove the worktree ${target}` : `change ${names}`;
  if (!(await person.allows(`Let git ${what}: ${command}`, files, signal, offer))) {
    throw new Error(`git would change ${names}. That was not approved, and nothing was changed`);
  }
  if (!isRoot) return withPass(job, lifted, () => runLifted(text, lifted));
  // The worktree is a mount point, so git can only empty it.
  const expected = shellQuote(`failed to delete '${target}':`);
  await withPass(job, lifted, () => runLifted(`LC_ALL=C ${text} 2>&1 | grep -vF ${expected} >&2`, lifted));
  return removeIfEmpty(target) ? 0 : 1;
}

/** The words are a git folder, a subcommand and its options. Only git itself runs while other checkouts' parts are writable. */
async function pack({ args }: ClientRequest, { job, runLifted }: GitRequestParts): Promise<number> {
  const [common = '', ...words] = args;
  const git = findProgram('git', job.trustedPath);
  const isPlain = /^(gc|pack-refs|repack)$/.test(words[0] ?? '') && words.slice(1).every((word) => PACKING.test(word));
  if (!isPlain || !git || !ownGitFolders(job).includes(common) || !statsOf(common)?.isDirectory())
    throw new Error(`git ${words.join(' ')} cannot run beside other worktrees`);
  const command = ['/usr/bin/env', `PATH=${job.trustedPath}`, git, `--git-dir=${common}`, ...NO_HOOKS, ...words];
  return runLifted(command.map(shellQuote).join(' '), [common]).finally(sweepAll);
}

/** The words are a shared git folder, and refs. One that ends in a slash stands for all that start so. */
async function unpack({ args: [common = '', ...names] }: ClientRequest, { job }: GitRequestParts): Promise<number> {
  if (!sharedGitFolders(job).includes(common)) throw new Error(`${common} may not be changed`);
  const kept = branchesOfOthers(common, job);
  const isNamed = (ref: string): boolean =>
    names.some((name) => (name.endsWith('/') ? ref.startsWith(name) : ref === name));
  takeOut(common, (ref) => isNamed(ref) && !kept.includes(ref));
  await sweepAll();
  return 0;
}

/** The words are the config's path, and its text before and after. */
async function changeConfig(
  { args, signal }: ClientRequest,
  { job, launch, person }: GitRequestParts,
): Promise<number> {
  const [file = '', before = '', after = ''] = args;
  if (!ownConfigs(job).includes(file) || !statsOf(file)?.isFile() || launch.masked.includes(file)) {
    throw new Error(`${file} may not be changed`);
  }
  const changes = changesBetween(before, after, job.trustedPath);
  const shown = changes
    .filter(({ isPlain }) => !isPlain)
    .map(({ key, values }) => (values.length === 0 ? `no ${key}` : `${key} = ${values.join(', ')}`));
  const title = `Let git change its config: ${shown.join('; ')}`;
  if (
    !(await (shown.length > 0 ? person.allows(title, [file], signal) : person.allowsByDefault("git's config", file)))
  ) {
    throw new Error("the change to git's config was not approved");
  }
  applyChanges(changes, file, join(job.supplies, '..', 'config-draft'), job.trustedPath);
  await sweepAll();
  return 0;
}

/** What git tells the programs that it starts, or is told, as words for `env`. The sandbox has its own config. */
export function gitVariables(env: Environment): string {
  return Object.entries(env)
    .filter(([name]) => /^(GIT_(?!CONFIG|SSH|ASKPASS|EXEC_PATH|TRACE)[A-Z_]+|GITHEAD_\w+|HUSKY|LEFTHOOK)$/.test(name))
    .filter(([name]) => !/TOKEN|PASS|SECRET|KEY|CREDENTIAL/.test(name))
    .map(([name, value]) => shellQuote(`${name}=${value}`))
    .join(' ');
}

// What git.sh and sign.sh may ask of the broker. A request is a command's own word, so a person is shown all that it would open.
import { join, resolve } from 'node:path';
import { shellQuote } from '../../common/shell-quote.js';
import { OUTSIDE_MARK } from '../../policy/action.js';
import { isInside } from '../../policy/paths.js';
import type { ClientRequest } from '../channel/channel.js';
import type { Environment, Job } from '../layout/job.js';
import { isInsideAny, outermost, overlapsAny, statsOf } from '../paths.js';
import type { Launch } from '../planner/messages.js';
import { sweepAll } from '../planner/planner.js';
import { listed, type Person } from '../watch/questions.js';
import { withPass } from '../watch/reactions.js';
import { ownConfigs } from './access.js';
import { applyChanges, changesBetween } from './config-changes.js';
import { sign } from './signing.js';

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
  return (kind === 'config' ? changeConfig : changeFiles)({ ...request, args }, parts);
}

/** The words are the number of files, the files, and git's arguments. */
async function changeFiles({ args, env, signal }: ClientRequest, parts: GitRequestParts): Promise<number> {
  const { job, launch, person, runLifted } = parts;
  const count = Number(args[0]);
  const files = args.slice(1, count + 1).map((path) => resolve('/', path));
  // A file in `.husky` needs the whole folder.
  const lifted = outermost([
    ...files,
    ...launch.guards.unwritable.filter((guard) => files.some((file) => isInside(file, guard))),
  ]);
  const refused = lifted.find((path) => overlapsAny(path, launch.fixed) || !isInsideAny(join(path, '..'), job.folders));
  if (refused !== undefined) {
    throw new Error(
      `git would change ${refused}, which no command in the sandbox may, so nothing was changed. To ask to run it outside, make "${OUTSIDE_MARK}" its first line`,
    );
  }
  const command = ['git', ...args.slice(count + 1)].map(shellQuote).join(' ');
  const names = listed(lifted, job.workspace);
  if (!(await person.allows(`Let git change protected ${names}: ${command}`, files, signal))) {
    throw new Error(`git would change ${names}, which is protected. That was not approved, and nothing was changed`);
  }
  return withPass(job, lifted, () => runLifted(`env ${gitVariables(env)} ${command}`, lifted));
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

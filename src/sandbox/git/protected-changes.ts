// The broker's side of git.sh: git is about to change protected files.
import { resolve } from 'node:path';
import { shellQuote } from '../../common/shell-quote.js';
import { OUTSIDE_MARK } from '../../policy/action.js';
import { isInside } from '../../policy/paths.js';
import type { ClientRequest } from '../confine/channel.js';
import type { Environment } from '../layout/job.js';
import { isInsideAny, outermost, overlapsAny } from '../paths.js';
import type { Launch } from '../planner/messages.js';

export interface ProtectedChange {
  /** The command as a person reads it. */
  readonly shown: string;
  readonly text: string;
  /** The files that git would change. */
  readonly files: readonly string[];
  /** What has to be writable for that: a file in `.husky` needs the whole folder. */
  readonly lifted: readonly string[];
}

/** The request is a command's own word, so a person is shown all that it would open. Throws if that cannot be opened. */
export function readChange({ args, env }: ClientRequest, launch: Launch, folders: readonly string[]): ProtectedChange {
  const count = Number(args[0]);
  const files = args.slice(1, count + 1).map((path) => resolve('/', path));
  const lifted = outermost([...files, ...launch.guards.filter((guard) => files.some((file) => isInside(file, guard)))]);
  const refused = lifted.find((path) => overlapsAny(path, launch.fixed) || !isInsideAny(resolve(path, '..'), folders));
  if (refused !== undefined || lifted.length === 0) {
    throw new Error(
      `git would change ${refused}, which no command in the sandbox may, so nothing was changed. To ask to run it outside, make "${OUTSIDE_MARK}" its first line`,
    );
  }
  const shown = ['git', ...args.slice(count + 1)].map(shellQuote).join(' ');
  return { shown, text: `env ${gitVariables(env)} ${shown}`, files, lifted };
}

/** What git tells the programs that it starts, or is told, as words for `env`. The sandbox has its own config. */
export function gitVariables(env: Environment): string {
  return Object.entries(env)
    .filter(([name]) => /^(GIT_(?!CONFIG|SSH|ASKPASS|EXEC_PATH|TRACE)[A-Z_]+|GITHEAD_\w+|HUSKY|LEFTHOOK)$/.test(name))
    .filter(([name]) => !/TOKEN|PASS|SECRET|KEY|CREDENTIAL/.test(name))
    .map(([name, value]) => shellQuote(`${name}=${value}`))
    .join(' ');
}

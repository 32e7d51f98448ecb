import { delimiter, isAbsolute, join } from 'node:path';
import { isInside } from '../policy/paths.js';
import { realOrUndefined } from '../workspace/worktree-records.js';
import { COMMAND_VARIABLE, CWD_VARIABLE, type Job } from './job.js';
import { isInsideAny } from './paths.js';

/** All that a command inherits. Any other variable may hold a secret. */
const INHERITED = /^(USER|LOGNAME|LANG|LANGUAGE|LC_[A-Z]+|TZ|JAVA_HOME|GOROOT|GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL))$/;

/**
 * The first thing that runs inside. The command comes in a variable, so that no shell outside the sandbox ever parses
 * it. Its own `PATH` is set only here, where a program from the workspace can do no harm.
 */
export const ENTRY_SCRIPT = [
  `cd -- "$${CWD_VARIABLE}" || exit`,
  `command=$${COMMAND_VARIABLE}`,
  'export PATH="$ACP_BROKER_PATH" TMPDIR="$ACP_BROKER_TMPDIR"',
  `unset OLDPWD ${COMMAND_VARIABLE} ${CWD_VARIABLE} ACP_BROKER_PATH ACP_BROKER_TMPDIR`,
  'exec -a bash "$BASH" -c "$command" 2>&1',
].join('; ');

/** The `PATH` for whatever runs outside the sandbox: without the folders where a command could plant a program. */
export function trustedSearchPath(job: Job): string {
  // A session that was opened at the home or the root runs no command.
  const others = job.foreign.filter((folder) => !isInside(job.home, folder));
  const planted = [...job.folders, ...job.spellings, ...others];
  const folders = (job.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  const trusted = folders.flatMap((folder) => {
    const real = realOrUndefined(folder);
    return real === undefined || isInsideAny(folder, planted) || isInsideAny(real, planted) ? [] : [real];
  });
  // An empty PATH would mean the current folder.
  return trusted.join(delimiter) || '/dev/null';
}

export function commandEnvironment(job: Job): Record<string, string> {
  const inherited = Object.entries(job.env).filter(([name, value]) => INHERITED.test(name) && value !== undefined);
  const searched = (job.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  return {
    ...Object.fromEntries(inherited),
    HOME: job.home,
    TERM: 'dumb',
    PATH: trustedSearchPath(job),
    XDG_CACHE_HOME: join(job.scratch, 'cache'),
    ACP_BROKER_TMPDIR: job.scratch,
    // By real paths, since a link on the way may be hidden.
    ACP_BROKER_PATH: searched.map((folder) => realOrUndefined(folder) ?? folder).join(delimiter),
  };
}

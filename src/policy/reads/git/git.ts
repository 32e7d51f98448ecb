import type { Repository } from '../../facts.js';
import { isInside, under } from '../../paths.js';
import { has, valuesOf } from '../../shell/options.js';
import { accesses } from '../access.js';
import { program, type Program } from '../program.js';
import type { GitCall } from './call.js';
import { CONTENTS } from './contents.js';
import { CHANGED_EARLIER, filesAddedEarlier } from './earlier-changes.js';
import { HISTORY } from './history.js';
import { LISTINGS } from './listings.js';
import { repositoryRefusal } from './settings.js';

export const GIT_SUBCOMMANDS: ReadonlyMap<string, Program<GitCall>> = new Map(
  Object.entries({ ...LISTINGS, ...HISTORY, ...CONTENTS }),
);

const OPTIONS = {
  flags: '-P --no-pager --no-optional-locks --version',
  values: '-C -c',
  leading: true,
  noClusters: true,
};
/** The `-c` settings that only change how names and colours are printed. */
const DISPLAY_SETTING = /^(?:color\.ui=\w+|core\.quotepath=\w+|core\.pager=(?:cat)?)$/i;

export const git = program(OPTIONS, (parsed, invocation) => {
  const { workspace, facts } = invocation;
  const words = parsed.operands;
  if (has(parsed, '--version') || words[0] === 'version') return invocation.args.length === 1 ? [] : undefined;
  if (!valuesOf(parsed, '-c').every((setting) => DISPLAY_SETTING.test(setting))) return undefined;
  const folder = valuesOf(parsed, '-C').reduce(
    (from: string | undefined, path) => from && facts.realPath(under(from, path)),
    facts.realPath(invocation.folder),
  );
  const length = GIT_SUBCOMMANDS.has(`${words[0]} ${words[1]}`) ? 2 : 1;
  const subcommand = words[0]?.includes(' ') ? undefined : GIT_SUBCOMMANDS.get(words.slice(0, length).join(' '));
  if (folder === undefined || subcommand === undefined) return undefined;
  // `stash list` drops the `--` and `blame` moves a word across it, so what follows may be an option after all.
  if (words.includes('--') && words.slice(words.indexOf('--') + 1).some((arg) => arg.startsWith('-'))) return undefined;

  const repository = facts.kindOf(folder) === 'missing' ? absent(folder) : facts.repository(folder);
  if (repository === undefined) return 'git would not run in an ordinary working tree';
  const refusal = facts.kindOf(folder) === 'missing' ? undefined : repositoryRefusal(repository, facts);
  const call = { ...invocation, args: words.slice(length), folder, repository };
  const read = refusal ?? subcommand.reads(call);
  if (typeof read !== 'object') return read;
  const printsFiles = read.some(({ depth, path }) => depth === 'content' && path !== '/dev/stdin');
  const added = printsFiles ? filesAddedEarlier(call) : [];
  if (added === undefined) return CHANGED_EARLIER;
  // A session in a subfolder may see the history of its own repository, but not of one around a granted folder.
  return [
    ...accesses('name', isInside(workspace, repository.top) ? [folder] : [folder, repository.top]),
    ...[...read, ...added].map((access) => ({ unfollowed: true, ...access })),
  ];
});

/** In a folder that does not exist git fails, so only its arguments are left to check. */
function absent(folder: string): Repository {
  return { top: folder, settings: [], hooksFolder: folder };
}

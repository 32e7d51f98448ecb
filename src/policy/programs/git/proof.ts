import { isInside, under } from '../../paths.js';
import { has, valuesOf } from '../../shell/options.js';
import { accesses, type Output, type Printing, type Proof } from '../program.js';
import { proven } from '../proof.js';
import { parseGit } from './command.js';
import { CONTENTS } from './contents.js';
import { changesOf, filesAddedEarlier } from './earlier-changes.js';
import { HISTORY } from './history.js';
import { LISTINGS } from './listings.js';
import { repositoryRefusal } from './settings.js';

export const GIT_SUBCOMMANDS = new Map(Object.entries({ ...LISTINGS, ...HISTORY, ...CONTENTS }));

const OPTIONS = {
  flags: '-P --no-pager --no-optional-locks --version',
  values: '-C -c',
  leading: true,
  noClusters: true,
};
/** The `-c` settings that only change how names and colours are printed. */
const DISPLAY_SETTING = /^(?:color\.ui=\w+|core\.quotepath=\w+|core\.pager=(?:cat)?)$/i;

const reading = proven(OPTIONS, (parsed, invocation) => {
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

  // In a folder that does not exist git fails, so only its arguments are left to check.
  const isMissing = facts.kindOf(folder) === 'missing';
  const repository = isMissing ? { top: folder, settings: [], hooksFolder: folder } : facts.repository(folder);
  if (repository === undefined) return 'git-no-tree';
  const refusal = isMissing ? undefined : repositoryRefusal(repository, facts);
  const call = { ...invocation, args: words.slice(length), folder, repository };
  const read = refusal ?? subcommand.files(call);
  if (typeof read !== 'object') return read;
  const printsFiles = read.some(({ use, path }) => use === 'read' && path !== '/dev/stdin');
  const added = printsFiles ? filesAddedEarlier(call) : [];
  if (added === undefined) return 'git-changed-earlier';
  // A session in a subfolder may see the history of its own repository, but not of one around a granted folder.
  return [
    ...accesses('list', isInside(workspace, repository.top) ? [folder] : [folder, repository.top]),
    ...[...read, ...added].map((access) => ({ unfollowed: true, fromHistory: true, ...access })),
  ];
});

const WRITES =
  /^(?:add|am|apply|checkout|cherry-pick|clean|clone|commit|fetch|gc|init|merge|mv|pull|rebase|reset|restore|revert|rm|switch)$/;

export const proof: Proof = { ...reading, prints, applies: (words) => !WRITES.test(parseGit(words).subcommand) };

/** These print names, and the broker runs them as they stand. */
const GIT_NAMES = /^(?:merge-base|rev-parse|rev-list|log|ls-files|ls-tree|diff|branch|symbolic-ref|describe)$/;

function prints({ args, approximate, step, folder, facts }: Printing): Output | undefined {
  const [subcommand = ''] = args;
  const printsNames = GIT_NAMES.test(subcommand) && (subcommand !== 'diff' || args.includes('--name-only'));
  // With `--dirty` it would write the index.
  if (
    approximate ||
    !printsNames ||
    changesOf(step.earlier).length > 0 ||
    args.some((arg) => arg.startsWith('--dirty'))
  )
    return undefined;
  const fields = facts.gitNames(folder, args);
  const isNul = args.includes('-z');
  if (fields === undefined || (!isNul && fields.length > 1)) return undefined;
  const lines = isNul ? fields : (fields[0]?.replace(/\n$/, '').split('\n') ?? []);
  // Other text of a log may depend on the time or on the language.
  if (/^(?:log|rev-list)$/.test(subcommand) && !lines.every((line) => /^[0-9a-f]{7,}$/.test(line))) return undefined;
  // The broker's `git diff` does not refresh the index, so it may also list a file that was only touched.
  return { lines, exact: subcommand !== 'diff', separator: isNul ? '\0' : '\n' };
}

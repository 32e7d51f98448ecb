import type { Act } from '../../effects.js';
import { under } from '../../paths.js';
import { quoted } from '../../reasons.js';
import { beforeDashes } from '../../shell/options.js';
import { type Command, holds, type Program, type Test, verb } from '../program.js';
import { folderOf, type GitCommand, parseGit } from './command.js';
import { SETTING_RISKS } from './other-programs.js';

/** For each subcommand, when it has a risk. A message may look like an option, which errs on the safe side. */
type Table = Readonly<Record<string, Test<GitCommand>>>;

/** For an option that makes a command harmless. Beside an unknown option it may be a value, as in `git clean -e -n`. */
function unlessPlainly(harmless: RegExp, known: RegExp): Test<GitCommand> {
  return ({ args }) => {
    const options = beforeDashes(args).filter((arg) => arg.startsWith('-'));
    return !options.some((arg) => harmless.test(arg)) || !options.every((arg) => harmless.test(arg) || known.test(arg));
  };
}

const abandons = '--abort --skip';

const DISCARDS: Table = {
  am: abandons,
  apply: '-R --reverse',
  branch: '--force',
  checkout: ['--force -p -B -m --patch --merge --ours --theirs --conflict --pathspec-from-file', namesPaths],
  'checkout-index': true,
  'cherry-pick': abandons,
  clean: unlessPlainly(/^(?:-[dxXq]*n[dxXq]*|--dry-run)$/, /^-[dxXq]+$/),
  gc: '--prune',
  merge: abandons,
  mv: '--force',
  prune: true,
  'read-tree': true,
  rebase: abandons,
  reflog: verb(/^(?:expire|delete|drop)$/),
  reset: '--hard --merge',
  restore: unlessPlainly(/^(?:-S|--staged)$/, /^(?:-q|--source=.*)$/),
  revert: abandons,
  rm: '--force',
  'sparse-checkout': verb(/^(?:clean|init|reapply|set)$/),
  stash: verb(/^(?:drop|clear)$/),
  submodule: '--force',
  switch: '--force -C --force-create --discard-changes',
  worktree: '--force -B',
};

const REWRITES: Table = {
  branch: '--delete --move',
  commit: '--amend',
  fetch: ['--force -u -P --update-head-ok --prune-tags --refmap --stdin', /^\+/, prunesRefs],
  'filter-branch': true,
  'filter-repo': true,
  pull: ['--force', /^\+/],
  rebase: unlessPlainly(/^--continue$/, /^-q$/),
  reset: ['--soft --mixed --keep', verb(/[~^]|@\{|^[\da-f]{7,}$|^(?:origin|upstream)\//)],
  remote: verb(/^(?:remove|rm|rename|set-url)$/),
  replace: true,
  tag: '--force --delete',
  'update-ref': true,
};

const PUBLISHES: Table = {
  'http-push': true,
  'imap-send': true,
  lfs: verb(/^push$/),
  p4: verb(/^submit$/),
  push: true,
  'send-email': true,
  'send-pack': true,
  subtree: /^push$/,
  svn: verb(/^dcommit$/),
};

const OUTSIDE: Table = {
  ...PUBLISHES,
  clone: true,
  fetch: true,
  lfs: verb(/^(?:push|pull|fetch)$/),
  'ls-remote': true,
  pull: true,
  remote: verb(/^(?:update|prune|show)$/),
  // It writes settings that a sandbox keeps read-only.
  'sparse-checkout': verb(/^(?:add|disable|init|reapply|set)$/),
  submodule: verb(/^(?:update|add)$/),
};

const ADDRESS = /^(?:--?[\w-]+=)?(?:[a-z+]+:\/\/|[\w.-]+@[\w.-]+:|[\w-]+\.[\w.-]+:)/;

export const RISKS: Program['risks'] = {
  discards: [inTable(DISCARDS), definesAlias, checksOutFiles],
  'inline-code': definesAlias,
  rewrites: inTable(REWRITES),
  publishes: inTable(PUBLISHES),
  outside: inTable(OUTSIDE),
  // Told no remote, `ls-remote` prints the address of one, with its login.
  privileged: inTable({
    credential: true,
    'ls-remote': [
      '--get-url',
      ({ args }) => !/^(?:(?:-[htq]|--(?:heads|tags|refs|symref|exit-code)) )*\w/.test(args.join(' ')),
    ],
  }),
  unpacks: inTable({ apply: true, am: true }),
  'unclear-subcommand': ({ words }) => parseGit(words).isUnsure,
  'names-host': ({ words }) => parseGit(words).subcommand !== 'commit' && holds(ADDRESS, parseGit(words)),
  ...SETTING_RISKS,
};

const LOSSES = new Map(
  Object.entries({
    branch: 'deletes or overwrites a branch, merged or not',
    checkout: 'discards uncommitted changes',
    clean: 'deletes untracked files',
    reset: 'discards all uncommitted changes',
    restore: 'discards uncommitted changes',
    stash: 'deletes stashed changes',
  }),
);

/** The commonest ways to lose work, in words. */
export function loss(command: Command): Act | undefined {
  const { subcommand, args } = parseGit(command.words);
  if (!LOSSES.has(subcommand) || !holds(RISKS!.discards, command)) return undefined;
  return { says: `${LOSSES.get(subcommand)} (${quoted(['git', subcommand, ...args].join(' '))})` };
}

export function sparseCheckout(command: Command): Act | undefined {
  if (!holds(RISKS!.outside, command)) return undefined;
  const loses = holds(RISKS!.discards, command) ? ', and deletes ignored files in the others' : '';
  return { says: `changes which folders git checks out${loses}` };
}

function inTable(table: Table): Test {
  return ({ words }) => {
    const git = parseGit(words);
    return Object.hasOwn(table, git.subcommand) && holds(table[git.subcommand], git);
  };
}

/** An alias that the command itself defines may stand for anything. */
function definesAlias({ words }: Command): boolean {
  return parseGit(words).options.some((option) => /(?:^|=)alias\./i.test(option));
}

function prunesRefs({ given }: GitCommand): boolean {
  return given.has('-p --prune') && given.operands.some((operand) => operand.includes(':'));
}

function checkedOut({ given }: GitCommand): readonly string[] {
  return given.operands.slice(given.has('-b --orphan') ? 1 : 0);
}

/** Whether the words alone show that `git checkout` overwrites files. */
function namesPaths(git: GitCommand): boolean {
  const isPath = (word: string, at: number): boolean => at > 0 || /^[./:]|[*?[\\]|\/$|\.(?!x$)[a-z]{1,4}$/.test(word);
  return git.args.slice(0, -1).includes('--') || checkedOut(git).some(isPath);
}

/** For `git checkout src`, only the disk can tell. */
function checksOutFiles({ words, step, cwd, facts }: Command): boolean {
  const git = parseGit(words);
  const exists = (path: string): boolean => facts.kindOf(facts.realPath(path) ?? '/') !== 'missing';
  const paths = git.subcommand === 'checkout' ? checkedOut(git) : [];
  return paths.some((path) => step.folders.some((folder) => exists(under(folderOf(git, folder ?? cwd), path))));
}

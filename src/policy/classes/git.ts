import type { CommandClass } from '../decision.js';
import type { GitCommand } from '../shell/git-command.js';
import { GivenOptions } from '../shell/given-options.js';

type Test = (given: GivenOptions, args: readonly string[]) => boolean;
type Table = Readonly<Record<string, Test>>;

const always: Test = () => true;
const option =
  (names: string): Test =>
  (given) =>
    given.has(names);
const verb =
  (pattern: RegExp): Test =>
  ({ operands }) =>
    pattern.test(operands[0] ?? '');
/** For an option that makes a command harmless. Beside an unknown option it may be a value, as in `git clean -e -n`. */
const unlessPlainly =
  (harmless: RegExp, known: RegExp): Test =>
  (_, args) => {
    const options = (args.includes('--') ? args.slice(0, args.indexOf('--')) : args).filter((arg) =>
      arg.startsWith('-'),
    );
    return !options.some((arg) => harmless.test(arg)) || !options.every((arg) => harmless.test(arg) || known.test(arg));
  };
const abandons = option('--abort --skip');

const DISCARDS: Table = {
  am: abandons,
  apply: option('-R --reverse'),
  branch: option('--force'),
  checkout: (given, args) =>
    given.has('--force -p -B -m --patch --merge --ours --theirs --conflict') || namesPaths(given, args),
  'checkout-index': always,
  'cherry-pick': abandons,
  clean: unlessPlainly(/^(?:-[dxXq]*n[dxXq]*|--dry-run)$/, /^-[dxXq]+$/),
  gc: option('--prune'),
  merge: abandons,
  mv: option('--force'),
  prune: always,
  'read-tree': always,
  rebase: abandons,
  reflog: verb(/^(?:expire|delete|drop)$/),
  reset: option('--hard --merge'),
  restore: unlessPlainly(/^(?:-S|--staged)$/, /^(?:-q|--source=.*)$/),
  revert: abandons,
  rm: option('--force'),
  'sparse-checkout': verb(/^clean$/),
  stash: verb(/^(?:drop|clear)$/),
  submodule: option('--force'),
  switch: option('--force -C --force-create --discard-changes'),
  worktree: option('--force -B'),
};

const REWRITES: Table = {
  branch: option('--delete --move'),
  commit: option('--amend'),
  fetch: (given) =>
    given.has('--force -u -P --update-head-ok --prune-tags --refmap --stdin') ||
    (given.has('-p --prune') && given.operands.some((operand) => operand.includes(':'))) ||
    given.operands.some((operand) => operand.startsWith('+')),
  'filter-branch': always,
  'filter-repo': always,
  pull: (given) => given.has('--force') || given.operands.some((operand) => operand.startsWith('+')),
  rebase: unlessPlainly(/^--continue$/, /^-q$/),
  reset: (given) =>
    given.has('--soft --mixed --keep') || /[~^]|@\{|^[\da-f]{7,}$|^(?:origin|upstream)\//.test(given.operands[0] ?? ''),
  remote: verb(/^(?:remove|rm|rename|set-url)$/),
  replace: always,
  tag: option('--force --delete'),
  'update-ref': always,
};

const PUBLISHES: Table = {
  'http-push': always,
  'imap-send': always,
  lfs: verb(/^push$/),
  p4: verb(/^submit$/),
  push: always,
  'send-email': always,
  'send-pack': always,
  subtree: ({ operands }) => operands.includes('push'),
  svn: verb(/^dcommit$/),
};

const OUTSIDE: Table = {
  ...PUBLISHES,
  clone: always,
  fetch: always,
  lfs: verb(/^(?:push|pull|fetch)$/),
  'ls-remote': always,
  pull: always,
  remote: verb(/^(?:update|prune|show)$/),
  submodule: verb(/^(?:update|add)$/),
};

const TABLES: readonly (readonly [CommandClass, Table])[] = [
  ['discards', DISCARDS],
  ['rewrites', REWRITES],
  ['publishes', PUBLISHES],
  ['outside', OUTSIDE],
  ['privileged', { credential: always }],
];

export function gitClasses({ subcommand, args }: GitCommand): CommandClass[] {
  // A message may look like an option, as in `-m --amend`. To take it for one errs on the safe side.
  const given = new GivenOptions(args, 'git', subcommand);
  return TABLES.flatMap(([name, table]) =>
    Object.hasOwn(table, subcommand) && table[subcommand]!(given, args) ? name : [],
  );
}

/** Whether the words alone show that `git checkout` overwrites files. For `git checkout src`, only the disk can tell. */
function namesPaths(given: GivenOptions, args: readonly string[]): boolean {
  if (args.slice(0, -1).includes('--') || given.has('--pathspec-from-file')) return true;
  const operands = given.operands.slice(given.has('-b --orphan') ? 1 : 0);
  return operands.length > 1 || operands.some((operand) => /^[./:]|[*?[\\]|\/$|\.(?!x$)[a-z]{1,4}$/.test(operand));
}

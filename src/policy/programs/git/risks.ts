import type { CommandClass, Risk } from '../../effects.js';
import { under } from '../../paths.js';
import { variableRisks } from '../environment.js';
import type { GivenOptions } from '../given-options.js';
import { beforeDashes, type Command } from '../program.js';
import { folderOf, type GitCommand, givenTo } from './command.js';
import { settingRisks } from './other-programs.js';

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
    const options = beforeDashes(args).filter((arg) => arg.startsWith('-'));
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

const TABLES: readonly (readonly [CommandClass | 'unpacks', Table])[] = [
  ['discards', DISCARDS],
  ['rewrites', REWRITES],
  ['publishes', PUBLISHES],
  ['outside', OUTSIDE],
  ['privileged', { credential: always }],
  ['unpacks', { apply: always, am: always }],
];

const ADDRESS = /^(?:--?[\w-]+=)?(?:[a-z+]+:\/\/|[\w.-]+@[\w.-]+:|[\w-]+\.[\w.-]+:)/;

export function risks(git: GitCommand, command: Command): (Risk | false)[] {
  const { subcommand, args, options } = git;
  // An alias that the command itself defines may stand for anything.
  if (options.some((each) => /(?:^|=)alias\./i.test(each))) return ['discards', 'inline-code', 'program-in-setting'];
  // A message may look like an option, as in `-m --amend`. To take it for one errs on the safe side.
  const given = givenTo(git);
  return [
    ...TABLES.map(([risk, table]) => Object.hasOwn(table, subcommand) && table[subcommand]!(given, args) && risk),
    subcommand === 'checkout' && checksOutFiles(git, given, command) && 'discards',
    git.isUnsure && 'unclear-subcommand',
    subcommand !== 'commit' && args.some((arg) => ADDRESS.test(arg)) && 'names-host',
    ...settingRisks(git, command),
    ...variableRisks(command.step.assignments, true),
  ];
}

function checksOutFiles(git: GitCommand, given: GivenOptions, { step, situation: { cwd, facts } }: Command): boolean {
  const paths = given.operands.slice(given.has('-b --orphan') ? 1 : 0);
  const exists = (path: string): boolean => facts.kindOf(facts.realPath(path) ?? '/') !== 'missing';
  return step.folders.some((folder) => paths.some((path) => exists(under(folderOf(git, folder ?? cwd), path))));
}

/** Whether the words alone show that `git checkout` overwrites files. For `git checkout src`, only the disk can tell. */
function namesPaths(given: GivenOptions, args: readonly string[]): boolean {
  if (args.slice(0, -1).includes('--') || given.has('--pathspec-from-file')) return true;
  const operands = given.operands.slice(given.has('-b --orphan') ? 1 : 0);
  return operands.length > 1 || operands.some((operand) => /^[./:]|[*?[\\]|\/$|\.(?!x$)[a-z]{1,4}$/.test(operand));
}

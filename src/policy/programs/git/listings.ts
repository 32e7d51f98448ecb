import { has, valuesOf, wordsOf, type Arguments, type SafeOptions } from '../../shell/options.js';
import type { Proof, Proven } from '../program.js';
import { proven } from '../proof.js';
import { namesOf, type GitCall, type Subcommands } from './call.js';
import { hasLogin, isPrintable } from './settings.js';

/** What `--format` and `--sort` may name. `raw` would print a tagged blob, and `signature` runs gpg. */
const REF_FIELDS = new Set(
  wordsOf(`refname objectname objecttype objectsize tree parent numparent object type tag symref upstream push HEAD flag
    worktreepath author authorname authoremail authordate committer committername committeremail committerdate tagger
    taggername taggeremail taggerdate creator creatordate subject body contents trailers ahead-behind color align if
    then else end`),
);

function namesOnlyKnownFields(parsed: Arguments): boolean {
  const printed = valuesOf(parsed, '--format').flatMap((format) => format.split('%(').slice(1));
  const sorted = valuesOf(parsed, '--sort').map((key) => key.replace(/^-?(?:v:|version:)?/, ''));
  // The name of a branch's remote may be an address with a token.
  return [...printed, ...sorted].every(
    (field) => !/^[^)]*remotename/.test(field) && REF_FIELDS.has(/^\*?([^:)]*)/.exec(field)![1]!),
  );
}

/** A subcommand that prints names, and only reads if its arguments pass `isListing`. */
function lister(options: SafeOptions, isListing: (parsed: Arguments) => boolean = () => true): Proof<GitCall> {
  return proven(options, (parsed, call) =>
    isListing(parsed) && namesOnlyKnownFields(parsed) ? namesOf(parsed.operands, call) : undefined,
  );
}

const FILTERS = '--contains --no-contains --merged --no-merged --points-at';

/** Without one of these options, an operand is a branch or a tag to create. */
const listsRefs = (parsed: Arguments): boolean => parsed.operands.length === 0 || has(parsed, `-l --list ${FILTERS}`);
const hasNoOperand = ({ operands }: Arguments): boolean => operands.length === 0;

function addresses({ repository }: GitCall): Proven {
  const settings = repository.settings.filter(({ key }) => /^(?:remote|url)\./.test(key));
  return settings.some(hasLogin) ? 'git-remote-token' : [];
}

const remote = proven({ flags: '-v --verbose' }, (parsed, call: GitCall) => {
  if (!hasNoOperand(parsed)) return undefined;
  return parsed.options.length > 0 ? addresses(call) : [];
});

const CONFIG = { flags: '-l --get --get-all --global --list --local --show-origin --show-scope --bool', leading: true };

const config = proven(CONFIG, (parsed, { repository }: GitCall) => {
  const [key, ...rest] = parsed.operands;
  // The user's own settings lie outside the roots, so they are printed only one by one.
  const isRead = key === undefined ? has(parsed, '-l --list') && has(parsed, '--local') : key.includes('.');
  if (!isRead || rest.length > 0) return undefined;
  const printed = repository.settings.filter((setting) =>
    key === undefined ? setting.local : setting.key.toLowerCase() === key.toLowerCase(),
  );
  const keys = key === undefined ? printed.map((setting) => setting.key) : [key];
  return keys.every(isPrintable) && !printed.some(hasLogin) ? [] : 'git-setting-token';
});

/** The subcommands that print no file's content. */
export const LISTINGS: Subcommands = {
  remote,
  'remote show': lister({}, hasNoOperand),
  'remote get-url': proven({ flags: '--all --push' }, ({ operands }, call: GitCall) =>
    operands.length === 1 ? addresses(call) : undefined,
  ),
  config,
  status: lister({
    flags: '-b -s -z --ahead-behind --branch --long --no-renames --renames --short --show-stash',
    optional: '-u --ignore-submodules --ignored --porcelain --untracked-files',
  }),
  branch: lister(
    {
      flags: `-a -i -l -r -v --all --list --no-abbrev --no-color --no-column --remotes --show-current --verbose`,
      values: '--format --sort',
      optional: '--abbrev --color --column',
      defaulted: FILTERS,
    },
    listsRefs,
  ),
  tag: lister(
    { flags: '-i -l --list --no-column', values: '--format --sort', optional: '-n', defaulted: FILTERS },
    listsRefs,
  ),
  'rev-parse': lister({
    flags: `-q --absolute-git-dir --all --git-common-dir --git-dir --is-bare-repository --is-inside-git-dir
      --is-inside-work-tree --is-shallow-repository --quiet --show-cdup --show-prefix --show-superproject-working-tree
      --show-toplevel --symbolic --symbolic-full-name --verify`,
    values: '--git-path',
    optional: '--abbrev-ref --short',
    attached: '--path-format',
    noClusters: true,
  }),
  'ls-files': lister({
    flags: `-c -d -i -m -o -s -t -u -v -z --cached --deleted --directory --eol --error-unmatch --exclude-standard
      --full-name --ignored --modified --others --stage --unmerged`,
    values: '-x --exclude',
  }),
  'ls-tree': lister({ flags: '-d -l -r -t -z --full-name --full-tree --long --name-only', optional: '--abbrev' }),
  'diff-tree': lister({
    flags: '-r -z --name-only --name-status --no-commit-id --numstat --root --stat',
    noClusters: true,
  }),
  'diff-index': lister({
    flags: '-z --cached --exit-code --name-only --name-status --numstat --quiet --stat',
    noClusters: true,
  }),
  'check-ref-format': lister({ flags: '--allow-onelevel --branch --normalize' }),
  describe: lister({
    flags: '--all --always --contains --exact-match --first-parent --long --tags',
    values: '--exclude --match',
    optional: '--abbrev --dirty',
  }),
  'merge-base': lister({ flags: '-a --all --fork-point --is-ancestor --octopus' }),
  'for-each-ref': lister({ values: '--count --format --sort', defaulted: FILTERS }),
  'show-ref': lister({ flags: '-d -q -s --hash --head --heads --quiet --tags --verify' }),
  'symbolic-ref': lister({ flags: '-q --quiet --short' }, ({ operands }) => operands.length === 1),
  'name-rev': lister({ flags: '--name-only --tags' }),
  cherry: lister({ flags: '-v' }),
  'check-ignore': lister({ flags: '-n -q -v --no-index --non-matching --quiet --verbose' }),
  'count-objects': lister({ flags: '-H -v --human-readable --verbose' }),
  'worktree list': lister({ flags: '-v -z --porcelain --verbose' }, hasNoOperand),
  'submodule status': lister({}, hasNoOperand),
};

import { has, valuesOf, type Arguments, type SafeOptions } from '../../shell/options.js';
import { accesses, type Proof } from '../program.js';
import { orInput, proven } from '../proof.js';
import { areCommits, namesOf, type GitCall, type Subcommands } from './call.js';
import { changedFiles, RENDERING } from './changed-files.js';
import { filesAt, isFileAtRevision } from './contents.js';
import { SIGNATURE_FORMAT } from './settings.js';

const PATCH = '-p -u -U -W --patch --unified --function-context --word-diff --color-words --check --cc -c';
// Whether these find a change tells what a file holds, even if no patch is printed.
const PICKAXE = '-S -G';
const SUMMARY =
  '-s --no-patch --stat --numstat --shortstat --name-only --name-status --summary --raw --compact-summary --dirstat';

const DIFF = merge(RENDERING, {
  flags: `-R -a -z --histogram --minimal --no-color --no-ext-diff --no-renames --no-textconv --patience --relative --text`,
  optional: '-M --abbrev --color --find-renames --ignore-submodules',
  attached: '--diff-algorithm --diff-filter',
});
const SEARCH = { values: PICKAXE };

/** What chooses commits, and how they are printed. */
const WALK = {
  flags: `-E -F -i --abbrev-commit --all-match --ancestry-path --boundary --cherry-pick --children --count --date-order
    --extended-regexp --first-parent --full-history --graph --invert-grep --left-only --left-right --merges
    --no-abbrev-commit --no-merges --no-walk --not --oneline --parents --regexp-ignore-case --relative-date --reverse
    --right-only --simplify-by-decoration --topo-order`,
  values: '-n --after --author --before --committer --date --grep --max-count --since --skip --until',
  optional: '--pretty',
  attached: '--format --max-parents --min-parents',
  counts: true,
};
/** These stand for refs that the command does not name. `git show` would print one that is a tagged blob. */
const REF_SETS = { flags: '--all', optional: '--branches --remotes --tags' };

const SHOW = merge(DIFF, SEARCH, WALK, {
  flags: '-c -g -m --cc --follow --no-decorate --no-notes --source --walk-reflogs',
  optional: '--decorate',
});
const LOG = merge(SHOW, REF_SETS);

const SHORTLOG = {
  flags: '-e -n -s --all --email --no-merges --numbered --summary',
  values: '--after --author --before --since --until',
  counts: true,
};

/** The parser of revisions takes each word whole, and leaves the rest of a cluster to a later pass. */
function merge(...tables: readonly SafeOptions[]): SafeOptions {
  const all = (arity: 'flags' | 'values' | 'optional' | 'attached'): string =>
    tables.map((table) => table[arity] ?? '').join(' ');
  const lists = { flags: all('flags'), values: all('values'), optional: all('optional'), attached: all('attached') };
  return { ...lists, counts: tables.some(({ counts }) => counts), noClusters: true };
}

/** A format can ask for a signature to be checked, which runs gpg. */
function checksSignatures(parsed: Arguments): boolean {
  return valuesOf(parsed, '--format --pretty').some((format) => SIGNATURE_FORMAT.test(format));
}

/** `log`, `show`, `diff` and their kin. */
function patcher(name: string, options: SafeOptions, patchesByDefault = false): Proof<GitCall> {
  return proven(options, (parsed, call) => {
    if (checksSignatures(parsed)) return undefined;
    const revisions = parsed.operands.slice(0, parsed.beforeDashes);
    if (revisions.some(isFileAtRevision)) return name === 'show' ? filesAt(parsed.operands, call) : undefined;
    if (patchesByDefault && !areCommits(name === 'show' ? ['HEAD', ...revisions] : revisions, call))
      return 'git-not-a-commit';

    const operands = namesOf(parsed.operands, call);
    const printsPatch = has(parsed, `${PATCH} ${PICKAXE}`) || (patchesByDefault && !has(parsed, SUMMARY));
    if (!printsPatch || operands === undefined) return operands;
    const files = changedFiles(name, parsed, call);
    return files ? [...operands, ...files] : 'git-no-answer';
  });
}

const reflog = patcher('reflog show', LOG);

/** The subcommands that walk commits or compare trees. */
export const HISTORY: Subcommands = {
  log: patcher('log', LOG),
  show: patcher('show', SHOW, true),
  diff: patcher('diff', merge(DIFF, SEARCH, { flags: '--cached --merge-base --oneline --staged' }), true),
  'rev-list': patcher('rev-list', merge(WALK, REF_SETS)),
  // Without a revision, it reads a log from its input.
  shortlog: proven(SHORTLOG, ({ operands }, call: GitCall) =>
    namesOf(operands, call)?.concat(accesses('read', orInput([]))),
  ),
  'reflog show': reflog,
  // Any other first word may be a verb, such as `expire`.
  reflog: {
    ...reflog,
    files: (call) => (/^(?:-|(?:HEAD|main|master)$)|\//.test(call.args[0] ?? '-') ? reflog.files(call) : undefined),
  },
  'stash list': patcher('stash list', LOG),
  // It sorts its words by their first character, which parts an option from a value in the next word.
  // A diff option, or the user's config, makes it print a patch.
  'stash show': patcher('stash show', merge(DIFF, { attached: PICKAXE }), true),
};

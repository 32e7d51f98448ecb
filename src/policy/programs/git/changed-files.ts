import { has, wordsOf, type Arguments } from '../../shell/options.js';
import type { Access } from '../../effects.js';
import type { GitCall } from './call.js';
import { isOn } from './settings.js';

/** The options that choose how a change is printed. None of them has a say in which commits and files are chosen. */
export const RENDERING = {
  flags: `-W -b -p -s -u -w --check --compact-summary --exit-code --full-index --function-context --ignore-all-space
    --ignore-blank-lines --ignore-cr-at-eol --ignore-space-at-eol --ignore-space-change --name-only --name-status
    --no-patch --no-prefix --numstat --patch --quiet --raw --shortstat --summary`,
  optional: '-U --color-moved --color-words --dirstat --stat --unified --word-diff',
  attached: '--stat-width',
};
const RENDERING_NAMES = new Set(wordsOf(Object.values(RENDERING).join(' ')));

/** The end of `:100644 100644 1a2b3c4 5d6e7f8 R090`, which has one status letter for each parent. */
const RAW_HEADER = / [0-9a-f]{4,}\.* [0-9a-f]{4,}\.* ([A-Z]+)\d*$/;

/**
 * The files that a patch would show, and perhaps more. The broker runs the command itself with
 * `--raw` in place of the rendering options. Every other word stays where it is, because order, `--graph` and even
 * `--format` (which decides whether `--grep` searches notes) change which commits git picks.
 */
export function changedFiles(subcommand: string, parsed: Arguments, call: GitCall): Access[] | undefined {
  const { args, folder, repository, facts } = call;
  // With a larger set of paths, a count such as `-1` would end at another commit.
  if (call.approximate) return undefined;
  const words = subcommand === 'diff' ? withoutFilters(args) : args;
  // To `stash show`, `-u` does not ask for a patch: it adds the untracked files.
  const addsFiles = (word: string): boolean => subcommand === 'stash show' && word === '-u';
  const kept = words.filter((word) => addsFiles(word) || !RENDERING_NAMES.has(word.replace(/=.*|(?<=^-U).*/s, '')));
  const fields = facts.gitNames(folder, [...wordsOf(subcommand), '--raw', '-z', ...kept]);
  const names = fields && namesIn(fields);
  const bases = [
    has(parsed, '--relative') ? folder : repository.top,
    ...(isOn(repository, 'diff.relative') ? [folder] : []),
  ];
  return names && bases.map((path) => ({ path, use: 'read', files: [...names] }));
}

/** `git diff` prints the patch of a conflict whatever its filters say. It counts no commits, so it can go without. */
function withoutFilters(args: readonly string[]): string[] {
  return args.filter(
    (word, index) => !/^(?:-[SG]|--diff-filter=)/.test(word) && !/^-[SG]$/.test(args[index - 1] ?? ''),
  );
}

/** A commit message can imitate a header. That only adds a name, since every field is tried as a header. */
function namesIn(fields: readonly string[]): Set<string> | undefined {
  const names = new Set<string>();
  for (const [index, field] of fields.entries()) {
    const status = RAW_HEADER.exec(field.slice(-200))?.[1];
    if (status === undefined) continue;
    const hasSource = /[RC]/.test(status);
    // The patch of a merge shows lines of the file that was renamed, and the header does not name it.
    if (hasSource && status.length > 1) return undefined;
    for (const name of fields.slice(index + 1, index + (hasSource ? 3 : 2))) names.add(name);
  }
  return names;
}

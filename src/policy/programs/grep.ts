import { type WalkFilter, walkAll } from '../files/explorer.js';
import { mayMatch, mustMatch } from '../files/name-globs.js';
import { placeOf } from '../files/uses.js';
import { under } from '../paths.js';
import { type Arguments, has, hasOnly, named, valuesOf } from '../shell/options.js';
import { accesses, type Output, type Printing, type Program } from './program.js';
import { orHere, orInput, passesLines, proven, someOf } from './proof.js';

const OPTIONS = {
  flags: `-E -F -G -H -I -L -P -R -T -Z -a -b -c -h -i -l -n -o -q -r -s -v -w -x -z --basic-regexp --byte-offset --count
    --dereference-recursive --extended-regexp --files-with-matches --files-without-match --fixed-strings --ignore-case
    --invert-match --line-buffered --line-number --line-regexp --no-filename --no-group-separator --no-messages --null
    --null-data --only-matching --perl-regexp --quiet --recursive --silent --text --with-filename --word-regexp`,
  values: `-A -B -C -e -f -m --after-context --before-context --binary-files --exclude --exclude-dir --file --include
    --max-count --regexp`,
  optional: '--color --colour',
  attached: '--context',
  counts: true,
};

const proof = proven(OPTIONS, (parsed) => {
  const paths = parsed.operands.slice(has(parsed, '-e -f --regexp --file') ? 0 : 1);
  const patternFiles = accesses('read', valuesOf(parsed, '-f --file'));
  const filter = has(parsed, '-r -R --recursive --dereference-recursive') ? filterOf(parsed) : undefined;
  return [...patternFiles, ...accesses('read', filter ? orHere(paths) : orInput(paths), { filter })];
});

const matchingLines = passesLines(/^-[EFeivwx]$/);

export const grep: Program[] = [
  {
    names: 'grep egrep fgrep',
    variants: /^[gruz]grep$/,
    takes: 'files',
    spellings: 'r=recursive R=recursive',
    proof: { ...proof, prints: (call) => searchedFiles(call, '--null') ?? matchingLines(call) },
    reads: true,
    readsUnnamed: true,
    examples: { 'grep -f list -r src': 'read list, read src', 'grep -d recurse a': '?' },
  },
  { names: 'rga ag ack ug', readsUnnamed: true },
];

const SEARCH_OPTIONS =
  /^-(?:[0EFIPRSegilrstvwx]|-(?:files(?:-with-matches)?|include|exclude(?:-dir)?|null|hidden|glob|type))$/;

/** `grep -l`, `rg -l` and `rg --files` print some of the files that they search. */
export function searchedFiles(call: Printing, nulOptions: string): Output | undefined {
  const { parsed, found, step, folder, facts, explorer } = call;
  if (step.piped || !has(parsed, '-l --files-with-matches --files') || !hasOnly(parsed, SEARCH_OPTIONS))
    return undefined;
  // Where no path is given, `./` is left out.
  const isImplied = parsed.operands.length === (has(parsed, '--files -e') ? 0 : 1);
  const lines: string[] = [];
  for (const { path, filter } of found) {
    const start = placeOf(path, folder, facts);
    if (start === undefined || path === '-') return undefined;
    if (filter === undefined || facts.kindOf(start.real) !== 'directory') {
      lines.push(path);
      continue;
    }
    const prefix = isImplied ? '' : `${path.replace(/\/$/, '')}/`;
    for (const place of explorer.search(start, filter)) {
      if (place === undefined) return undefined;
      lines.push(prefix + place.written.slice(under(start.written, '').length));
    }
  }
  return someOf(lines, has(parsed, nulOptions));
}

function filterOf(parsed: Arguments): WalkFilter {
  const isExcludedFolder = mustMatch(valuesOf(parsed, '--exclude-dir'));
  const mayBeIncluded = mayMatch(valuesOf(parsed, '--include'));
  const isExcluded = mustMatch(valuesOf(parsed, '--exclude'));
  // A file that no filter matches is searched, unless the first filter is an `--include`.
  const onlyIncluded = named(parsed, '--include --exclude')[0]?.name === '--include';
  return walkAll(has(parsed, '-R --dereference-recursive'), ({ name, kind }) => {
    if (kind === 'directory') return isExcludedFolder(name);
    return !mayBeIncluded(name) && (onlyIncluded || isExcluded(name));
  });
}

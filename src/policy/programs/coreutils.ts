// Programs that read the files which they are given.
import type { Use } from '../effects.js';
import { walkAll } from '../files/explorer.js';
import { under } from '../paths.js';
import { has, hasOnly, type SafeOptions, valuesOf } from '../shell/options.js';
import { accesses, type Output, pathsIn, type Printing, type Program, type Proof } from './program.js';
import { orHere, orInput, passesLines, proven, someOf } from './proof.js';

interface Reader extends SafeOptions {
  /** Further operands are files that it writes. */
  readonly maxOperands?: number;
  readonly minOperands?: number;
  /** Matches a word that the program reads in a way of its own. */
  readonly misreads?: RegExp;
}

/** A program whose operands are all that it reads. */
function reader(use: Use, table: Reader): Proof {
  return proven(table, ({ operands, late }, { args }) => {
    const paths = [...operands, ...late];
    const fits = operands.length >= (table.minOperands ?? 0) && paths.length <= (table.maxOperands ?? Infinity);
    if (!fits || args.some((arg) => table.misreads?.test(arg))) return undefined;
    return accesses(use, use === 'read' ? orInput(paths) : orHere(paths));
  });
}

const text = (table: Reader, prints?: Proof['prints']): Proof => ({ ...reader('read', table), prints });

const LS = {
  flags: `-1 -@ -A -B -C -F -G -N -O -Q -R -S -U -X -a -b -c -d -e -f -g -h -i -k -l -m -n -o -p -q -r -s -t -u -v -x --all
    --almost-all --classify --directory --full-time --group-directories-first --human-readable --inode --recursive
    --reverse --size`,
  values: '--format --hide --ignore --sort --time --time-style --block-size --width',
  optional: '--color',
};

const ls = proven(LS, (parsed) =>
  accesses(has(parsed, '-R --recursive') ? 'walk' : 'list', [...orHere(parsed.operands), ...parsed.late]),
);

function listedNames({ parsed, folder, facts, explorer }: Printing): Output | undefined {
  if (parsed.late.length > 0 || !hasOnly(parsed, /^-[1Srdt]$/)) return undefined;
  const paths = orHere(parsed.operands);
  const reals = paths.map((path) => facts.realPath(under(folder, path)));
  if (has(parsed, '-d') || reals.every((real) => real !== undefined && facts.kindOf(real) !== 'directory'))
    return someOf(paths);
  // With several operands, it prints a heading for each folder.
  const entries = paths.length === 1 ? explorer.list(reals[0]) : undefined;
  return someOf(entries?.map(({ name }) => name).filter((name) => !name.startsWith('.')));
}

const DIFF = {
  flags: `-B -E -N -Z -a -b -c -d -i -p -q -r -s -t -u -w -y --brief --ignore-all-space --ignore-blank-lines
    --ignore-case --ignore-space-change --minimal --new-file --recursive --report-identical-files --side-by-side
    --strip-trailing-cr --suppress-common-lines --text`,
  values: '-C -I -U -W -x --exclude --label --width',
  optional: '--color --context --unified',
};

const diff = proven(DIFF, (parsed) => {
  const excluded = valuesOf(parsed, '-x --exclude');
  // With a folder and a file, it reads the file of that name in the folder whatever is excluded.
  const explicit = parsed.operands.map((path) => path.slice(path.lastIndexOf('/') + 1));
  const filter = walkAll(true, ({ name }) => excluded.includes(name) && !explicit.includes(name));
  return accesses('read', parsed.operands, { filter });
});

const HEAD = {
  flags: '-q -v -z --quiet --silent --verbose',
  values: '-c -n --bytes --lines',
  counts: true,
  signed: true,
};
const SORT = {
  flags: `-C -M -R -V -b -c -d -f -g -h -i -n -r -s -u -z --check --general-numeric-sort --human-numeric-sort
    --ignore-case --numeric-sort --reverse --stable --unique --version-sort`,
  values: '-k -t --field-separator --key',
};
const UNIQ = {
  flags: '-D -c -d -i -u -z --count --ignore-case --repeated --unique',
  values: '-f -s -w',
  maxOperands: 1,
};
const DU = {
  flags: '-S -a -b -c -h -k -m -s -x --all --apparent-size --human-readable --summarize --total',
  values: '-d --exclude --max-depth',
};
const firstLines = passesLines(/^-(?:n|\d+|-lines)$/, true);

const PROOFS: Readonly<Record<string, Proof>> = {
  ls: { ...ls, onlyLists: true, prints: listedNames },
  cat: text({
    flags:
      '-A -E -T -b -e -n -s -t -u -v --number --number-nonblank --show-all --show-ends --show-tabs --squeeze-blank',
  }),
  head: text(HEAD, firstLines),
  tail: text({ ...HEAD, flags: `${HEAD.flags} -r` }, firstLines),
  wc: text({ flags: '-L -c -l -m -w --bytes --chars --lines --max-line-length --words' }),
  nl: text({ flags: '-p', values: '-b -i -n -s -v -w --body-numbering --number-format --number-width' }),
  tac: text({ flags: '-b -r', values: '-s' }),
  cut: text({
    flags: '-n -s -z --complement --only-delimited',
    values: '-b -c -d -f --bytes --characters --delimiter --fields --output-delimiter',
  }),
  sort: text(SORT, passesLines(/^-[Vfnru]$/)),
  uniq: text(UNIQ, passesLines(/^-[du]$/)),
  paste: text({ flags: '-s -z --serial', values: '-d --delimiters' }),
  comm: text({ flags: '-1 -2 -3' }),
  join: text({ flags: '-i', values: '-1 -2 -a -e -j -o -t -v' }),
  // With one file, it compares that with its input.
  cmp: text({ flags: '-b -l -s --quiet --silent', values: '-n', minOperands: 2 }),
  column: text({ flags: '-t -x', values: '-c -s' }),
  fold: text({ flags: '-b -s', values: '-w --width', counts: true }),
  fmt: text({ flags: '-s -u', values: '-w --width', counts: true }),
  expand: text({ flags: '-i', values: '-t --tabs' }),
  od: text({ flags: '-a -b -c -d -o -v -x', values: '-A -N -j -t' }),
  hexdump: text({ flags: '-C -b -c -d -v -x', values: '-n -s' }),
  // It knows no clusters: `-pl 5` reads a file called 5 and writes the next.
  xxd: text({ flags: '-b -i -p -u', values: '-c -g -l -s', maxOperands: 1, misreads: /^-[^-][^\d]/ }),
  // `@file` takes more arguments from the file.
  strings: text({ flags: '-a', values: '-n -t', counts: true, misreads: /^@/ }),
  // To BSD's base64, the word after `-i` is its input, which GNU's takes for an operand.
  base64: text({ flags: '-D -d -i --decode', values: '-w --wrap', maxOperands: 1, noClusters: true }),
  file: text({ flags: '-L -b -h -i -k --brief --mime --mime-encoding --mime-type' }),
  'cksum rev': text({}),
  md5: text({ flags: '-q -r' }),
  'md5sum sha1sum sha256sum sha512sum': text({ flags: '-b -t --binary --tag --text' }),
  shasum: text({ flags: '-b -t', values: '-a' }),
  stat: reader('list', { flags: '-L -f -t -x --dereference --terse', values: '-c --format --printf' }),
  realpath: reader('list', { flags: '-P -e -m -q -s', values: '--relative-to' }),
  readlink: reader('list', { flags: '-e -f -m -n' }),
  df: reader('list', { flags: '-H -P -T -h -i -k -m --human-readable' }),
  du: { ...reader('walk', DU), onlyLists: true },
  tree: reader('walk', {
    flags: '-C -D -F -J -a -d -f -h -i -n -p -r -s -t --dirsfirst --du --gitignore --noreport --prune',
    values: '-I -L -P --charset --filelimit',
    // In a cluster, it takes an option's value from the next word.
    misreads: /^-\w*[ILP]\S/,
  }),
};

/** What else these can do, where the proof does not hold. They can be given a file to write, as in `sort -o FILE`. */
const mayWrite: Partial<Program> = { touches: ({ args }) => accesses('any', pathsIn(args)) };
const MORE: Readonly<Record<string, Partial<Program>>> = {
  ...Object.fromEntries(['uniq', 'xxd', 'tree', 'base64'].map((name) => [name, mayWrite])),
  sort: { ...mayWrite, mayRun: /^--compress/, examples: { 'sort -u a': 'read a', 'sort -o b a': '?' } },
};

export const coreutils: Program[] = [
  ...Object.entries(PROOFS).map(([names, proof]): Program => ({
    names,
    takes: 'files',
    proof,
    reads: true,
    ...MORE[names],
  })),
  { names: 'diff', variants: /^colordiff$/, takes: 'files', proof: diff, reads: true, readsUnnamed: true },
  // No proof knows these, but they are there to print their files.
  { names: 'iconv bat less more zcat', readsUnnamed: ({ isComputed }) => isComputed },
];

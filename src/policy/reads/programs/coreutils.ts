import { has, valuesOf } from '../../shell/options.js';
import { accesses, orHere, orInput, plainSieve, searches, type Depth } from '../access.js';
import { program, type Program, type SafeOptions } from '../program.js';

interface Reader extends SafeOptions {
  /** Further operands are files that it writes. */
  readonly maxOperands?: number;
  readonly minOperands?: number;
  /** Matches a word that the program reads in a way of its own. */
  readonly misreads?: RegExp;
}

/** A program whose operands are all that it reads. */
function reader(depth: Depth, table: Reader): Program {
  return program(table, ({ operands, late }, { args }) => {
    const paths = [...operands, ...late];
    if (operands.length < (table.minOperands ?? 0)) return undefined;
    if (paths.length > (table.maxOperands ?? Infinity) || args.some((arg) => table.misreads?.test(arg)))
      return undefined;
    return accesses(depth, depth === 'content' ? orInput(paths) : orHere(paths));
  });
}

const filter = (table: Reader): Program => reader('content', table);

const LS = {
  flags: `-1 -@ -A -B -C -F -G -N -O -Q -R -S -U -X -a -b -c -d -e -f -g -h -i -k -l -m -n -o -p -q -r -s -t -u -v -x --all
    --almost-all --classify --directory --full-time --group-directories-first --human-readable --inode --recursive
    --reverse --size`,
  values: '--format --hide --ignore --sort --time --time-style --block-size --width',
  optional: '--color',
};

const ls = program(LS, (parsed) =>
  accesses(has(parsed, '-R --recursive') ? 'tree' : 'name', [...orHere(parsed.operands), ...parsed.late]),
);

const DIFF = {
  flags: `-B -E -N -Z -a -b -c -d -i -p -q -r -s -t -u -w -y --brief --ignore-all-space --ignore-blank-lines
    --ignore-case --ignore-space-change --minimal --new-file --recursive --report-identical-files --side-by-side
    --strip-trailing-cr --suppress-common-lines --text`,
  values: '-C -I -U -W -x --exclude --label --width',
  optional: '--color --context --unified',
};

const diff = program(DIFF, (parsed) => {
  const excluded = valuesOf(parsed, '-x --exclude');
  // With a folder and a file, it reads the file of that name in the folder whatever is excluded.
  const explicit = parsed.operands.map((path) => path.slice(path.lastIndexOf('/') + 1));
  return searches(
    plainSieve(true, ({ name }) => excluded.includes(name) && !explicit.includes(name)),
    parsed.operands,
  );
});

const HEAD = {
  flags: '-q -v -z --quiet --silent --verbose',
  values: '-c -n --bytes --lines',
  counts: true,
  signed: true,
};
const CHECKSUM = filter({ flags: '-b -t --binary --tag --text' });

/** Programs that read the files that they are given. */
export const FILE_PROGRAMS: Readonly<Record<string, Program>> = {
  ls,
  diff,
  cat: filter({
    flags:
      '-A -E -T -b -e -n -s -t -u -v --number --number-nonblank --show-all --show-ends --show-tabs --squeeze-blank',
  }),
  head: filter(HEAD),
  tail: filter({ ...HEAD, flags: `${HEAD.flags} -r` }),
  wc: filter({ flags: '-L -c -l -m -w --bytes --chars --lines --max-line-length --words' }),
  nl: filter({ flags: '-p', values: '-b -i -n -s -v -w --body-numbering --number-format --number-width' }),
  tac: filter({ flags: '-b -r', values: '-s' }),
  rev: filter({}),
  cut: filter({
    flags: '-n -s -z --complement --only-delimited',
    values: '-b -c -d -f --bytes --characters --delimiter --fields --output-delimiter',
  }),
  sort: filter({
    flags: `-C -M -R -V -b -c -d -f -g -h -i -n -r -s -u -z --check --general-numeric-sort --human-numeric-sort
      --ignore-case --numeric-sort --reverse --stable --unique --version-sort`,
    values: '-k -t --field-separator --key',
  }),
  uniq: filter({
    flags: '-D -c -d -i -u -z --count --ignore-case --repeated --unique',
    values: '-f -s -w',
    maxOperands: 1,
  }),
  paste: filter({ flags: '-s -z --serial', values: '-d --delimiters' }),
  comm: filter({ flags: '-1 -2 -3' }),
  join: filter({ flags: '-i', values: '-1 -2 -a -e -j -o -t -v' }),
  // With one file, it compares that with its input.
  cmp: filter({ flags: '-b -l -s --quiet --silent', values: '-n', minOperands: 2 }),
  column: filter({ flags: '-t -x', values: '-c -s' }),
  fold: filter({ flags: '-b -s', values: '-w --width', counts: true }),
  fmt: filter({ flags: '-s -u', values: '-w --width', counts: true }),
  expand: filter({ flags: '-i', values: '-t --tabs' }),
  od: filter({ flags: '-a -b -c -d -o -v -x', values: '-A -N -j -t' }),
  hexdump: filter({ flags: '-C -b -c -d -v -x', values: '-n -s' }),
  // It knows no clusters: `-pl 5` reads a file called 5 and writes the next.
  xxd: filter({ flags: '-b -i -p -u', values: '-c -g -l -s', maxOperands: 1, misreads: /^-[^-][^\d]/ }),
  // `@file` takes more arguments from the file.
  strings: filter({ flags: '-a', values: '-n -t', counts: true, misreads: /^@/ }),
  // To BSD's base64, the word after `-i` is its input, which GNU's takes for an operand.
  base64: filter({ flags: '-D -d -i --decode', values: '-w --wrap', maxOperands: 1, noClusters: true }),
  file: filter({ flags: '-L -b -h -i -k --brief --mime --mime-encoding --mime-type' }),
  cksum: filter({}),
  md5: filter({ flags: '-q -r' }),
  md5sum: CHECKSUM,
  sha1sum: CHECKSUM,
  sha256sum: CHECKSUM,
  sha512sum: CHECKSUM,
  shasum: filter({ flags: '-b -t', values: '-a' }),
  stat: reader('name', { flags: '-L -f -t -x --dereference --terse', values: '-c --format --printf' }),
  realpath: reader('name', { flags: '-P -e -m -q -s', values: '--relative-to' }),
  readlink: reader('name', { flags: '-e -f -m -n' }),
  df: reader('name', { flags: '-H -P -T -h -i -k -m --human-readable' }),
  du: reader('tree', {
    flags: '-S -a -b -c -h -k -m -s -x --all --apparent-size --human-readable --summarize --total',
    values: '-d --exclude --max-depth',
  }),
  tree: reader('tree', {
    flags: '-C -D -F -J -a -d -f -h -i -n -p -r -s -t --dirsfirst --du --gitignore --noreport --prune',
    values: '-I -L -P --charset --filelimit',
    // In a cluster, it takes an option's value from the next word.
    misreads: /^-\w*[ILP]\S/,
  }),
};

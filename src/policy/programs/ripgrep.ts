import type { Entry, Facts } from '../facts.js';
import type { WalkFilter } from '../files/explorer.js';
import { IgnoreFiles } from '../files/ignore-files.js';
import { mayMatch, mustMatch } from '../files/name-globs.js';
import { has, named, valuesOf, wordsOf, type Arguments } from '../shell/options.js';
import { searchedFiles } from './grep.js';
import { accesses, type Output, type Printing, type Program } from './program.js';
import { orHere, orInput, proven } from './proof.js';

const OPTIONS = {
  flags: `-. -0 -F -H -I -L -N -P -S -U -a -b -c -i -l -n -o -p -q -s -u -v -w -x --byte-offset --case-sensitive --column
    --count --count-matches --crlf --files --files-with-matches --files-without-match --fixed-strings --follow --heading
    --hidden --ignore-case --invert-match --json --line-number --line-regexp --max-columns-preview --multiline
    --multiline-dotall --no-config --no-filename --no-heading --no-ignore --no-ignore-vcs --no-line-number --no-messages
    --null --only-matching --passthru --pcre2 --pretty --quiet --smart-case --stats --text --trim --unrestricted
    --vimgrep --with-filename --word-regexp`,
  values: `-A -B -C -M -T -d -e -f -g -j -m -r -t --after-context --before-context --color --context --file --glob --iglob
    --max-columns --max-count --max-depth --max-filesize --regexp --replace --sort --sortr --threads --type --type-not`,
};

/** The endings of common `--type` names, over all versions. Any other type may match any file. */
const TYPES = new Map(
  wordsOf(`ts:ts,tsx,cts,mts js:js,jsx,cjs,mjs,vue py:py,pyi rust:rs go:go java:java,jsp,jspx,properties css:css,scss
    md:md,markdown,mdown,mdwn,mdx,mkd,mkdn json:json,lock,sarif yaml:yaml,yml html:html,htm,ejs`)
    .map((entry) => entry.split(/[:,]/))
    .map(([type, ...endings]) => [type, endings.map((ending) => `.${ending}`)]),
);

const proof = proven(OPTIONS, (parsed, { step: { piped }, facts }) => {
  // It drops the `=` of `-g=*.ts` and of `-f=file`.
  if (parsed.options.some(({ value, separate }) => !separate && value?.startsWith('='))) return undefined;
  if (has(parsed, '--files')) return has(parsed, '-L --follow') ? undefined : accesses('walk', orHere(parsed.operands));
  const paths = parsed.operands.slice(has(parsed, '-e -f --regexp --file') ? 0 : 1);
  const patternFiles = valuesOf(parsed, '-f --file');
  const searched = piped && patternFiles.length === 0 ? paths : orHere(paths);
  // Without a path it searches its input, if that is a pipe or a file.
  const input = paths.length === 0 ? orInput([]) : [];
  const filter = filterOf(parsed, facts);
  return [...accesses('read', [...patternFiles, ...input]), ...accesses('read', searched, { filter })];
});

export const ripgrep: Program = {
  names: 'rg',
  takes: 'files',
  proof: { ...proof, prints },
  reads: true,
  readsUnnamed: true,
  mayRun: /^--pre/,
  examples: { 'rg a src': 'read src', 'rg --files': 'walk .', 'rg --pre ./b a': '?' },
};

function prints(call: Printing): Output | undefined {
  const filter = filterOf(call.parsed, call.facts);
  const nameOf = (path: string): string => (path === '/dev/stdin' ? '<stdin>' : path);
  const found = call.found.map(({ use, path }) => ({ use, filter, path: nameOf(path) }));
  return searchedFiles({ ...call, found }, '-0 --null');
}

function filterOf(parsed: Arguments, facts: Facts): WalkFilter {
  const unrestricted = named(parsed, '-u --unrestricted').length;
  const showsHidden = unrestricted > 1 || has(parsed, '-. --hidden');
  const obeysIgnores = unrestricted === 0 && !has(parsed, '--no-ignore --no-ignore-vcs');
  // Every `--iglob` ranks after every `--glob`, and the last one that matches decides.
  const globs = [...valuesOf(parsed, '-g --glob'), ...valuesOf(parsed, '--iglob')].reverse().map(globOf);
  const hasIncludes = globs.some(({ excludes }) => !excludes);
  const types = valuesOf(parsed, '-t --type');
  const mayHaveType = (name: string): boolean =>
    types.some((type) => TYPES.get(type)?.some((ending) => name.endsWith(ending)) ?? true);

  const skips = (entry: Entry, ignores: IgnoreFiles): boolean => {
    const { name } = entry;
    const isFile = entry.kind !== 'directory';
    // A glob that matches overrules everything else, and a type overrules that a file is hidden.
    const decisive = globs.find(({ matches }) => matches(entry));
    if (decisive !== undefined) return decisive.excludes;
    if (isFile && hasIncludes) return true;
    if (obeysIgnores && ignores.mustIgnore(entry)) return true;
    if (isFile && types.length > 0) return !mayHaveType(name);
    return name.startsWith('.') && !showsHidden && !ignores.mayBringBack(name);
  };

  const followsLinks = has(parsed, '-L --follow');
  const within = (ignores: IgnoreFiles): WalkFilter => ({
    followsLinks,
    skips: (entry) => skips(entry, ignores),
    enter: (folder) => within(ignores.enter(folder)),
  });
  return { followsLinks, skips: () => false, enter: (folder) => within(IgnoreFiles.at(folder, facts)) };
}

/** After a `!` it understands `NAME`, `NAME/`, and either of them or a folder's content after a leading double star. */
function globOf(glob: string): { excludes: boolean; matches(entry: Entry): boolean } {
  if (!glob.startsWith('!')) {
    const matches = mayMatch([glob]);
    return { excludes: false, matches: ({ name }) => matches(name) };
  }
  const anywhere = glob.slice(1).replace(/^\*\*\//, '');
  const isFile = mustMatch([anywhere]);
  const isFolder = mustMatch([anywhere.replace(anywhere === glob.slice(1) ? /\/$/ : /\/(?:\*\*)?$/, '')]);
  return { excludes: true, matches: ({ name, kind }) => (kind === 'directory' ? isFolder(name) : isFile(name)) };
}

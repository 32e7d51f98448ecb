import { has, named, valuesOf, type Arguments } from '../../shell/options.js';
import { accesses, orHere, orInput, plainSieve, searches, type Sieve } from '../access.js';
import { program } from '../program.js';
import { mayMatch, mustMatch } from './name-globs.js';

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

export const grep = program(OPTIONS, (parsed) => {
  const paths = parsed.operands.slice(has(parsed, '-e -f --regexp --file') ? 0 : 1);
  const patternFiles = accesses('content', valuesOf(parsed, '-f --file'));
  if (!has(parsed, '-r -R --recursive --dereference-recursive'))
    return [...patternFiles, ...accesses('content', orInput(paths))];
  return [...patternFiles, ...searches(sieveOf(parsed), orHere(paths))];
});

function sieveOf(parsed: Arguments): Sieve {
  const isExcludedFolder = mustMatch(valuesOf(parsed, '--exclude-dir'));
  const mayBeIncluded = mayMatch(valuesOf(parsed, '--include'));
  const isExcluded = mustMatch(valuesOf(parsed, '--exclude'));
  // A file that no filter matches is searched, unless the first filter is an `--include`.
  const onlyIncluded = named(parsed, '--include --exclude')[0]?.name === '--include';
  return plainSieve(has(parsed, '-R --dereference-recursive'), ({ name, kind }) => {
    if (kind === 'directory') return isExcludedFolder(name);
    return !mayBeIncluded(name) && (onlyIncluded || isExcluded(name));
  });
}

import { accesses, type Program } from './program.js';
import { orHere, proven } from './proof.js';

const OPTIONS = {
  flags: `-0 -1 -F -H -I -a -g -i -p -s -u --absolute-path --case-sensitive --fixed-strings --full-path --glob --hidden
    --ignore-case --no-ignore --no-ignore-vcs --print0 --prune --unrestricted`,
  values: `-E -S -d -e -t --changed-before --changed-within --color --exact-depth --exclude --extension --max-depth
    --max-results --min-depth --size --type`,
};

const RUNS_COMMAND = /^(?:-[a-zA-Z]*[xX]|--exec)/;

export const fd: Program = {
  // Debian calls it fdfind.
  names: 'fd fdfind',
  takes: 'files',
  // The first operand is a pattern.
  proof: proven(OPTIONS, ({ operands }) => accesses('walk', orHere(operands.slice(1)))),
  readsUnnamed: RUNS_COMMAND,
  mayRun: RUNS_COMMAND,
  examples: { 'fd -e ts a src': 'walk src', 'fd -x git push': 'publishes, ?' },
};

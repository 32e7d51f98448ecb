import { accesses, orHere } from '../access.js';
import { program } from '../program.js';

const OPTIONS = {
  flags: `-0 -1 -F -H -I -a -g -i -p -s -u --absolute-path --case-sensitive --fixed-strings --full-path --glob --hidden
    --ignore-case --no-ignore --no-ignore-vcs --print0 --prune --unrestricted`,
  values: `-E -S -d -e -t --changed-before --changed-within --color --exact-depth --exclude --extension --max-depth
    --max-results --min-depth --size --type`,
};

/** The first operand is a pattern. */
export const fd = program(OPTIONS, ({ operands }) => accesses('tree', orHere(operands.slice(1))));

/** Whether this is fd, which Debian calls fdfind, told to run a command on what it finds. */
export function fdRunsCommand(name: string, args: readonly string[]): boolean {
  return /^fd(?:find)?$/.test(name) && args.some((arg) => /^(?:-[a-zA-Z]*[xX]|--exec)/.test(arg));
}

// The broker asks git before the line runs, so in `git add -A && git diff --cached` it sees the index without the files.
import type { Facts, Repository } from '../../facts.js';
import type { Word } from '../../shell/step.js';
import type { Access } from '../../effects.js';
import type { GitCall } from './call.js';
import { type GitCommand, gitCommandsIn } from './command.js';

const LEAVES_ALL = new RegExp(
  `^(?:status|log|show|diff|diff-tree|diff-index|grep|blame|cat-file|shortlog|describe|cherry|merge-base|name-rev|` +
    `rev-.*|ls-.*|check-.*|show-ref|for-each-ref|count-objects|config|remote|worktree list|stash list|stash show)$`,
);
const STAGES = /^(?:add|rm|mv|commit)$/;

/** The commands among these that may change the index or a ref. */
export function changesOf(earlier: readonly (readonly Word[])[]): GitCommand[] {
  return gitCommandsIn(earlier).filter(({ subcommand, args }) => {
    const onlyLists = /^(?:branch|tag)$/.test(subcommand) && args.every((arg) => arg.startsWith('-'));
    return !onlyLists && !LEAVES_ALL.test(subcommand) && !LEAVES_ALL.test(`${subcommand} ${args[0]}`);
  });
}

/** The further files that a command may print after the earlier ones have run, or `undefined` if they cannot be told. */
export function filesAddedEarlier({ step, args, facts, repository }: GitCall): Access[] | undefined {
  const changes = changesOf(step.earlier);
  if (changes.length === 0) return [];
  if (!changes.every(({ subcommand }) => STAGES.test(subcommand))) return undefined;
  // After a commit, `HEAD~` is another commit than it is now.
  const commits = changes.some(({ subcommand }) => subcommand === 'commit');
  if (commits && args.some((arg) => /[~^]|@\{|^--skip/.test(arg))) return undefined;
  const files = uncommittedFiles(changes, repository, facts);
  return files && [{ path: repository.top, use: 'read', files }];
}

/** The files that these commands may stage or commit. */
export function uncommittedFiles(
  changes: readonly GitCommand[],
  { top }: Repository,
  facts: Facts,
): string[] | undefined {
  const any = (subcommands: RegExp): GitCommand[] => changes.filter(({ subcommand }) => subcommands.test(subcommand));
  // `add --force` takes ignored files too, and so may an argument that is only known when it runs.
  if (any(/^add$/).some((add) => add.args.some((arg) => /^-(?:[a-zA-Z]*f|-f)|[$`]/.test(arg)))) return undefined;
  const lists = [
    ['ls-files', '-z', '--modified', '--others', '--exclude-standard'],
    ['diff', '-z', '--cached', '--name-only', '--no-renames'],
    // What `rm` and `mv` take away shows in a patch too.
    ...(any(/^(?:rm|mv)$/).length > 0 ? [['ls-files', '-z']] : []),
  ].map((query) => facts.gitNames(top, query));
  return lists.every((files) => !!files) ? lists.flat() : undefined;
}

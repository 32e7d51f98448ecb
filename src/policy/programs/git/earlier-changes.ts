// The broker asks git before the line runs, so in `git add -A && git diff --cached` it sees the index without the files.
import { baseName, type Word } from '../../shell/step.js';
import type { Access } from '../../effects.js';
import type { GitCall } from './call.js';
import { type GitCommand, parseGit } from './command.js';

const LEAVES_ALL = new RegExp(
  `^(?:status|log|show|diff|diff-tree|diff-index|grep|blame|cat-file|shortlog|describe|cherry|merge-base|name-rev|` +
    `rev-.*|ls-.*|check-.*|show-ref|for-each-ref|count-objects|config|remote|worktree list|stash list|stash show)$`,
);
const STAGES = /^(?:add|rm|mv|commit)$/;

/** The commands among these that may change the index or a ref. */
export function changesOf(earlier: readonly (readonly Word[])[]): GitCommand[] {
  // In `rtk git add`, git need not be the first word.
  const commands = earlier.flatMap((words) => {
    const start = words.findIndex(
      (word, at) => baseName(word) === 'git' || (at === 0 && baseName(word).startsWith('git-')),
    );
    return start === -1 ? [] : parseGit(words.slice(start));
  });
  return commands.filter(({ subcommand, args }) => {
    const onlyLists = /^(?:branch|tag)$/.test(subcommand) && args.every((arg) => arg.startsWith('-'));
    return !onlyLists && !LEAVES_ALL.test(subcommand) && !LEAVES_ALL.test(`${subcommand} ${args[0]}`);
  });
}

/** The further files that a command may print after the earlier ones have run, or `undefined` if they cannot be told. */
export function filesAddedEarlier({ step, args, facts, repository }: GitCall): Access[] | undefined {
  const changes = changesOf(step.earlier);
  if (changes.length === 0) return [];
  const any = (subcommands: RegExp): GitCommand[] => changes.filter(({ subcommand }) => subcommands.test(subcommand));
  if (any(STAGES).length < changes.length) return undefined;
  // After a commit, `HEAD~` is another commit than it is now.
  if (any(/^commit$/).length > 0 && args.some((arg) => /[~^]|@\{|^--skip/.test(arg))) return undefined;
  // `add --force` takes ignored files too, and so may an argument that is only known when it runs.
  if (any(/^add$/).some((add) => add.args.some((arg) => /^-(?:[a-zA-Z]*f|-f)|[$`]/.test(arg)))) return undefined;
  const lists = [
    ['ls-files', '-z', '--modified', '--others', '--exclude-standard'],
    ['diff', '-z', '--cached', '--name-only', '--no-renames'],
    // What `rm` and `mv` take away shows in a patch too.
    ...(any(/^(?:rm|mv)$/).length > 0 ? [['ls-files', '-z']] : []),
  ].map((query) => facts.gitNames(repository.top, query));
  return lists.every((files) => !!files) ? [{ path: repository.top, use: 'read', files: lists.flat() }] : undefined;
}

// Which files a change of branch would change. Somebody else's branch can bring hooks or an agent's settings.
import type { Act } from '../../effects.js';
import type { Repository } from '../../facts.js';
import { strictParser } from '../../shell/options.js';
import type { Command } from '../program.js';
import { type GitCommand, parseGit } from './command.js';
import { changesOf } from './earlier-changes.js';
import { inEachRepository, joined, type Names, runsGit } from './incoming.js';
import { tipOf } from './pull.js';
import { remoteNames } from './remotes.js';
import { loss } from './risks.js';

const parse = strictParser({
  flags: '-d -q -t --detach --guess --no-guess --no-progress --no-track --progress --quiet --track',
  values: '-b -c --create',
});

/** `git switch` and `git checkout`. */
export function switchBranch(command: Command): Act {
  // The branches of a recorded session are gone.
  const incoming = (): Names => (command.facts.isRecorded?.() ? [] : switchedFiles(command));
  return loss(command) ?? { says: runsGit(command), incoming, isFixed: true };
}

/** Held against today's `HEAD`: an earlier switch, pull or merge of the line has had a look of its own. */
function switchedFiles(command: Command): Names {
  const { facts, step, words } = command;
  const operands = parse(parseGit(words).args)?.operands;
  const name = operands?.[0];
  if (name === undefined) return operands && [];
  const earlier = changesOf(step.earlier);
  // `a...b` is their common ancestor, and no object's name.
  if (name.includes('..') || earlier.some((each) => mayRedefine(each, name))) return undefined;
  const mayHaveFetched = earlier.some(({ subcommand }) => /^(?:fetch|pull)$/.test(subcommand));

  return inEachRepository(command, (repository) =>
    joined(
      revisionsFor(name === '-' ? '@{-1}' : name, repository, mayHaveFetched, command).map((revision) => {
        const types = revision && facts.gitTypes(repository.top, [revision]);
        if (!types?.length) return types === undefined ? undefined : [];
        return facts.gitNames(repository.top, ['diff', '-z', '--name-only', '--no-renames', 'HEAD', revision!, '--']);
      }),
    ),
  );
}

/** Whether a name may mean another commit after this command than it does now. */
function mayRedefine({ subcommand, args }: GitCommand, name: string): boolean {
  if (/HEAD|[@~^]/.test(name)) return true;
  if (/^(?:fetch|pull)$/.test(subcommand)) return args.some((arg) => arg.includes(':'));
  return /^(?:branch|tag|update-ref)$/.test(subcommand) && args.some((arg) => arg.endsWith(name));
}

/** Where there is no such branch, git makes one from a remote's. `undefined` is a commit that cannot be told. */
function revisionsFor(
  name: string,
  repository: Repository,
  mayHaveFetched: boolean,
  command: Command,
): (string | undefined)[] {
  if (command.facts.gitRef(repository.top, `refs/heads/${name}`)) return [name, `refs/heads/${name}`];
  const remotes = remoteNames(repository);
  const theirs = remotes.some((remote) => name.startsWith(`${remote}/`))
    ? [name]
    : remotes.map((remote) => `${remote}/${name}`);
  return [name, ...theirs, ...(mayHaveFetched ? theirs.map((each) => tipOf(each, repository, command)) : [])];
}

// Which files `git stash` would take away or bring back. A repository's file of rules may be among them.
import type { Act } from '../../effects.js';
import type { Repository } from '../../facts.js';
import { has, optionParser } from '../../shell/options.js';
import { isLiteral } from '../../shell/step.js';
import type { Command } from '../program.js';
import { parseGit } from './command.js';
import { changesOf } from './earlier-changes.js';
import { inEachRepository, joined, type Names, runsGit, withMoved } from './incoming.js';
import { loss } from './risks.js';
import { repositoryRefusal } from './settings.js';

const parse = optionParser({
  flags: '-S -k -q -u --include-untracked --index --keep-index --no-keep-index --quiet --staged',
  values: '-m --message',
});
const NAMES = ['-z', '--name-only', '--no-renames', '--no-relative'];

export function stash(command: Command): Act | undefined {
  const verb = verbOf(parseGit(command.words).args);
  if (/^(?:list|show|create|store|drop|clear)$/.test(verb)) return loss(command);
  const filesIn = /^(?:pop|apply)$/.test(verb) ? brought : /^(?:push|save)$/.test(verb) ? taken : () => undefined;
  const incoming = (): Names => inEachRepository(command, (...place) => filesIn(command, ...place));
  return { says: runsGit(command), incoming, isFixed: true };
}

function verbOf([first = '-']: readonly string[]): string {
  return first.startsWith('-') ? 'push' : first;
}

function taken({ words, step, facts }: Command, repository: Repository, folder: string): Names {
  const { args } = parseGit(words);
  const parsed = parse(args);
  const adds = changesOf(step.earlier).filter(({ subcommand }) => subcommand === 'add');
  if (!parsed || adds.some(({ given }) => given.has('-f --force'))) return undefined;
  const typed = args[0] === 'save' || !words.every(isLiteral) ? [] : parsed.operands.slice(args[0] === 'push' ? 1 : 0);
  const paths = ['--', ...(typed.length > 0 ? typed : [':/'])];
  const untracked = has(parsed, '-u --include-untracked') || adds.length > 0 ? ['--others', '--exclude-standard'] : [];
  // To tell which files have changed, git would run the repository's filters.
  const tracked = repositoryRefusal(repository, facts) ? '--cached' : '--modified';
  const queries = [
    ['ls-files', '-z', '--full-name', tracked, ...untracked],
    ['diff', '--cached', ...NAMES],
  ];
  return joined(queries.map((query) => facts.gitNames(folder, [...query, ...paths])));
}

function brought(command: Command, { top }: Repository): Names {
  const { words, step, facts } = command;
  const operands = parse(parseGit(words).args)?.operands;
  const number = /^(?:stash@\{(\d+)\}|(\d+))?$/.exec(operands?.[1] ?? '');
  const earlier = changesOf(step.earlier).flatMap((git) => (git.subcommand === 'stash' ? verbOf(git.args) : []));
  if (!operands || !number || earlier.some((verb) => !/^(?:push|save|pop|apply)$/.test(verb))) return undefined;
  // What the line stashes has had a look of its own. But that may be nothing, and then the entries do not move.
  const named = Number(number[1] ?? number[2] ?? 0);
  const pops = earlier.filter((verb) => verb === 'pop').length;
  const entries = facts
    .gitNames(top, ['log', '-z', '--walk-reflogs', '--format=%H', '--no-show-signature', 'refs/stash', '--'])
    ?.slice(Math.max(0, named - earlier.length), named + pops + 1);
  const lists = entries?.map((entry) => {
    // An entry's parents are the commit of its day, the index, and the untracked files if it has any.
    const queries = [
      ['diff', ...NAMES, `${entry}^1`, entry],
      ['diff', ...NAMES, `${entry}^1`, `${entry}^2`],
      ['log', '--no-walk', '--root', '--format=', '--no-show-signature', ...NAMES, `${entry}^3`],
    ];
    const names = joined(queries.map((query) => facts.gitNames(top, [...query, '--'])));
    return withMoved(names, [`${entry}^1`, 'HEAD'], top, command);
  });
  return lists && joined(lists);
}

// The settings and options that make git run another program, or another subcommand than the one that is written.
import type { Code } from '../../reasons.js';
import type { Command, Program } from '../program.js';
import { PLAIN_VALUE, splitSetting } from '../variables.js';
import { GIT_OWN } from './aliases.js';
import { type GitCommand, gitOptionValues, parseGit, realFolderOf } from './command.js';

const ROUTINE_SETTING = /^(?:(?:user|color|advice)\.|commit\.gpgsign=|core\.(?:quotepath|pager|editor)=)/i;
const PLAIN_GIT_SETTING = new RegExp(
  `^(?:[^.]*$|(?:user|author|committer|color|advice|column|status|log|format|grep|blame|pull|push|fetch|branch|rerere|gc|safe|http)\\.|` +
    `(?:init\\.defaultbranch|(?:commit|tag)\\.gpgsign|merge\\.(?:ff|conflictstyle)|rebase\\.auto.*|remote\\..*\\.(?:fetch|prune)|` +
    `diff\\.(?:renames|algorithm|noprefix|context|mnemonicprefix)|protocol\\.(?:version|file\\.allow)|` +
    `core\\.(?:quotepath|autocrlf|safecrlf|eol|filemode|ignorecase|abbrev|whitespace|longpaths|symlinks|sparsecheckout))$)`,
  'i',
);
/** The options of git's subcommands whose value is a program, or brings settings and hooks along. */
const GIT_PROGRAM_OPTIONS: Readonly<Record<string, string>> = {
  archive: '--exec',
  clone: '-u -c --upload-pack --config --template',
  fetch: '--upload-pack',
  grep: '-O --open-files-in-pager',
  init: '--template',
  'ls-remote': '--upload-pack --exec',
  pull: '--upload-pack',
  push: '--receive-pack --exec',
  'send-pack': '--receive-pack --exec',
};
const GIT_RUNS_PROGRAMS = /^(?:difftool|mergetool|filter-branch|for-each-repo|hook|instaweb|web--browse|merge-index)$/;

export const SETTING_RISKS: Program['risks'] = {
  'changes-settings': ({ words }) =>
    !gitOptionValues(parseGit(words), '-c').every((each) => ROUTINE_SETTING.test(each)),
  'program-in-setting': ({ words }) => settingsOf(parseGit(words)).some(([key, value]) => !isPlainSetting(key, value)),
  'program-in-option': ({ words }) => runsProgram(parseGit(words)),
  alias: mayBeAlias,
};

/** Whether its settings hold an alias of this name, or let git guess what was meant. */
function mayBeAlias({ words, step, facts }: Command): boolean {
  const git = parseGit(words);
  const settings = (GIT_OWN.test(git.subcommand) ? [] : step.folders).flatMap((folder) => {
    const real = realFolderOf(git, folder, facts);
    return (real && facts.repository(real)?.settings) || [];
  });
  const guesses = (value: string): boolean => !/^(?:0|never|false|off|no|show|prompt)$/.test(value);
  const alias = `alias.${git.subcommand.toLowerCase()}`;
  return settings.some(({ key, value }) => key === alias || (key === 'help.autocorrect' && guesses(value)));
}

function isPlainSetting(key: string, value: string | undefined): boolean {
  if (/^help\.autocorrect$/i.test(key)) return value === 'never';
  return PLAIN_GIT_SETTING.test(key) || (value !== undefined && PLAIN_VALUE.test(value));
}

/** What `-c`, `--config-env` and `git config KEY VALUE` set. The value is absent where it cannot be seen. */
function settingsOf(git: GitCommand): [string, string | undefined][] {
  const settings = gitOptionValues(git, '-c').map(splitSetting);
  for (const setting of gitOptionValues(git, '--config-env')) settings.push([splitSetting(setting)[0], undefined]);
  if (git.subcommand !== 'config') return settings;
  // A key has a dot, and its value comes next. Options and a pattern may stand around the two.
  const { operands } = git.given;
  for (const [index, key] of operands.slice(0, -1).entries()) settings.push([key, operands[index + 1]]);
  return settings;
}

export function runsProgram(git: GitCommand): boolean {
  const { subcommand, args } = git;
  if (GIT_RUNS_PROGRAMS.test(subcommand) || gitOptionValues(git, '--exec-path').length > 0) return true;
  if (!Object.hasOwn(GIT_PROGRAM_OPTIONS, subcommand)) return false;
  return git.given.has(GIT_PROGRAM_OPTIONS[subcommand]!) || args.some((arg) => arg.startsWith('ext::'));
}

/** With these, git runs commands that no rule can be held against. */
export function hiddenCommands(args: readonly string[]): Code | undefined {
  const follows = (word: RegExp, later: RegExp): boolean => {
    const index = args.findIndex((arg) => word.test(arg));
    return index >= 0 && args.slice(index + 1).some((arg) => later.test(arg));
  };
  if (follows(/^(?:-c|--config-env|config)$/, /^alias\./i) || args.some((arg) => /^--config-env=alias\./i.test(arg))) {
    return 'defines-alias';
  }
  const runs =
    follows(/^submodule$/, /^foreach$/) || follows(/^bisect$/, /^run$/) || follows(/^rebase$/, /^(?:-[a-z]*x|--ex)/);
  return runs ? 'runs-commands' : undefined;
}

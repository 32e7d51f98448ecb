// Settings, variables and options that make an ordinary command run another program, or mean another subcommand.
import type { Facts } from '../facts.js';
import { under } from '../paths.js';
import { gitCommandOf, gitOptionValues, type GitCommand } from './git-command.js';
import { GivenOptions } from './given-options.js';
import { baseName, type CommandStep } from './step.js';

const RUNS_PROGRAM = new RegExp(
  `^(?:GIT_.*|.*(?:PAGER|EDITOR|ASKPASS)|VISUAL|BROWSER|LESS(?:OPEN|CLOSE)|LD_(?:PRELOAD|AUDIT)|DYLD_INSERT_LIBRARIES|` +
    `PROMPT_COMMAND|PS4|ZDOTDIR|RIPGREP_CONFIG_PATH|TAR_OPTIONS|RSYNC_(?:RSH|CONNECT_PROG))$`,
);
const PLAIN_GIT_VARIABLE =
  /^GIT_(?:AUTHOR_.*|COMMITTER_.*|TERMINAL_PROMPT|OPTIONAL_LOCKS|MERGE_AUTOEDIT|LFS_.*|CONFIG_NOSYSTEM|SHA|COMMIT|BRANCH|TAG|REF)$/;
/** With these, git reads its settings from another place. */
const MOVES_GIT_SETTINGS = /^(?:HOME|XDG_CONFIG_HOME)$/;
/** Values that switch a setting off, or name a program that runs nothing by itself. */
const PLAIN_VALUE = /^(?:|0|1|2|:|true|false|never|cat|less|more|vim?|nvim|nano|\/dev\/null)$/;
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
};
const GIT_RUNS_PROGRAMS = /^(?:difftool|mergetool|filter-branch|for-each-repo|hook|instaweb|web--browse|merge-index)$/;
/** Git ignores an alias that has the name of one of its own subcommands, so these need no look at its settings. */
const GIT_OWN = new RegExp(
  `^(?:|add|am|apply|bisect|blame|branch|checkout|cherry-pick|clean|clone|commit|config|describe|diff|fetch|grep|init|log|` +
    `ls-files|merge|merge-base|mv|pull|push|rebase|remote|reset|restore|rev-list|rev-parse|revert|rm|show|stash|status|switch|tag|worktree)$`,
);

/** Why git may run another subcommand than the one that is written: its settings hold an alias, or let it guess. */
export function aliasDoubt({ words, folders }: CommandStep, facts: Facts): string | undefined {
  const git = gitCommandOf(words);
  if (git === undefined || GIT_OWN.test(git.subcommand)) return undefined;
  const settings = folders.flatMap((folder) => {
    const real = folder && facts.realPath(gitOptionValues(git, '-C').reduce(under, folder));
    return (real && facts.repository(real)?.settings) || [];
  });
  const respells = settings.some(({ key, value }) =>
    key === 'help.autocorrect'
      ? !/^(?:0|never|false|off|no|show|prompt)$/.test(value)
      : key === `alias.${git.subcommand.toLowerCase()}`,
  );
  return respells ? "git's settings may turn the subcommand into another" : undefined;
}

/** Why a command may run more than its words show, or `undefined`. */
export function steeringOf({ assignments, words }: CommandStep): string | undefined {
  const git = gitCommandOf(words);
  const declared = words[0] && /^(?:export|declare|typeset)$/.test(baseName(words[0])) ? words.slice(1) : [];
  const mayReachGit = git !== undefined || words.length === 0 || declared.length > 0;
  const steers = [...assignments, ...declared].some(({ value }) => {
    const [name, text] = splitSetting(value.replace(/["']/g, ''));
    if (mayReachGit && MOVES_GIT_SETTINGS.test(name)) return true;
    return RUNS_PROGRAM.test(name) && !PLAIN_GIT_VARIABLE.test(name) && !PLAIN_VALUE.test(text ?? '?');
  });
  if (steers) return 'it sets a variable that can run another program';
  if (git === undefined) return undefined;
  if (settingsOf(git).some(([key, value]) => !isPlainSetting(key, value))) {
    return 'it gives git a setting that can run another program or subcommand';
  }
  return runsProgram(git) ? 'it has git run another program' : undefined;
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
  const { operands } = new GivenOptions(git.args, 'git');
  for (const [index, key] of operands.slice(0, -1).entries()) settings.push([key, operands[index + 1]]);
  return settings;
}

function runsProgram(git: GitCommand): boolean {
  const { subcommand, args } = git;
  if (GIT_RUNS_PROGRAMS.test(subcommand) || gitOptionValues(git, '--exec-path').length > 0) return true;
  if (!Object.hasOwn(GIT_PROGRAM_OPTIONS, subcommand)) return false;
  return (
    new GivenOptions(args, 'git', subcommand).has(GIT_PROGRAM_OPTIONS[subcommand]!) ||
    args.some((arg) => arg.startsWith('ext::'))
  );
}

function splitSetting(text: string): [string, string | undefined] {
  const [, name = text, value] = /^(.*?)\+?=(.*)$/s.exec(text) ?? [];
  return [name, value];
}

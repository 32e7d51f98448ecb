// Variables that make an ordinary command do something else.
import { type Risk, risksIn } from '../effects.js';
import type { Word } from '../shell/step.js';

const RUNS_PROGRAM = new RegExp(
  `^(?:GIT_.*|.*(?:PAGER|EDITOR|ASKPASS)|VISUAL|BROWSER|LESS(?:OPEN|CLOSE)|LD_(?:PRELOAD|AUDIT)|DYLD_INSERT_LIBRARIES|` +
    `PROMPT_COMMAND|PS4|ZDOTDIR|RIPGREP_CONFIG_PATH|TAR_OPTIONS|RSYNC_(?:RSH|CONNECT_PROG))$`,
);
const PLAIN_GIT_VARIABLE =
  /^GIT_(?:AUTHOR_.*|COMMITTER_.*|TERMINAL_PROMPT|OPTIONAL_LOCKS|MERGE_AUTOEDIT|LFS_.*|CONFIG_NOSYSTEM|SHA|COMMIT|BRANCH|TAG|REF)$/;
/** Values that switch a setting off, or name a program that runs nothing by itself. */
export const PLAIN_VALUE = /^(?:|0|1|2|:|true|false|never|cat|less|more|vim?|nvim|nano|\/dev\/null)$/;

/** Variables that choose which program runs, hand it code or options, or send its traffic elsewhere. */
const CHANGES_TOOLS = new RegExp(
  `^(?:PATH|HOME|SHELL|IFS|CDPATH|CC|CXX|AR|LD|MAKE.*|BASH.*|(?:DY)?LD_.*|XDG_.*|GH_.*|GITHUB_.*|DOCKER_.*|NPM_.*|YARN_.*|` +
    `PYTHON(?:STARTUP|HOME|INSPECT|BREAKPOINT|WARNINGS)|PERL.*|GO(?:ROOT|ENV|BIN)|RUSTC.*|RUSTDOC|CARGO_(?:HOME|BUILD_.*)|` +
    `.*(?:OPTS?|OPTIONS|FLAGS|PROXY|RUNNER|LINKER|WRAPPER|COMMAND|CMD|INDEX_URL|REGISTRY))$`,
  'i',
);
const PLAIN_FLAGS =
  /^(?:NODE_OPTIONS=--max-old-space-size=\d+|GOFLAGS=-(?:mod|count|tags)=[\w,]+|RUST(?:DOC)?FLAGS=-[AD] ?warnings)$/;

/** `mayReachGit`: git may see these variables, and would read its settings from another home. */
export function variableRisks(assignments: readonly Word[], mayReachGit: boolean): Risk[] {
  return assignments.flatMap(({ value }) => {
    const text = value.replace(/\$PWD\b|\$\{PWD\}|\$\(pwd\)/g, '.').replace(/["']/g, '');
    const [name, given] = splitSetting(text);
    const runsProgram = RUNS_PROGRAM.test(name) && !PLAIN_GIT_VARIABLE.test(name) && !PLAIN_VALUE.test(given ?? '?');
    const isPlain = PLAIN_FLAGS.test(text) || (!CHANGES_TOOLS.test(name) && /^\w+=[\w .,:/@+=*?-]*$/.test(text));
    const movesSettings = mayReachGit && /^(?:HOME|XDG_CONFIG_HOME)$/.test(name);
    return risksIn({ 'sets-tool-variable': !isPlain, 'program-in-variable': runsProgram || movesSettings });
  });
}

export function splitSetting(text: string): [name: string, value: string | undefined] {
  const [, name = text, value] = /^(.*?)\+?=(.*)$/s.exec(text) ?? [];
  return [name, value];
}

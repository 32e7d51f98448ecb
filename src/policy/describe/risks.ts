// The risks that a program states, and those that can be told from the words of any command.
import { posix } from 'node:path';
import { type Risk, risksIn } from '../effects.js';
import { wipesDatabase } from '../programs/databases.js';
import { scriptIndex } from '../programs/interpreters.js';
import { type Command, holds, type Test } from '../programs/program.js';
import { variableRisks } from '../programs/variables.js';
import { beforeDashes } from '../shell/options.js';
import type { Word } from '../shell/step.js';

/** In the name of a script, a task or a subcommand, these say what it does: `deploy:prod`, `scripts/release.sh`. */
const PUBLISHING_WORD =
  /^(?:pre|post|re|un)?(?:deploy|publish|release|push|upload|ship|promote|rollout|submit)(?:s|er|ment)?$/;
const DISCARDING_WORD = /^(?:delete|destroy|drop|erase|nuke|prune|purge|reset|wipe|checkout|rimraf|shred|mkfs|dd)$/;

export function risksOf(command: Command): Risk[] {
  const { args, program, step, takes, rest } = command;
  const mayReachGit = takes === 'names' || takes === 'variables' || step.words.length === 0;
  const ofVariables = variableRisks([...step.assignments, ...(takes === 'variables' ? rest : [])], mayReachGit);
  if (args.length === 1 && /^--(?:version|help)$/.test(args[0]!)) return ofVariables;
  const stated = (Object.entries(program.risks ?? {}) as [Risk, Test][]).filter(([, test]) => holds(test, command));
  const isGuessed = !step.isLauncher && !/^(?:files|text|names|variables)$/.test(takes ?? '');
  return [...stated.map(([risk]) => risk), ...(isGuessed ? guessedRisks(command) : []), ...ofVariables];
}

/** What makes a command more than routine, whatever its program does. */
export function risksOfForm({ program, words, step, takes }: Command): Risk[] {
  if (takes === 'files' || takes === 'text') return ['plain-file-program'];
  return risksIn({
    'sets-tool-variable': words.length === 0,
    'starts-command': program.starts?.(words, []) !== undefined,
    'computed-word': step.words.some((word, index) => mayBeAnything(word, step.words[index - 1]?.value)),
  });
}

/** A computed word may turn out to be any option, task or path, unless it is a message. So may a bare `*`. */
function mayBeAnything({ value, glob, unknown }: Word, previous = ''): boolean {
  if (glob !== undefined) return value.startsWith('-') || (!/[./]/.test(value) && previous !== 'add');
  return unknown !== undefined && !(unknown === 'output' && /^(?:-[a-z]*m|--message)$/.test(previous));
}

function guessedRisks(command: Command): Risk[] {
  const takesStream = holds(/(?:^|=)\s*(?:data:\w+\/|\/dev\/(?:stdin|fd\/))/i, command);
  // `pytest -k deploy` deploys nothing.
  if (command.takes === 'tests') return risksIn({ 'inline-code': takesStream });
  const wipes = wipesDatabase(command);
  const words = [command.name, ...namesOfPurpose(command)].flatMap(wordsInName);
  return risksIn({
    'wipes-database': wipes,
    discards: wipes || words.some((word) => DISCARDING_WORD.test(word)),
    publishes: words.some((word) => PUBLISHING_WORD.test(word)) || holds(/^--(?:push|publish|deploy)(?:=|$)/, command),
    'inline-code': takesStream || seemsToRunCode(command.args),
  });
}

/** The names that say what a command is for: its tasks, its script or its subcommands. */
function namesOfPurpose({ args, takes: kind }: Command): string[] {
  const own =
    kind === 'tasks' ? beforeDashes(args) : args.slice(kind === 'script' ? Math.max(scriptIndex(args), 0) : 0);
  const operands = own.filter((arg) => /^[^\s=-][^\s=]*$/.test(arg));
  const runsFile = kind === 'script' || operands[0] === 'run';
  const names = kind === 'tasks' ? operands : operands.slice(0, 3).filter((arg) => runsFile || !/[./]/.test(arg));
  // The folder counts for a file such as `deploy/main.go`, whose own name says nothing.
  return names.map((path) => posix.basename(/\/(?:main|index|run)\.\w+$/.test(path) ? posix.dirname(path) : path));
}

/** `build:deploy`, `build-deploy` and `buildDeploy` each hold the words `build` and `deploy`. */
export function wordsInName(name: string): string[] {
  const spaced = name.replace(/([a-z])([A-Z])/g, '$1 $2');
  return spaced.toLowerCase().split(/[^a-z]+/);
}

/** `manage.py shell`, or an option such as `-c` with a value that reads like code. */
function seemsToRunCode(args: readonly string[]): boolean {
  if (args.slice(0, 3).some((arg) => /^(?:shell|shell_plus|dbshell|repl|console|eval|tinker)$/.test(arg))) return true;
  return args.some((arg, index) => {
    const [, attached] = /^(?:-[ce]|--(?:command|eval|exec|execute|code))(?:=(.*))?$/s.exec(arg) ?? [undefined, ''];
    return /[\s(;]/.test(attached ?? args[index + 1] ?? '');
  });
}

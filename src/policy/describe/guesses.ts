// The risks that can be told from the words of any command, whether its program is known or not.
import { posix } from 'node:path';
import type { Risk } from '../effects.js';
import { scriptIndex } from '../programs/interpreters.js';
import { beforeDashes, type Command, takes } from '../programs/program.js';

/** In the name of a script, a task or a subcommand, these say what it does: `deploy:prod`, `scripts/release.sh`. */
const PUBLISHING_WORD =
  /^(?:pre|post|re|un)?(?:deploy|publish|release|push|upload|ship|promote|rollout|submit)(?:s|er|ment)?$/;
const DISCARDING_WORD = /^(?:delete|destroy|drop|erase|nuke|prune|purge|reset|wipe|checkout|rimraf|shred|mkfs|dd)$/;

export function guessedRisks(command: Command): (Risk | false)[] {
  const { name, args } = command;
  const kind = takes(command);
  if (kind === 'files' || kind === 'text' || kind === 'names') return [];
  const takesStream = args.some((arg) => /(?:^|=)\s*(?:data:\w+\/|\/dev\/(?:stdin|fd\/))/i.test(arg));
  // `pytest -k deploy` deploys nothing.
  if (kind === 'tests') return [takesStream && 'inline-code'];
  const words = [name, ...namesOfPurpose(command)].flatMap(wordsInName);
  return [
    words.some((word) => DISCARDING_WORD.test(word)) && 'discards',
    words.some((word) => PUBLISHING_WORD.test(word)) && 'publishes',
    args.some((arg) => /^--(?:push|publish|deploy)(?:=|$)/.test(arg)) && 'publishes',
    (takesStream || seemsToRunCode(args)) && 'inline-code',
  ];
}

/** The names that say what a command is for: its tasks, its script or its subcommands. */
function namesOfPurpose(command: Command): string[] {
  const { args } = command;
  const kind = takes(command);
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
  return name.toLowerCase() === name
    ? name.split(/[^a-z]+/)
    : wordsInName(name.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase());
}

/** `manage.py shell`, or an option such as `-c` with a value that reads like code. */
function seemsToRunCode(args: readonly string[]): boolean {
  if (args.slice(0, 3).some((arg) => /^(?:shell|shell_plus|dbshell|repl|console|eval|tinker)$/.test(arg))) return true;
  return args.some((arg, index) => {
    const [, attached] = /^(?:-[ce]|--(?:command|eval|exec|execute|code))(?:=(.*))?$/s.exec(arg) ?? [undefined, ''];
    return /[\s(;]/.test(attached ?? args[index + 1] ?? '');
  });
}

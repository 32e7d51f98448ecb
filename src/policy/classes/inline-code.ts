// Code that stands in the command itself, or comes down a pipe. No rule can tell one such command from another.
import { GivenOptions } from '../shell/given-options.js';
import { PYTHON } from '../shell/runners.js';

const INTERPRETERS =
  /^(?:node|nodejs|tsx|ts-node|zx|ruby|irb|perl|php|lua|luajit|r|rscript|julia|osascript|pwsh|powershell|tclsh|expect|swift|groovy|elixir|ipython|jshell|[rz]?sh|r?bash|dash|ksh|fish)$/;
/** What a command that has no script file may do instead of reading code from its input. */
const NEEDS_NO_SCRIPT = /^(?:--(?:test|version|help|run)|-[vVh])$/;
const TAKES_VALUE = /^(?:-[rWXI]|--(?:require|import|loader|experimental-loader|conditions|env-file|tsconfig))$/;
const GIVES_CODE = /^(?:-$|-[a-zA-Z]*[ceEp]|--(?:eval|print|command|interactive)|-i$|-M|-Command)/;

/** Every use of these runs a command or a query that it is handed. */
const RUNS_INPUT =
  /^(?:eval|[gmn]awk|ssh|psql|mysql|mariadb|sqlite3|duckdb|mongosh|redis-cli|timeit|code|pdb|gdb|lldb|ed|ex|n?vim?|emacs|at|crontab|tmux|screen)$/;

/** The options, and the subcommands, with which a tool runs code or a program that the command supplies. */
const CODE_OPTIONS: Readonly<Record<string, string>> = {
  bun: '-e -p --eval --print',
  cargo: '--config',
  go: '-exec -toolexec -vettool -fixtool -overlay -gccgoflags',
  just: '-c --command --shell --shell-arg --set',
  make: '-E --eval',
  mise: '-c -s --command --shell',
  npm: '-c --call --script-shell --node-options --shell',
  npx: '-c --call --script-shell --node-options --shell',
  pnpm: '--shell-mode --script-shell --node-options',
  pytest: '--pdb --trace',
  rake: '-e -E -p --execute',
  tar: '-I -F --to-command --checkpoint-action --use-compress-program --info-script --new-volume-script --rsh-command',
  zip: '-T --unzip-command',
  tox: '-x --override',
};
const CODE_SUBCOMMANDS: Readonly<Record<string, RegExp>> = {
  bun: /^(?:exec|repl|-)$/,
  deno: /^(?:eval|repl|-)$/,
  go: /^-$/,
  kubectl: /^(?:run|exec|debug)$/,
  rails: /^(?:runner|r|console|c)$/,
  tox: /^(?:exec|e)$/,
  uv: /^-$/,
  yarn: /^(?:exec|node)$/,
};

export function isInterpreter(name: string): boolean {
  return INTERPRETERS.test(name) || PYTHON.test(name);
}

/** The place of the script among an interpreter's arguments, or -1. */
export function scriptIndex(args: readonly string[]): number {
  return args.findIndex((arg, index) => !arg.startsWith('-') && !TAKES_VALUE.test(args[index - 1] ?? ''));
}

export function runsInlineCode(name: string, args: readonly string[]): boolean {
  if (RUNS_INPUT.test(name) || args.some((arg) => /(?:^|=)\s*(?:data:\w+\/|\/dev\/(?:stdin|fd\/))/i.test(arg)))
    return true;
  if (isInterpreter(name)) return interpretsInline(name, args);
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  if (Object.hasOwn(CODE_OPTIONS, name) && new GivenOptions(own, name).has(CODE_OPTIONS[name]!)) return true;
  if (Object.hasOwn(CODE_SUBCOMMANDS, name) && own.some((arg) => CODE_SUBCOMMANDS[name]!.test(arg))) return true;
  if (name === 'go') return args.some((arg) => /-(?:extld|toolexec)\b/.test(arg));
  if (name === 'pnpm') return args.some((arg) => arg.startsWith('--config.'));
  return /^(?:g?make|just|task|mise)$/.test(name) && args.some(mayBeTaskCode);
}

/** A task's variables and arguments are often pasted into a shell command. */
function mayBeTaskCode(arg: string): boolean {
  if (/^--?(?:tool)?exec\b|^(?:-f)?-$|=-$|[$`;&\n]/.test(arg)) return true;
  const [, variable, value = ''] = /^([^-=][^=]*)=(.*)$/s.exec(arg) ?? [];
  if (variable === undefined) return false;
  if (!/^\w+$/.test(variable) || /^(?:SHELL|MAKE\w*|CC|CXX)$/.test(variable)) return true;
  return !(/(?:ARGS|FLAGS|OPTS)$/i.test(variable) ? /^[\w .,:/@+=*^-]*$/ : /^[\w.,:/@+=*^-]*$/).test(value);
}

/** For any program: `manage.py shell`, or an option such as `-c` with a value that reads like code. */
export function seemsToRunCode(args: readonly string[]): boolean {
  if (args.slice(0, 3).some((arg) => /^(?:shell|shell_plus|dbshell|repl|console|eval|tinker)$/.test(arg))) return true;
  return args.some((arg, index) => {
    const [, attached] = /^(?:-[ce]|--(?:command|eval|exec|execute|code))(?:=(.*))?$/s.exec(arg) ?? [undefined, ''];
    return /[\s(;]/.test(attached ?? args[index + 1] ?? '');
  });
}

function interpretsInline(name: string, args: readonly string[]): boolean {
  const index = scriptIndex(args);
  // An unknown option may take the first operand for its value, so with one, no later word is sure to be the script's.
  const own = index > 0 || index === -1 ? args : [];
  if (own.some((arg, place) => arg === '-m' && RUNS_INPUT.test(own[place + 1] ?? ''))) return true;
  if (own.some((arg) => GIVES_CODE.test(arg) || (name === 'php' && /^-[rRB]/.test(arg)))) return true;
  return index === -1 && !args.some((arg) => NEEDS_NO_SCRIPT.test(arg));
}

// Programs that run a script, or code that stands in the command or comes down a pipe.
import { type Command, holds, type Program } from './program.js';

/** What a command that has no script file may do instead of reading code from its input. */
const NEEDS_NO_SCRIPT = /^(?:--(?:test|version|help|run)|-[vVh])$/;
const TAKES_VALUE = /^(?:-[rWXI]|--(?:require|import|loader|experimental-loader|conditions|env-file|tsconfig))$/;
const GIVES_CODE = /^(?:-$|-[a-zA-Z]*[ceEp]|--(?:eval|print|command|interactive)|-i$|-M|-Command)/;

/** `givesCode` matches its further options that take code. */
export function interpreter(names: string, version?: string, givesCode = GIVES_CODE): Program {
  const runsInline = (command: Command): boolean => {
    const index = scriptIndex(command.args);
    // What a launcher such as `sh -c` runs is a part of its own.
    if (index === 0 || command.step.isLauncher) return false;
    // An unknown option may take the first operand for its value, so no later word is sure to be the script's.
    return holds([GIVES_CODE, givesCode], command) || (index === -1 && !holds(NEEDS_NO_SCRIPT, command));
  };
  return { names, takes: 'script', version, risks: { 'inline-code': runsInline } };
}

export const interpreters: Program[] = [
  interpreter('irb lua luajit r rscript julia osascript pwsh powershell tclsh expect swift groovy elixir jshell rsh'),
  interpreter('ruby', '--version -v'),
  interpreter('php', '--version -v', /^-[rRB]/),
  {
    ...interpreter('perl', '--version'),
    writes: /^(?:-[A-Za-z]*i|--i)/,
    readsUnnamed: ({ isComputed }) => isComputed,
    examples: { 'perl -ne print': 'inline-code, ?', 'perl a.pl -e': '?' },
  },
  // Every use of these runs a command or a query that it is handed.
  { names: 'psql mysql mariadb duckdb mongosh redis-cli timeit code pdb gdb lldb', risks: { 'inline-code': true } },
  { names: 'ed ex vi vim nvim emacs at crontab tmux screen', risks: { 'inline-code': true } },
  { names: 'sqlite3', oneDash: true, risks: { 'inline-code': true } },
  { names: 'rails', risks: { 'inline-code': /^(?:runner|r|console|c)$/ } },
];

/** The place of the script among an interpreter's arguments, or -1. */
export function scriptIndex(args: readonly string[]): number {
  return args.findIndex((arg, index) => !arg.startsWith('-') && !TAKES_VALUE.test(args[index - 1] ?? ''));
}

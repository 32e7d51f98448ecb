// Programs that run a script, or code that stands in the command or comes down a pipe.
import { accesses, anyArg, changing, type Command, named, operandsOf, type Program, unknown } from './program.js';
import { printsVersion } from './version.js';

/** What a command that has no script file may do instead of reading code from its input. */
const NEEDS_NO_SCRIPT = /^(?:--(?:test|version|help|run)|-[vVh])$/;
const TAKES_VALUE = /^(?:-[rWXI]|--(?:require|import|loader|experimental-loader|conditions|env-file|tsconfig))$/;
const GIVES_CODE = /^(?:-$|-[a-zA-Z]*[ceEp]|--(?:eval|print|command|interactive)|-i$|-M|-Command)/;

/** `givesCode` matches its further options that take code. */
export function interpreter(names: string, version?: string, givesCode?: RegExp): Program {
  const proof = version === undefined ? undefined : printsVersion(version);
  return { names, takes: 'script', proof, risks: (command) => [runsInline(command, givesCode) && 'inline-code'] };
}

export const interpreters: Program[] = [
  interpreter(
    'irb lua luajit r rscript julia osascript pwsh powershell tclsh expect swift groovy elixir ipython jshell rsh',
  ),
  interpreter('ruby', '--version -v'),
  interpreter('php', '--version -v', /^-[rRB]/),
  {
    ...interpreter('perl', '--version'),
    touches: (call) =>
      anyArg(call, /^(?:-[A-Za-z]*i|--i)/)
        ? changing(accesses('write', operandsOf(call.args)), call)
        : [...named('any', call), ...unknown(call.isComputed, 'read')],
    examples: { 'perl -ne print': 'inline-code, ?', 'perl a.pl -e': '?' },
  },
  // Every use of these runs a command or a query that it is handed.
  {
    names:
      'psql mysql mariadb duckdb mongosh redis-cli timeit code pdb gdb lldb ed ex vi vim nvim emacs at crontab tmux screen',
    risks: () => ['inline-code'],
  },
  { names: 'sqlite3', syntax: { oneDash: true }, risks: () => ['inline-code'] },
  { names: 'rails', risks: (command) => [anyArg(command, /^(?:runner|r|console|c)$/) && 'inline-code'] },
];

/** The place of the script among an interpreter's arguments, or -1. */
export function scriptIndex(args: readonly string[]): number {
  return args.findIndex((arg, index) => !arg.startsWith('-') && !TAKES_VALUE.test(args[index - 1] ?? ''));
}

function runsInline(command: Command, givesCode: RegExp | undefined): boolean {
  const index = scriptIndex(command.args);
  // What a launcher such as `sh -c` runs is a part of its own.
  if (index === 0 || command.step.isLauncher) return false;
  // An unknown option may take the first operand for its value, so with one, no later word is sure to be the script's.
  const hasCode = anyArg(command, GIVES_CODE) || (givesCode !== undefined && anyArg(command, givesCode));
  return hasCode || (index === -1 && !anyArg(command, NEEDS_NO_SCRIPT));
}

import { valuesOf } from '../../shell/options.js';
import { accesses, orInput } from '../access.js';
import { program } from '../program.js';

const OPTIONS = {
  flags: '-E -n -r -s -u -z --null-data --quiet --regexp-extended --separate --silent',
  values: '-e --expression',
};

// A `]` that comes first does not close it.
const BRACKET = /\[(?:\^\]|\]|(?!\^?\]))(?:\[:[a-z]+:\]|[^[\]\n])*\]/y;

/** The text of `a`, `i` and `c` runs to the end of a line that does not end in a backslash. */
const ADDED_TEXT = /[aic](?:\\[^]|[^\\\n])+/y;

export const sed = program(OPTIONS, (parsed) => {
  const given = valuesOf(parsed, '-e --expression');
  // After an operand, `-e` is a script to GNU sed and a file to BSD sed.
  if (given.length > 0 && parsed.late.length > 0) return undefined;
  const scripts = given.length > 0 ? given : parsed.operands.slice(0, 1);
  if (!scripts.every(onlyFilters)) return 'the sed script may do more than filter';
  return accesses('content', orInput(parsed.operands.slice(given.length > 0 ? 0 : 1)));
});

export function onlyFilters(script: string): boolean {
  return new ScriptReader(script).onlyFilters();
}

/** Accepts the commands that only turn input into output: nothing that reads, writes or runs. */
class ScriptReader {
  private position = 0;

  constructor(private readonly script: string) {}

  onlyFilters(): boolean {
    for (;;) {
      this.take(/[\s;}]*/y);
      if (this.position === this.script.length) return true;
      if (!this.address() || (this.take(/ *, */y) && !this.address())) return false;
      this.take(/ *!? */y);
      if (!this.take(/\{/y) && !(this.command() && this.take(/ *(?:[;\n}]|$)/y))) return false;
    }
  }

  /** An address may be absent. */
  private address(): boolean {
    if (!this.take(/\/|\\[|#@,%]/y)) return this.take(/(?:\$|[+~]?\d+(?:~\d+)?)?/y);
    return this.delimited(this.script[this.position - 1]!, true) && this.take(/I?/y);
  }

  private command(): boolean {
    if (this.take(/[pPdDgGhHnNxz=]|[lqQ] ?\d*|: *\w+|[btT] *\w*/y) || this.take(ADDED_TEXT)) return true;
    const isSubstitution = this.script[this.position] === 's';
    if (!this.take(/[sy][/|#@,:;!%~_]/y)) return false;
    const delimiter = this.script[this.position - 1]!;
    return this.delimited(delimiter, isSubstitution) && this.delimited(delimiter, false) && this.take(/[gpiImM\d]*/y);
  }

  private delimited(delimiter: string, isPattern: boolean): boolean {
    while (this.script[this.position] !== delimiter) {
      // Inside brackets the delimiter is an ordinary character.
      const isBracket = isPattern && this.script[this.position] === '[';
      if (!this.take(isBracket ? BRACKET : /\\.|[^\\\n]/y)) return false;
    }
    this.position++;
    return true;
  }

  private take(pattern: RegExp): boolean {
    pattern.lastIndex = this.position;
    if (!pattern.test(this.script)) return false;
    this.position = pattern.lastIndex;
    return true;
  }
}

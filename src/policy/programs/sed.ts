import { valuesOf } from '../shell/options.js';
import { accesses, anyArg, changing, named, operandsOf, type Program, unknown } from './program.js';
import { orInput, type Proven, proven } from './proof.js';

const OPTIONS = {
  flags: '-E -n -r -s -u -z --null-data --quiet --regexp-extended --separate --silent',
  values: '-e --expression',
};

// A `]` that comes first does not close it.
const BRACKET = /\[(?:\^\]|\]|(?!\^?\]))(?:\[:[a-z]+:\]|[^[\]\n])*\]/y;

/** The text of `a`, `i` and `c` runs to the end of a line that does not end in a backslash. */
const ADDED_TEXT = /[aic](?:\\[^]|[^\\\n])+/y;

const reading = proven(OPTIONS, (parsed) => {
  const given = valuesOf(parsed, '-e --expression');
  // After an operand, `-e` is a script to GNU sed and a file to BSD sed.
  if (given.length > 0 && parsed.late.length > 0) return undefined;
  const scripts = given.length > 0 ? given : parsed.operands.slice(0, 1);
  if (!scripts.every(onlyFilters)) return 'script-does-more';
  return accesses('read', orInput(parsed.operands.slice(given.length > 0 ? 0 : 1)));
});

export const sed: Program = {
  names: 'sed',
  variants: /^gsed$/,
  takes: 'files',
  syntax: { spellings: 'i=in-place' },
  proof: { options: OPTIONS, files: (call) => editedInPlace(call.args) ?? reading.files(call) },
  touches: (call) => {
    const { args } = call;
    const isInPlace = anyArg(call, /^(?:-[A-Za-z]*i|--i)/);
    const doesMore = !readSed(args)?.scripts.every(onlyFilters);
    return [
      ...(isInPlace ? changing(accesses('write', operandsOf(args)), call) : named('read', call)),
      ...accesses(
        'any',
        args.flatMap((arg) => /[wW] *([^\s;]+)$/.exec(arg.slice(-200))?.[1] ?? []),
      ),
      ...unknown(doesMore, 'read'),
      ...unknown(doesMore, 'write'),
    ];
  },
  mayRunFrom: (command) => (anyArg(command, /(?:^|[\s;{\d$/])e(?:\s|$)/) ? 1 : Infinity),
  examples: { 'sed -n 1p a': 'read a', 'sed -i.bak s/a/b/ a': 'write a, write a.bak', "sed 'w b' a": '?' },
};

function editedInPlace(args: readonly string[]): Proven {
  const { scripts = [], files = [], backupSuffix, hasOtherOptions } = readSed(args) ?? {};
  if (backupSuffix === undefined || hasOtherOptions || files.length === 0 || !/^[\w.~]*$/.test(backupSuffix))
    return undefined;
  // To BSD sed, the word after `-i SCRIPT` is the script, and a name such as `w/etc/x` would write there.
  if (!scripts.every(onlyFilters) || (files.length > 1 && /(?:^|[/;\d$])\s*w\s*[/.]/.test(files[0]!)))
    return 'script-does-more';
  return accesses('write', [...files, ...(backupSuffix ? files.map((file) => file + backupSuffix) : [])]);
}

interface SedCommand {
  readonly scripts: readonly string[];
  readonly files: readonly string[];
  /** Set with `-i`: what is added to a file's name for its backup, or nothing. */
  readonly backupSuffix: string | undefined;
  /** It has an option that is not known here. */
  readonly hasOtherOptions: boolean;
}

const PLAIN_OPTION = /^(?:-[Enrsuz]+|--(?:regexp-extended|quiet|silent|separate|null-data))$/;

/** Takes the arguments of GNU or BSD sed apart. `undefined` if a script is in a file. */
function readSed(args: readonly string[]): SedCommand | undefined {
  const scripts: string[] = [];
  const operands: string[] = [];
  let backupSuffix: string | undefined;
  let hasOtherOptions = false;
  for (let index = 0; index < args.length; index++) {
    const arg = args[index]!;
    const inPlace = /^(?:-[Enrsuz]*i|--in-place=?)(.*)$/s.exec(arg)?.[1];
    const script = /^(?:-[Enrsuz]*e|--expression=?)(.*)$/s.exec(arg)?.[1];
    if (/^(?:-[Enrsuz]*f|--f(?:i|$))/.test(arg)) return undefined;
    if (script !== undefined) scripts.push(script || (args[++index] ?? ''));
    // BSD sed takes the suffix as the next word. To GNU sed such a word is an empty script, or none at all.
    else if (inPlace === '' && /^(?:\.\w+)?$/.test(args[index + 1] ?? '-')) backupSuffix = args[++index];
    else if (inPlace !== undefined) backupSuffix = inPlace;
    else if (!arg.startsWith('-')) operands.push(arg);
    else hasOtherOptions ||= !PLAIN_OPTION.test(arg);
  }
  if (scripts.length === 0) scripts.push(...operands.splice(0, 1));
  return { scripts, files: operands, backupSuffix, hasOtherOptions };
}

function onlyFilters(script: string): boolean {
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

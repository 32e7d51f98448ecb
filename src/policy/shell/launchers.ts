import { FILLED_IN, fillIn, xargsSource } from './filled-in.js';
import { has, optionParser, valuesOf, type OptionParser, type OptionTable } from './options.js';
import { baseName, isLiteral, literal, systemName, type CommandStep, type Word } from './step.js';

/** What a command such as `sudo`, `sh -c` or `find -exec` goes on to run. */
export interface Launch {
  /** Each with the number of the launcher's own words before it. */
  readonly commands?: readonly { readonly words: readonly Word[]; readonly offset: number }[];
  readonly script?: string;
  /** The script is whatever comes on standard input. */
  readonly readsScript?: boolean;
  /** The script is for a shell that may not be Bash. */
  readonly posix?: boolean;
  /** It adds nothing that needs an approval of its own. */
  readonly harmless?: boolean;
  /** A `cd` in what it runs moves this shell. */
  readonly sameShell?: boolean;
  /** What it runs may start in another folder. */
  readonly moves?: boolean;
  /** It takes words with a `=` before the program for variables. */
  readonly assigns?: boolean;
  /** What it runs cannot be told for sure. */
  readonly unclear?: boolean;
}

interface Wrapper extends Pick<Launch, 'harmless' | 'sameShell' | 'moves' | 'assigns'> {
  readonly parse: OptionParser;
  /** Operands of its own, such as the duration of `timeout`. */
  readonly skip?: number;
}

const leading = (table: OptionTable): OptionParser => optionParser({ ...table, leading: true });

const SUDO = leading({
  flags: '-A -b -E -H -i -k -n -P -S -s --non-interactive --login --shell --set-home --stdin --background',
  values: '-u -g -C -D -h -p -R -T -U --user --group --chdir --host --prompt',
  optional: '--preserve-env',
});

/** The wrappers that need no approval of their own. The tests generate commands from these tables and run them. */
export const HARMLESS_WRAPPERS = {
  timeout: { flags: '-v --verbose --foreground --preserve-status', values: '-k -s --kill-after --signal' },
  nice: { values: '-n --adjustment', counts: true },
  stdbuf: { values: '-i -o -e --input --output --error' },
  time: { flags: '-p -v -l', values: '-f --format' },
  command: { flags: '-p' },
} as const satisfies Record<string, OptionTable>;

const TIMEOUT = leading(HARMLESS_WRAPPERS.timeout);
const ENV = leading({
  flags: '-i -0 -v --ignore-environment --null',
  values: '-u -C -P -S --unset --chdir --split-string',
});
const EXEC = leading({ flags: '-c -l', values: '-a' });
const XARGS = leading({
  flags: '-0 -r -t -p -x -o --null --no-run-if-empty --verbose',
  values: '-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars',
  optional: '-i -e -l --replace --max-lines',
});
const WATCH = leading({ flags: '-b -c -e -g -p -t -x', values: '-n --interval', optional: '-d --differences' });
const SHELL = leading({
  flags: '-c -l -e -u -x -v -s -i -n -f --login --noprofile --norc --posix',
  values: '-o',
});

const WRAPPERS = new Map<string, Wrapper>([
  ['timeout', { parse: TIMEOUT, skip: 1, harmless: true }],
  ['gtimeout', { parse: TIMEOUT, skip: 1, harmless: true }],
  ['nice', { parse: leading(HARMLESS_WRAPPERS.nice), harmless: true }],
  ['nohup', { parse: leading({}), harmless: true }],
  ['stdbuf', { parse: leading(HARMLESS_WRAPPERS.stdbuf), harmless: true }],
  ['time', { parse: leading(HARMLESS_WRAPPERS.time), harmless: true }],
  ['command', { parse: leading(HARMLESS_WRAPPERS.command), harmless: true, sameShell: true }],
  ['builtin', { parse: leading({}), harmless: true, sameShell: true }],
  ['noglob', { parse: leading({}), sameShell: true }],
  ['nocorrect', { parse: leading({}), sameShell: true }],
  ['sudo', { parse: SUDO, assigns: true }],
  ['doas', { parse: SUDO }],
  ['setsid', { parse: leading({ flags: '-c -f -w --fork --wait' }) }],
  ['ionice', { parse: leading({ flags: '-t', values: '-c -n --class --classdata' }) }],
  ['taskset', { parse: leading({ flags: '-a -c' }), skip: 1 }],
  ['chrt', { parse: leading({ flags: '-b -f -i -o -r' }), skip: 1 }],
  ['chroot', { parse: leading({}), skip: 1, moves: true }],
  ['flock', { parse: leading({ flags: '-n -s -x -e -o', values: '-w -E' }), skip: 1 }],
  ['strace', { parse: leading({ flags: '-f -c -t -q', values: '-e -o -s' }) }],
  ['caffeinate', { parse: leading({ flags: '-d -i -m -s -u', values: '-t' }) }],
  ['unshare', { parse: leading({ flags: '-r -n -m -p -f -U' }) }],
  ['unbuffer', { parse: leading({}) }],
  ['busybox', { parse: leading({}) }],
]);

const SHELLS = /^(?:r?bash|zsh|sh|dash|ash|ksh|mksh|yash|posh|fish|csh|tcsh)$/;
const STREAM = /^\/(?:dev|proc)\//;

/** `feed` is the pipeline that comes before the command. */
export function launchOf(words: readonly Word[], feed: readonly CommandStep[] = []): Launch | undefined {
  const name = baseName(words[0]!);
  const launch = launchBy(name, words, feed);
  // `./timeout` may be any program, so it needs an approval of its own.
  return launch && systemName(words[0]!) !== name ? { ...launch, harmless: false } : launch;
}

function launchBy(name: string, words: readonly Word[], feed: readonly CommandStep[]): Launch | undefined {
  const first = words[1];
  const dashC = words.findIndex(({ value }) => /^(?:-[a-z]*c|--command)$/.test(value));
  if (SHELLS.test(name)) return shell(name, words, dashC);
  if (/^(?:su|runuser|script|flock)$/.test(name) && dashC > 0) {
    return { ...scriptOf(words.slice(dashC + 1, dashC + 2)), moves: true };
  }
  if (name === 'su' || name === 'runuser' || name === 'script') return guess(words);
  if (name === 'command' && /^-[vV]$/.test(first?.value ?? '')) return undefined;
  if (name === 'eval') return { ...scriptOf(withoutDashes(words.slice(1))), sameShell: true };
  if (name === 'trap') return { ...scriptOf(withoutDashes(words.slice(1)).slice(0, 1)), moves: true };
  if (name === 'source' || name === '.') return first && scriptFile(first);
  if (name === 'env') return env(words);
  if (name === 'exec') return exec(words);
  if (name === 'xargs') return xargs(words, feed);
  if (name === 'find') return find(words);
  if (name === 'watch') return watch(words);
  const wrapper = WRAPPERS.get(name);
  return wrapper && wrapped(words, wrapper);
}

function wrapped(words: readonly Word[], { parse, skip = 0, ...traits }: Wrapper): Launch | undefined {
  const parsed = parse(valuesAfterName(words));
  if (parsed === undefined) return guess(words);
  const offset = words.length - parsed.operands.length + skip;
  // sudo takes more options after a variable.
  if (
    traits.assigns &&
    words
      .slice(offset)
      .find(({ value }) => !value.includes('='))
      ?.value.startsWith('-')
  )
    return guess(words);
  const unclear = !words.slice(0, offset).every(isLiteral);
  if (offset >= words.length) return unclear || has(parsed, '-s -i --shell --login') ? { unclear: true } : undefined;
  return {
    moves: !traits.harmless && has(parsed, '-D -R -i --chdir --login'),
    ...traits,
    // As for the programs of the proof, a value that looks like an option may be read as one.
    ...(parsed.options.some(({ value, separate }) => separate && value!.startsWith('-')) && { harmless: false }),
    commands: [{ words: words.slice(offset), offset }],
    unclear,
  };
}

/** Past an unknown option any of the next words may be the program. A restriction should still find it. */
function guess(words: readonly Word[]): Launch {
  const offsets = [...words.keys()].slice(2, 8).filter((offset) => !words[offset]!.value.startsWith('-'));
  return { commands: offsets.map((offset) => ({ words: words.slice(offset), offset })), unclear: true };
}

function env(words: readonly Word[]): Launch | undefined {
  const parsed = ENV(valuesAfterName(words));
  if (parsed === undefined || parsed.operands[0] === '-') return guess(words);
  const split = valuesOf(parsed, '-S --split-string');
  if (split.length > 0) return { script: [...split, ...parsed.operands].join(' '), unclear: true };
  return wrapped(words, {
    parse: ENV,
    assigns: true,
    harmless: parsed.options.length === 0,
    moves: has(parsed, '-C --chdir'),
  });
}

/** Some programs act on the name that they are started under: `exec -a git-push git origin` pushes. */
function exec(words: readonly Word[]): Launch | undefined {
  const launch = wrapped(words, { parse: EXEC });
  const parsed = EXEC(valuesAfterName(words));
  const name = parsed && valuesOf(parsed, '-a').at(-1);
  if (launch?.commands === undefined || name === undefined) return launch;
  const renamed = launch.commands.map((command) => ({ ...command, words: [literal(name), ...command.words.slice(1)] }));
  return { ...launch, commands: [...launch.commands, ...renamed] };
}

function xargs(words: readonly Word[], feed: readonly CommandStep[]): Launch | undefined {
  const parsed = XARGS(valuesAfterName(words));
  // With no program, it runs `echo`.
  const launch = wrapped(parsed?.operands.length === 0 ? [...words, literal('echo')] : words, { parse: XARGS });
  if (launch?.commands === undefined || parsed === undefined) return launch;
  const marks = valuesOf(parsed, '-I -J -i --replace').map((mark) => mark || '{}');
  const source = xargsSource(parsed, feed);
  const commands = launch.commands.map(({ words: inner, offset }) => ({
    words: marks.length > 0 ? fillIn(inner, marks, source) : [...inner, ...fillIn([FILLED_IN], ['{}'], source)],
    offset,
  }));
  return { ...launch, commands, harmless: source !== undefined };
}

function find(words: readonly Word[]): Launch | undefined {
  const commands: { words: Word[]; offset: number }[] = [];
  const source = words.some(({ value }) => /^-(?:ok|okdir|execdir)$/.test(value))
    ? undefined
    : ({ kind: 'found', words: words.slice(1) } as const);
  let offset: number | undefined;
  for (const [index, { value }] of words.entries()) {
    if (offset === undefined) {
      if (/^-(?:exec|ok)(?:dir)?$/.test(value)) offset = index + 1;
    } else if (value === ';' || (value === '+' && words[index - 1]!.value === '{}')) {
      commands.push({ words: fillIn(words.slice(offset, index), ['{}'], source), offset });
      offset = undefined;
    }
  }
  if (offset !== undefined) commands.push({ words: words.slice(offset), offset });
  const unclear = words.some((word) => word.unknown !== undefined);
  if (commands.length === 0 && !unclear) return undefined;
  return { commands, unclear, moves: words.some(({ value }) => /^-(?:exec|ok)dir$/.test(value)) };
}

function watch(words: readonly Word[]): Launch {
  const parsed = WATCH(valuesAfterName(words));
  if (parsed === undefined) return guess(words);
  return {
    ...scriptOf(words.slice(words.length - parsed.operands.length)),
    unclear: !words.every(isLiteral),
    posix: true,
  };
}

function shell(name: string, words: readonly Word[], dashC: number): Launch | undefined {
  const parsed = SHELL(valuesAfterName(words));
  if (parsed === undefined || parsed.operands[0]?.startsWith('+')) {
    if (words.length === 2 && words[1]!.value === '--version') return undefined;
    return { ...scriptOf(dashC > 0 ? words.slice(dashC + 1, dashC + 2) : []), unclear: true };
  }
  const offset = words.length - parsed.operands.length;
  const operand = words[offset];
  const posix = name !== 'bash' && name !== 'zsh';
  const foreign = /^(?:fish|t?csh)$/.test(name);
  const unclear = foreign || !words.slice(0, offset + 1).every(isLiteral);
  if (has(parsed, '-c')) {
    const plain = parsed.options.every(
      ({ name: option, value }) => value === 'pipefail' || /^-(?:[cleu]|-[ln].*)$/.test(option),
    );
    return { script: operand?.value ?? '', posix, harmless: plain, unclear };
  }
  if (operand === undefined || operand.value === '-' || has(parsed, '-s')) return { readsScript: true, posix, unclear };
  return unclear ? { unclear } : scriptFile(operand);
}

/** A script in a file is a program like any other, but one that comes down a pipe is part of this command. */
function scriptFile(file: Word): Launch | undefined {
  return isLiteral(file) && file.value !== '--' && !STREAM.test(file.value) ? undefined : { unclear: true };
}

function scriptOf(words: readonly Word[]): Launch {
  return { script: words.map(({ value }) => value).join(' '), unclear: !words.every(isLiteral) };
}

function withoutDashes(words: readonly Word[]): readonly Word[] {
  return words[0]?.value === '--' ? words.slice(1) : words;
}

function valuesAfterName(words: readonly Word[]): string[] {
  return words.slice(1).map(({ value }) => value);
}

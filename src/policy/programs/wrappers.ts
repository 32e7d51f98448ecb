// Programs that start the command which follows their own options.
import type { Launch } from '../shell/context.js';
import { type Arguments, has, type OptionTable, parseLeading, valuesOf } from '../shell/options.js';
import { isLiteral, literal, textsOf, type Word } from '../shell/step.js';
import { lookUp } from './builtins.js';
import type { Program } from './program.js';

interface Wrapper extends Pick<Launch, 'harmless' | 'sameShell' | 'moves' | 'assigns' | 'detaches'> {
  /** Operands of its own, such as the duration of `timeout`. */
  readonly skip?: number;
}

const SUDO = {
  flags: '-A -b -E -H -i -k -n -P -S -s --non-interactive --login --shell --set-home --stdin --background',
  values: '-u -g -C -D -h -p -R -T -U --user --group --chdir --host --prompt',
  optional: '--preserve-env',
};

/** The wrappers that need no approval of their own. The tests generate commands from these tables and run them. */
export const HARMLESS_WRAPPERS = {
  timeout: { flags: '-v --verbose --foreground --preserve-status', values: '-k -s --kill-after --signal' },
  nice: { values: '-n --adjustment', counts: true },
  stdbuf: { values: '-i -o -e --input --output --error' },
  time: { flags: '-p -v -l', values: '-f --format' },
  command: { flags: '-p' },
} as const satisfies Record<string, OptionTable>;

const ENV = { flags: '-i -0 -v --ignore-environment --null', values: '-u -C -P -S --unset --chdir --split-string' };
const EXEC = { flags: '-c -l', values: '-a' };
const COMMAND = wrapper('command', HARMLESS_WRAPPERS.command, { harmless: true, sameShell: true });

export function wrapper(names: string, table: OptionTable, traits: Wrapper = {}): Program {
  return { names, starts: (words) => wrapped(words, table, traits) };
}

export const wrappers: Program[] = [
  {
    ...wrapper('timeout gtimeout', HARMLESS_WRAPPERS.timeout, { skip: 1, harmless: true }),
    runner: ([duration = '']) => (/^[\d.]+[smh]?$/.test(duration) ? 1 : undefined),
    examples: { 'timeout 9 cat a': 'nothing; read a' },
  },
  {
    ...wrapper('time', HARMLESS_WRAPPERS.time, { harmless: true }),
    runner: ([first]) => (first?.startsWith('-') ? undefined : 0),
  },
  wrapper('nice', HARMLESS_WRAPPERS.nice, { harmless: true }),
  wrapper('nohup', {}, { harmless: true, detaches: true }),
  wrapper('stdbuf', HARMLESS_WRAPPERS.stdbuf, { harmless: true }),
  wrapper('builtin', {}, { harmless: true, sameShell: true }),
  wrapper('noglob nocorrect', {}, { sameShell: true }),
  wrapper('setsid', { flags: '-c -f -w --fork --wait' }),
  wrapper('ionice', { flags: '-t', values: '-c -n --class --classdata' }),
  wrapper('taskset', { flags: '-a -c' }, { skip: 1 }),
  wrapper('chrt', { flags: '-b -f -i -o -r' }, { skip: 1 }),
  wrapper('chroot', {}, { skip: 1, moves: true }),
  wrapper('strace', { flags: '-f -c -t -q', values: '-e -o -s' }),
  wrapper('caffeinate', { flags: '-d -i -m -s -u', values: '-t' }),
  wrapper('unshare', { flags: '-r -n -m -p -f -U' }),
  wrapper('unbuffer busybox', {}),
  { ...wrapper('sudo doas', SUDO, { assigns: true }), risks: { outside: true, privileged: true } },
  // With no command, it prints the environment.
  { names: 'env', starts: env, risks: { privileged: ({ words }) => env(words) === undefined } },
  { names: 'exec', starts: exec },
  {
    names: 'command',
    takes: 'text',
    proof: lookUp,
    starts: (words) => (/^-[vV]$/.test(words[1]?.value ?? '') ? undefined : COMMAND.starts!(words, [])),
  },
];

export function wrapped(words: readonly Word[], table: OptionTable, wrapping: Wrapper = {}): Launch | undefined {
  const { skip = 0, ...traits } = wrapping;
  const parsed = optionsOf(words, table);
  if (parsed === undefined) return guess(words);
  const offset = words.length - parsed.operands.length + skip;
  // sudo takes more options after a variable.
  const program = words.slice(offset).find(({ value }) => !value.includes('='));
  if (traits.assigns && program?.value.startsWith('-')) return guess(words);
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
export function guess(words: readonly Word[]): Launch {
  const offsets = [...words.keys()].slice(2, 8).filter((offset) => !words[offset]!.value.startsWith('-'));
  return { commands: offsets.map((offset) => ({ words: words.slice(offset), offset })), unclear: true };
}

function env(words: readonly Word[]): Launch | undefined {
  const parsed = optionsOf(words, ENV);
  if (parsed === undefined || parsed.operands[0] === '-') return guess(words);
  const split = valuesOf(parsed, '-S --split-string');
  if (split.length > 0) return { script: [...split, ...parsed.operands].join(' '), unclear: true };
  return wrapped(words, ENV, {
    assigns: true,
    harmless: parsed.options.length === 0,
    moves: has(parsed, '-C --chdir'),
  });
}

/** Some programs act on the name that they are started under: `exec -a git-push git origin` pushes. */
function exec(words: readonly Word[]): Launch | undefined {
  const launch = wrapped(words, EXEC);
  const parsed = optionsOf(words, EXEC);
  const name = parsed && valuesOf(parsed, '-a').at(-1);
  if (launch?.commands === undefined || name === undefined) return launch;
  const renamed = launch.commands.map((command) => ({ ...command, words: [literal(name), ...command.words.slice(1)] }));
  return { ...launch, commands: [...launch.commands, ...renamed] };
}

export function optionsOf(words: readonly Word[], table: OptionTable): Arguments | undefined {
  return parseLeading(table, textsOf(words.slice(1)));
}

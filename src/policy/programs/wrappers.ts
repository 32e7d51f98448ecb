// Programs that start the command which follows their own options.
import type { Launch } from '../shell/context.js';
import { has, optionParser, valuesOf, type OptionParser, type OptionTable } from '../shell/options.js';
import { isLiteral, literal, type Word } from '../shell/step.js';
import { lookUp } from './builtins.js';
import type { Program } from './program.js';

interface Wrapper extends Pick<Launch, 'harmless' | 'sameShell' | 'moves' | 'assigns' | 'detaches'> {
  /** Operands of its own, such as the duration of `timeout`. */
  readonly skip?: number;
}

export const leading = (table: OptionTable): OptionParser => optionParser({ ...table, leading: true });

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

const ENV = leading({
  flags: '-i -0 -v --ignore-environment --null',
  values: '-u -C -P -S --unset --chdir --split-string',
});
const EXEC = leading({ flags: '-c -l', values: '-a' });
const COMMAND = leading(HARMLESS_WRAPPERS.command);

export function wrapper(names: string, table: OptionTable, traits: Wrapper = {}): Program {
  const parse = leading(table);
  return { names, starts: (words) => wrapped(words, parse, traits) };
}

export const wrappers: Program[] = [
  {
    ...wrapper('timeout gtimeout', HARMLESS_WRAPPERS.timeout, { skip: 1, harmless: true }),
    runnerLength: ([duration = '']) => (/^[\d.]+[smh]?$/.test(duration) ? 1 : undefined),
    examples: { 'timeout 9 cat a': 'nothing; read a' },
  },
  {
    ...wrapper('time', HARMLESS_WRAPPERS.time, { harmless: true }),
    runnerLength: ([first]) => (first?.startsWith('-') ? undefined : 0),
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
  { ...wrapper('sudo', SUDO, { assigns: true }), risks: () => ['outside', 'privileged'] },
  { ...wrapper('doas', SUDO), risks: () => ['outside', 'privileged'] },
  // With no command, it prints the environment.
  { names: 'env', starts: env, risks: ({ words }) => [env(words) === undefined && 'privileged'] },
  { names: 'exec', starts: exec },
  {
    names: 'command',
    takes: 'text',
    proof: lookUp,
    starts: (words) =>
      /^-[vV]$/.test(words[1]?.value ?? '') ? undefined : wrapped(words, COMMAND, { harmless: true, sameShell: true }),
  },
];

export function wrapped(
  words: readonly Word[],
  parse: OptionParser,
  { skip = 0, ...traits }: Wrapper = {},
): Launch | undefined {
  const parsed = parse(valuesAfterName(words));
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
  const parsed = ENV(valuesAfterName(words));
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
  const parsed = EXEC(valuesAfterName(words));
  const name = parsed && valuesOf(parsed, '-a').at(-1);
  if (launch?.commands === undefined || name === undefined) return launch;
  const renamed = launch.commands.map((command) => ({ ...command, words: [literal(name), ...command.words.slice(1)] }));
  return { ...launch, commands: [...launch.commands, ...renamed] };
}

export function valuesAfterName(words: readonly Word[]): string[] {
  return words.slice(1).map(({ value }) => value);
}

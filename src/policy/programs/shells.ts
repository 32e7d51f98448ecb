// Programs that run a shell script which stands in the command.
import type { Launch } from '../shell/context.js';
import { has } from '../shell/options.js';
import { baseName, isLiteral, type Word } from '../shell/step.js';
import { interpreter } from './interpreters.js';
import type { Program } from './program.js';
import { guess, optionsOf, wrapper } from './wrappers.js';

const WATCH = { flags: '-b -c -e -g -p -t -x', values: '-n --interval', optional: '-d --differences' };
const SHELL = { flags: '-c -l -e -u -x -v -s -i -n -f --login --noprofile --norc --posix', values: '-o' };

const OTHER_SHELLS = /^(?:rbash|sh|dash|ash|ksh|mksh|yash|posh|fish|csh|tcsh)$/;
const STREAM = /^\/(?:dev|proc)\//;
const flock = wrapper('flock', { flags: '-n -s -x -e -o', values: '-w -E' }, { skip: 1 });

export const shells: Program[] = [
  {
    ...interpreter('bash zsh', '--version'),
    variants: OTHER_SHELLS,
    starts: shell,
    examples: { "sh -c 'cat a'": 'nothing; read a', 'bash scripts/release.sh': 'publishes, ?' },
  },
  { names: 'source .', takes: 'script', starts: ([, file]) => file && scriptFile(file) },
  {
    names: 'eval',
    starts: (words) => ({ ...scriptOf(withoutDashes(words.slice(1))), sameShell: true }),
    risks: { 'inline-code': ({ step }) => !step.isLauncher },
  },
  { names: 'trap', starts: (words) => ({ ...scriptOf(withoutDashes(words.slice(1)).slice(0, 1)), moves: true }) },
  { names: 'su runuser', starts: (words) => afterDashC(words) ?? guess(words), risks: { privileged: true } },
  { names: 'script', starts: (words) => afterDashC(words) ?? guess(words) },
  { names: 'flock', starts: (words) => afterDashC(words) ?? flock.starts!(words, []) },
  { names: 'watch', starts: watch },
];

export function isShell(name: string): boolean {
  return name === 'bash' || name === 'zsh' || OTHER_SHELLS.test(name);
}

/** The script of a `-c` anywhere among the words. It may start in another folder. */
function afterDashC(words: readonly Word[]): Launch | undefined {
  const index = words.findIndex(({ value }) => /^(?:-[a-z]*c|--command)$/.test(value));
  return index > 0 ? { ...scriptOf(words.slice(index + 1, index + 2)), moves: true } : undefined;
}

function watch(words: readonly Word[]): Launch {
  const parsed = optionsOf(words, WATCH);
  if (parsed === undefined) return guess(words);
  const { script } = scriptOf(words.slice(words.length - parsed.operands.length));
  return { script, unclear: !words.every(isLiteral), posix: true };
}

function shell(words: readonly Word[]): Launch | undefined {
  const name = baseName(words[0]!);
  const parsed = optionsOf(words, SHELL);
  if (parsed === undefined || parsed.operands[0]?.startsWith('+')) {
    if (words.length === 2 && words[1]!.value === '--version') return undefined;
    return { script: afterDashC(words)?.script ?? '', unclear: true };
  }
  const offset = words.length - parsed.operands.length;
  const operand = words[offset];
  const posix = name !== 'bash' && name !== 'zsh';
  const foreign = /^(?:fish|t?csh)$/.test(name);
  const unclear = foreign || !words.slice(0, offset + 1).every(isLiteral);
  if (has(parsed, '-c')) {
    const plain = parsed.options.every((each) => each.value === 'pipefail' || /^-(?:[cleu]|-[ln].*)$/.test(each.name));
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

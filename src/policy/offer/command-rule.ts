import { subcommandCount } from '../describe/tool.js';
import { programOf } from '../programs/index.js';
import { scriptIndex } from '../programs/interpreters.js';
import { baseName, literal, type Word } from '../shell/step.js';

const SUBCOMMAND = /^[a-z][\w:-]*$/i;
const PLAIN_WORD = /^[\w@%+=:,./-]+$/;
/** Rules are shown and stored, so none may hold `--token=...` or an address with a login. */
const HOLDS_SECRET = /(?:token|secret|pass|key|auth)\w*=|:\/\/[^/]*@/i;
/** How many words an unknown wrapper may have before the tool that it starts. */
const MAX_WRAPPER_WORDS = 5;

/** The narrow rule for a tool's command behind its runner, such as `Bash(cargo test *)`. */
export function commandRule(runner: readonly Word[], words: readonly Word[]): string | undefined {
  if (words[0] === undefined) return undefined;
  if (programOf(baseName(words[0])).takes === 'addresses') return downloadRule([...runner, ...words]);
  const values = [...runner, ...words].map(({ value }) => value);
  const count = headLength(words[0].value, values.slice(runner.length + 1));
  const head = count === undefined ? values : values.slice(0, runner.length + 1 + count);
  if (!head.every((value) => PLAIN_WORD.test(value) && !HOLDS_SECRET.test(value))) return undefined;
  return `Bash(${head.join(' ')}${count === undefined ? '' : ' *'})`;
}

/** It names the host, and keeps the options as they are. A login must not end up in a rule. */
function downloadRule(words: readonly Word[]): string | undefined {
  const texts = words.map(({ value, source }) => {
    const origin = /^https?:\/\/[\w.:-]+\//.exec(value)?.[0];
    if (origin !== undefined) return `${origin}*`;
    return /[*\n]|auth|token|key|secret|cookie|:.*@|^(?:-u|--user)/i.test(source) ? undefined : source;
  });
  return texts.includes(undefined) ? undefined : `Bash(${texts.join(' ')})`;
}

/** How many arguments belong in the rule before its `*`. `undefined` asks for the exact command. */
function headLength(program: string, args: readonly string[]): number | undefined {
  const { takes, subcommands, runsInside } = programOf(baseName(literal(program)));
  const [first = '', second = ''] = args;
  if (takes === 'tests') return 0;
  if (takes === 'script') {
    const script = scriptIndex(args);
    return script === -1 ? undefined : script + (SUBCOMMAND.test(args[script + 1] ?? '') ? 2 : 1);
  }
  const runsInContainer = args.some((arg) => runsInside?.test(arg));
  if (runsInContainer || !subcommands) {
    // For `rtk git diff` or `docker compose exec web pytest`, the rule goes on to the tool's own subcommand.
    const start = args.slice(0, MAX_WRAPPER_WORDS).findIndex(isKnownTool);
    const inner = start === -1 ? undefined : headLength(args[start]!, args.slice(start + 1));
    if (start !== -1 || runsInContainer) return inner === undefined ? undefined : start + 1 + inner;
    if (SUBCOMMAND.test(first)) return 1;
    if (program.includes('/')) return 0;
    // A later plain word may be a subcommand, or a program that it starts, as in `prlimit --nofile=9 ls`.
    const isOpenEnded = args.some((arg) => SUBCOMMAND.test(arg) || !PLAIN_WORD.test(arg));
    if (first.startsWith('-')) return isOpenEnded ? undefined : 1;
    return PLAIN_WORD.test(first) ? 0 : undefined;
  }
  const isOperand = (arg: string): boolean => arg !== '' && (!arg.startsWith('-') || arg === '--continue');
  if (!isOperand(first)) return undefined;
  if (subcommandCount({ subcommands }, args) === 1) return 1;
  return isOperand(second) ? 2 : undefined;
}

function isKnownTool(word: string): boolean {
  const { takes, subcommands } = programOf(word);
  const isTool = takes === 'script' || takes === 'tests' || subcommands !== undefined;
  return isTool && !/^(?:\.|task|open|export|source)$/.test(word);
}

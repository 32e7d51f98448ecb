import { isInterpreter, scriptIndex } from '../classes/inline-code.js';
import { isChecker } from '../classes/programs.js';
import { baseName, type Word } from '../shell/step.js';

/** Their first operand says what they do, so a rule for the bare program would be far too wide. */
const NEEDS_OPERAND =
  /^(?:git|gh|glab|npm|npx|pnpm|yarn|bunx?|deno|uvx?|pip3?|poetry|cargo|go|docker|podman|kubectl|aws|gcloud|az|make|just|task|mise|brew|apt(?:-get)?|source|\.|export|pkill|killall|open)$/;
/** Commands whose next word is a subcommand too, or the name of a script or a task. */
const HAS_SECOND_WORD = new RegExp(
  `^(?:(?:gh|glab|aws|gcloud|az) (?!api$).*|(?!cargo )\\S+ (?:run|run-script|task|exec|dlx|x)|go (?:mod|tool|work)|uv (?:pip|tool|python)|` +
    `git (?:stash|remote|worktree|submodule|bisect|lfs|notes|sparse-checkout|rebase)|(?:npm|pnpm|yarn) (?:config|cache)|` +
    `(?:docker|podman) (?:compose|image|container|volume|network|system|buildx))$`,
);
const SUBCOMMAND = /^[a-z][\w:-]*$/i;
const PLAIN_WORD = /^[\w@%+=:,./-]+$/;
/** Rules are shown and stored, so none may hold `--token=...` or an address with a login. */
const HOLDS_SECRET = /(?:token|secret|pass|key|auth)\w*=|:\/\/[^/]*@/i;
/** How many words an unknown wrapper may have before the tool that it starts. */
const MAX_WRAPPER_WORDS = 5;

/** The narrow rule for a command, such as `Bash(cargo test *)`. `typed` is the same command with its runner. */
export function commandRule(words: readonly Word[], typed: readonly Word[]): string | undefined {
  const [first, ...args] = words;
  if (first === undefined) return undefined;
  const values = typed.map(({ value }) => value);
  if (/^(?:curl|wget)$/.test(baseName(first))) return downloadRule(typed);
  const count = headLength(
    first.value,
    args.map(({ value }) => value),
  );
  const head = count === undefined ? values : values.slice(0, typed.length - args.length + count);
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
  const name = program.slice(program.lastIndexOf('/') + 1);
  const [first = '', second = ''] = args;
  if (isChecker(name, []) || name === 'kill') return 0;
  if (isInterpreter(name)) {
    const script = scriptIndex(args);
    return script === -1 ? undefined : script + (SUBCOMMAND.test(args[script + 1] ?? '') ? 2 : 1);
  }
  const runsInContainer = /^(?:docker|podman)/.test(name) && args.some((arg) => /^(?:exec|run)$/.test(arg));
  if (runsInContainer || !NEEDS_OPERAND.test(name)) {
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
  if (!HAS_SECOND_WORD.test(`${name} ${first}`) && `${first} ${second}` !== 'reset HEAD') return 1;
  return isOperand(second) ? 2 : undefined;
}

function isKnownTool(word: string): boolean {
  return (
    isInterpreter(word) ||
    isChecker(word, []) ||
    (NEEDS_OPERAND.test(word) && !/^(?:\.|task|open|export|source)$/.test(word))
  );
}

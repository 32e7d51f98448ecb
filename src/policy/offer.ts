// The narrow rules that a person could have remembered. These are only proposals: `examine` keeps them if they work.
import { posix } from 'node:path';
import { UsageError } from '../common/errors.js';
import type { Action } from './action.js';
import type { Areas } from './areas.js';
import { isInterpreter, scriptIndex } from './classes/inline-code.js';
import { isChecker } from './classes/programs.js';
import type { Facts } from './facts.js';
import { usesOf, type Part } from './parts.js';
import { isInside, under } from './paths.js';
import { Explorer } from './reads/explorer.js';
import { hostOf } from './rules/domain-pattern.js';
import { routineForms } from './rules/limited-rules.js';
import { parseMatcher } from './rules/rule.js';
import { baseName, type Word } from './shell/step.js';
import type { Situation } from './situation.js';

/** Commands whose next word is a subcommand too, or the name of a script or a task. */
const HAS_SECOND_WORD =
  /^(?:(?:gh|glab|aws|gcloud|az) .*|\S+ (?:run|run-script|task|exec|dlx|x)|git (?:stash|remote|worktree|submodule|bisect|lfs|notes|sparse-checkout)|go (?:mod|tool|work)|(?:docker|podman) (?:compose|image|container|volume|network|system|buildx)|uv (?:pip|tool|python)|(?:npm|pnpm|yarn) (?:config|cache))$/;
/** Their first operand says what they do, so a rule for the bare program would be far too wide. */
const NEEDS_OPERAND =
  /^(?:git|gh|glab|npm|npx|pnpm|yarn|bunx?|deno|uvx?|pip3?|poetry|cargo|go|docker|podman|kubectl|make|just|task|mise|brew|apt(?:-get)?|source|\.|export|p?kill|killall|open)$/;
const SUBCOMMAND = /^[a-z][\w:-]*$/i;
const PLAIN_WORD = /^[\w@%+=:,./-]+$/;
/** Folders in which a package manager keeps the source of all libraries. */
const LIBRARIES = /^.*?\/(?:pkg\/mod|\.cargo\/registry|node_modules|site-packages)(?=\/|$)/;
const MAX_RULES = 5;

/** The rules that may cover the parts which ask, or `undefined` if there are none to offer. */
export function proposeRules(
  parts: readonly Part[],
  action: Action,
  areas: Areas,
  situation: Situation,
): string[] | undefined {
  const rules = new Set(parts.flatMap((part) => rulesFor(part, action, areas, situation)));
  return rules.size > 0 && rules.size <= MAX_RULES && [...rules].every(isValid) ? [...rules] : undefined;
}

function isValid(rule: string): boolean {
  try {
    parseMatcher(rule, 'allow');
    return true;
  } catch (error) {
    if (error instanceof UsageError) return false;
    throw error;
  }
}

function rulesFor(part: Part, action: Action, areas: Areas, situation: Situation): string[] {
  if (part.kind === 'opaque') return [];
  if (part.kind === 'whole') return wholeRules(action);
  const rules = new Set<string>();
  const folders: string[] = [];
  for (const found of usesOf(part, situation.workspace, new Explorer(situation.facts))) {
    if (found.use === 'unproven' && part.kind === 'command') {
      return routineForms(part.step).flatMap(([words, typed]) => commandRule(words!, typed!) ?? []);
    }
    if (!('place' in found) || rules.size > MAX_RULES) return [];
    const { real } = found.place;
    if (found.use === 'edit') {
      const root = areas.rootOf(real);
      if (root !== undefined) rules.add(root === situation.workspace ? 'Edit(./**)' : pathRule('Edit', root, true));
    } else if (
      areas.readable.refusal(found.place, 'name') !== undefined &&
      !folders.some((folder) => isInside(real, folder))
    ) {
      const folder = folderToRead(real, situation.facts);
      if (folder !== undefined) folders.push(folder);
      else if (situation.facts.kindOf(real) !== 'file' || posix.basename(real).startsWith('.')) return [];
      rules.add(pathRule('Read', folder ?? real, folder !== undefined));
    }
  }
  return [...rules];
}

function wholeRules(action: Action): string[] {
  if (action.kind === 'mcp') {
    const name = `mcp__${action.server}__${action.tool}`;
    return /^[\w.-]+$/.test(name) && !toolNeedsHand(action.tool) ? [name] : [];
  }
  if (action.kind === 'fetch') {
    const host = hostOf(action.url);
    return host === undefined || host.includes('*') ? [] : [`WebFetch(domain:${host})`];
  }
  if (action.kind !== 'other' || action.name === undefined || action.name === 'Skill') return [];
  const rule = action.subject === undefined ? action.name : `${action.name}(${action.subject})`;
  return /^\w+(?:\([\w:-]+\))?$/.test(rule) ? [rule] : [];
}

/** An MCP tool can only be told by its name: `push_files`, `merge_pull_request`, `run_shell`. */
function toolNeedsHand(tool: string): boolean {
  const words = tool
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/);
  if (/^(?:get|list|search|read)$/.test(words[0]!)) return false;
  return words.some((word) =>
    /^(?:push|publish|deploy|release|merge|shell|bash|exec|execute|eval|evaluate|sudo)$/.test(word),
  );
}

/** `words` is the tool's own command, and `typed` the same with its runner. */
function commandRule(words: readonly Word[], typed: readonly Word[]): string | undefined {
  if (words.length === 0) return undefined;
  const values = typed.map(({ value }) => value);
  const name = baseName(words[0]!);
  // A rule for a download names its host, and keeps the options as they are.
  if (name === 'curl' || name === 'wget') {
    const origins = values.map((value) => /^https?:\/\/[\w.:-]+\//.exec(value)?.[0]);
    const isPlain = values.every((value, index) => origins[index] !== undefined || PLAIN_WORD.test(value));
    return isPlain
      ? `Bash(${values.map((value, index) => (origins[index] ? `${origins[index]}*` : value)).join(' ')})`
      : undefined;
  }
  const count = headLength(
    name,
    words.slice(1).map(({ value }) => value),
  );
  const head = count === undefined ? values : values.slice(0, typed.length - words.length + 1 + count);
  return head.every((value) => PLAIN_WORD.test(value))
    ? `Bash(${head.join(' ')}${count === undefined ? '' : ' *'})`
    : undefined;
}

/** How many arguments belong in the rule before its `*`. `undefined` asks for the exact command. */
function headLength(name: string, args: readonly string[]): number | undefined {
  if (isInterpreter(name)) return scriptIndex(args) === -1 ? undefined : scriptIndex(args) + 1;
  if (isChecker(name, [])) return 0;
  if (name === 'kill') return 0;
  const first = args.findIndex((arg) => !arg.startsWith('-'));
  if (!NEEDS_OPERAND.test(name)) {
    if (first === 0 && SUBCOMMAND.test(args[0]!)) return 1;
    return first === 0 ? 0 : undefined;
  }
  if (first !== 0) return undefined;
  if (!HAS_SECOND_WORD.test(`${name} ${args[0]}`) || `${name} ${args[0]}` === 'gh api') return 1;
  return args[1] === undefined || args[1].startsWith('-') ? undefined : 2;
}

/** The repository or the store of libraries that holds a path, or else its folder. Never the home, or what holds it. */
function folderToRead(real: string, facts: Facts): string | undefined {
  const home = facts.realPath(facts.home) ?? facts.home;
  const isTooWide = (folder: string): boolean =>
    isInside(home, folder) ||
    /^(?:\/private)?(?:\/[^/]*|\/var\/tmp)$/.test(folder) ||
    folder === under(home, '.config');
  const own = facts.kindOf(real) === 'directory' ? real : posix.dirname(real);
  for (let folder = own; !isTooWide(folder); folder = posix.dirname(folder)) {
    if (facts.kindOf(under(folder, '.git')) !== 'missing') return folder;
  }
  return isTooWide(own) ? undefined : (LIBRARIES.exec(real)?.[0] ?? own);
}

function pathRule(tool: string, path: string, isFolder: boolean): string {
  return `${tool}(/${path.replace(/[*?[\\{]/g, '\\$&')}${isFolder ? '/**' : ''})`;
}

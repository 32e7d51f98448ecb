// A preset's rule and a remembered one are written for routine work. This is what they approve, and what they never do.
import { posix } from 'node:path';
import type { Areas } from '../areas.js';
import { FILE_PROGRAM, wrappedCommands } from '../classes/index.js';
import { isInterpreter, scriptIndex } from '../classes/inline-code.js';
import { namedFiles } from '../command-files.js';
import { isCredential } from '../credentials.js';
import type { CommandClass } from '../decision.js';
import { useOf } from '../file-uses.js';
import { spellings, type Place } from '../paths.js';
import type { Explorer } from '../reads/explorer.js';
import { PROGRAMS } from '../reads/programs/index.js';
import { gitCommandOf, gitOptionValues } from '../shell/git-command.js';
import { GivenOptions } from '../shell/given-options.js';
import { launchOf } from '../shell/launchers.js';
import { toolCommandOf } from '../shell/runners.js';
import { aliasDoubt, steeringOf } from '../shell/steering.js';
import { baseName, isLiteral, literal, type CommandStep, type Word } from '../shell/step.js';
import { unnamedFiles } from '../unnamed-files/index.js';
import type { Rule } from './rule.js';

const CLASS_REASONS: Readonly<Partial<Record<CommandClass, string>>> = {
  privileged: "it takes root's rights or handles credentials",
  publishes: 'it may publish or push',
  discards: 'it may discard work',
  rewrites: "it rewrites git's history or drops a ref",
  'inline-code': 'it runs code that is part of the command',
};

/** Variables that choose which program runs, hand it code or options, or send its traffic elsewhere. */
const STEERS_TOOLS = new RegExp(
  `^(?:PATH|HOME|SHELL|IFS|CDPATH|CC|CXX|AR|LD|MAKE.*|BASH.*|(?:DY)?LD_.*|XDG_.*|GH_.*|GITHUB_.*|DOCKER_.*|NPM_.*|YARN_.*|` +
    `PYTHON(?:STARTUP|HOME|INSPECT|BREAKPOINT|WARNINGS)|PERL.*|GO(?:ROOT|ENV|BIN)|RUSTC.*|RUSTDOC|CARGO_(?:HOME|BUILD_.*)|` +
    `.*(?:OPTS?|OPTIONS|FLAGS|PROXY|RUNNER|LINKER|WRAPPER|COMMAND|CMD|INDEX_URL|REGISTRY))$`,
  'i',
);
const PLAIN_FLAGS =
  /^(?:NODE_OPTIONS=--max-old-space-size=\d+|GOFLAGS=-(?:mod|count|tags)=[\w,]+|RUST(?:DOC)?FLAGS=-[AD] ?warnings)$/;
/** These run each task that they are given. */
const TAKES_TASKS = /^(?:make|just|task|turbo(?: run)?|mise run)(?= |$)/;
const TAKES_VALUE = /^(?:-[CF]|--filter)$/;
const ROUTINE_SETTING = /^(?:(?:user|color|advice)\.|commit\.gpgsign=|core\.(?:quotepath|pager|editor)=)/i;
const CODE_FILE = /\.(?:py|[cm]?[jt]sx?|go|rs|rb|php|sh)$/;
const TAKES_TEXT = /^(?:-[a-z]*m|--message)$/;
const ADDRESS = /^(?:--?[\w-]+=)?(?:[a-z+]+:\/\/|[\w.-]+@[\w.-]+:|[\w-]+\.[\w.-]+:)/;

/** Why a command of these classes needs an answer or a rule written by hand. */
export function classRefusal(classes: readonly CommandClass[]): string | undefined {
  return Object.entries(CLASS_REASONS).find(([name]) => classes.includes(name as CommandClass))?.[1];
}

/** The commands that limited rules must each cover: `make lint test` is two. Each comes with and without its runner. */
export function routineForms(step: CommandStep): (readonly Word[])[][] {
  const { runner, words } = toolCommandOf(step.words);
  const commands = eachTask(words);
  return commands.map((command) => [command, [...runner, ...command]]);
}

function eachTask(words: readonly Word[]): (readonly Word[])[] {
  const values = words.map(({ value }) => value);
  const length = TAKES_TASKS.exec(values.slice(0, 2).join(' '))?.[0].split(' ').length;
  if (length === undefined || values[length]?.startsWith('-')) return [words];
  const end = values.includes('--') && values[0] !== 'make' ? values.indexOf('--') : values.length;
  const isTask = (value: string, index: number): boolean => {
    if (index <= length || index >= end) return index === length;
    return values[0] === 'mise'
      ? values[index - 1] === ':::'
      : /^[^-=][^=]*$/.test(value) && !TAKES_VALUE.test(values[index - 1]!);
  };
  const tasks = words.filter(({ value }, index) => isTask(value, index));
  return tasks.length > 1 ? tasks.map((task) => [...words.slice(0, length), task]) : [words];
}

/** Why no limited rule approves a command, whatever the rule says. Its classes are checked apart. */
export function routineRefusal(rule: Rule, step: CommandStep, areas: Areas, explorer: Explorer): string | undefined {
  const { words } = toolCommandOf(step.words);
  const [first, ...args] = words;
  if (first === undefined) return 'it sets a variable';
  const name = baseName(first);
  if (name !== 'git' && (PROGRAMS.has(name) || FILE_PROGRAM.test(name)))
    return 'it may do more than the rules for its files allow';
  if (launchOf(words) !== undefined) return 'it starts another command';
  if (step.words.some((word, index) => !isKnownEnough(word, step.words[index - 1])))
    return 'an argument is only known when it runs';
  const variables = [...step.assignments, ...(name === 'export' ? args : [])].map(unquoted);
  if (!variables.every(isPlainVariable) || /^(?:declare|typeset|readonly|local)$/.test(name))
    return 'it sets a variable that can change what runs';
  if (
    changesUserSetup(
      name,
      args.map(({ value }) => value),
    )
  )
    return "it changes the user's own tools or settings";
  const git = gitCommandOf(words);
  if (name === 'deno' && args.some(({ value }) => /^(?:npm|jsr|https?):/.test(value)))
    return 'it runs code from elsewhere';
  if (writesWhatInputNames(git ? `git ${git.subcommand}` : name, git?.args ?? args.map(({ value }) => value)))
    return 'its input decides which files it writes';
  const settings = gitCommandOf(step.words) ?? git;
  if (settings && !gitOptionValues(settings, '-c').every((each) => ROUTINE_SETTING.test(each)))
    return 'it changes how git works';
  if (git?.isUnsure) return 'its subcommand is unclear';
  if (git && git.subcommand !== 'commit' && git.args.some((arg) => ADDRESS.test(arg)))
    return 'it names a host of its own';
  const steering = [step, ...wrappedCommands(step)].map((each) => steeringOf(each) ?? aliasDoubt(each, explorer.facts));
  // A script that the rule itself names may lie anywhere, as in `source ~/.nvm/nvm.sh`.
  const isScript = (word: Word): boolean =>
    word === args[0] && (isInterpreter(name) || /^(?:source|\.)$/.test(name)) && rule.text.includes(` ${word.value} `);
  const named = [...step.words.filter((word) => !isScript(word) || isCredential(word.value)), ...variables];
  return (
    steering.find((why) => why !== undefined) ??
    fileRefusal({ ...step, words: named }, areas, explorer) ??
    scriptRefusal(step, words, areas, explorer)
  );
}

/** A computed word may turn out to be any option, task or path, unless it is a message. So may a bare `*`. */
function isKnownEnough(word: Word, previous: Word | undefined): boolean {
  if (word.glob !== undefined)
    return (/[./]/.test(word.value) || previous?.value === 'add') && !word.value.startsWith('-');
  return word.unknown === undefined || (word.unknown === 'output' && TAKES_TEXT.test(previous?.value ?? ''));
}

/** An assignment without its quotes, if nothing in it is computed but the current folder. */
function unquoted(word: Word): Word {
  if (isLiteral(word)) return word;
  const text = word.source.replace(/\$PWD\b|\$\{PWD\}|\$\(pwd\)/g, '.').replace(/["']/g, '');
  return /[$`\\~]/.test(text) ? word : literal(text);
}

function isPlainVariable(word: Word): boolean {
  const [, name = '', value = ''] = /^(\w+)=(.*)$/s.exec(word.value) ?? [];
  if (!isLiteral(word) || name === '') return false;
  return PLAIN_FLAGS.test(word.value) || (!STEERS_TOOLS.test(name) && /^[\w .,:/@+=*?-]*$/.test(value));
}

/** A patch or an archive can overwrite uncommitted work, and make protected files. */
function writesWhatInputNames(command: string, args: readonly string[]): boolean {
  if (/^(?:g|bsd)?tar$/.test(command))
    return /^[a-z]*x/i.test(args[0] ?? '') || new GivenOptions(args, 'tar').has('-x --extract --get');
  if (command.startsWith('7z')) return /^[xe]$/.test(args[0] ?? '');
  if (command === 'unzip') return args[0] !== '-l';
  return /^(?:patch|git apply|git am|cpio|pax|unrar)$/.test(command);
}

/** As `npm install -g`, `pip config set` and `go env -w` do. */
function changesUserSetup(name: string, args: readonly string[]): boolean {
  if (name === 'go') return args[0] === 'env' && args.some((arg) => /^--?[wu]\b/.test(arg));
  if (!/^(?:npm|pnpm|yarn|bun|pip3?|uv|poetry|mise)$/.test(name)) return false;
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const setsOption = args[0] === 'set' || (args[0] === 'config' && !/^(?:list|ls|get)$/.test(args[1] ?? ''));
  return setsOption || own.some((arg) => /^(?:-g|global|--(?:global|user|system|location=global))$/.test(arg));
}

/** Any path that a command names may be written, so it has to lie in the session's folders or where edits are allowed. */
function fileRefusal(step: CommandStep, areas: Areas, explorer: Explorer): string | undefined {
  const { facts } = explorer;
  const isOwn = (place: Place): boolean =>
    place.targets.every((target) => areas.rootOf(target) !== undefined) || areas.ruleFor('edit', place) !== undefined;
  for (const folder of step.folders) {
    const real = folder && facts.realPath(folder);
    if (!real || areas.rootOf(real) === undefined) return "it runs outside the session's folders";
  }
  for (const found of namedFiles(step, explorer)) {
    if (!('place' in found)) return found.why;
    const { place } = found;
    const exists = facts.kindOf(place.real) !== 'missing';
    if (exists && spellings(place).some(isCredential)) return 'it names a credential';
    if (place.real === '/dev/null' || isOwn(place)) continue;
    if (exists || isPath(place, explorer)) return "it names a path outside the session's folders";
  }
  for (const found of unnamedFiles(step, explorer)) {
    if (!('place' in found)) return found.why;
    if (isCredential(found.place.real)) return 'it copies a credential';
  }
  return undefined;
}

/** `/repos/a/b` is an address and `/Slow` a filter of tests, but a path whose first folder exists could be made. */
function isPath({ real }: Place, { facts }: Explorer): boolean {
  return posix.dirname(real) !== '/' && facts.kindOf(`/${real.split('/')[1]}`) !== 'missing';
}

/** A script that was just written to a temporary folder is inline code in all but name. */
function scriptRefusal(
  step: CommandStep,
  words: readonly Word[],
  areas: Areas,
  explorer: Explorer,
): string | undefined {
  const [program = '', ...args] = words.map(({ value }) => value);
  const name = baseName(words[0]!);
  const runsFile = isInterpreter(name) || /^(?:source|\.)$/.test(name);
  const script = runsFile ? scriptIndex(args) : -1;
  const scripts = args.filter(
    (arg, index) => index === script || name === 'make' || (name !== 'git' && CODE_FILE.test(arg)),
  );
  const programs = [program, step.words[0]!.value].filter((path) => path.includes('/'));
  const isTemporary = (path: string): boolean =>
    step.folders.some((folder) => {
      const found = useOf('name', path, folder, explorer);
      return (
        !('place' in found) ||
        (areas.rootOf(found.place.real) === undefined && areas.ruleFor('edit', found.place) !== undefined)
      );
    });
  return [...scripts, ...programs].some(isTemporary) ? 'it runs code from a temporary file' : undefined;
}

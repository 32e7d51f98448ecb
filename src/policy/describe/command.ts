// Puts each question to a command's program, and gathers the answers in one value.
import {
  type Access,
  type CommandPart,
  type Effects,
  fileEffects,
  type FileUse,
  type Risk,
  type UnknownFiles,
} from '../effects.js';
import { expand, type Explorer } from '../files/explorer.js';
import { resolve, TOO_MANY } from '../files/uses.js';
import { LIMITS } from '../limits.js';
import { variableRisks } from '../programs/environment.js';
import { isKnown, programOf } from '../programs/index.js';
import { scriptIndex } from '../programs/interpreters.js';
import { type Command, named, pathsIn, takes } from '../programs/program.js';
import type { Situation } from '../scope.js';
import { baseName, type CommandStep, isLiteral, type Word } from '../shell/step.js';
import { guessedRisks } from './guesses.js';
import { prove } from './proof.js';
import { knownCommandsIn, phrasesOf } from './spelled.js';
import { commandOf, findTool } from './tool.js';

type Files = Pick<Effects, 'files' | 'incomplete'>;

const CODE_FILE = /\.(?:py|[cm]?[jt]sx?|go|rs|rb|php|sh)$/;
const MAX_PATHS_IN_CODE = 256;

/** With `isSpelled`, the command is only spelled by another's arguments, and is not searched for further ones. */
export function describeCommand(
  step: CommandStep,
  situation: Situation,
  explorer: Explorer,
  isSpelled = false,
): CommandPart {
  const typed = commandOf(step.words, step, situation, explorer);
  const { tool, command } = findTool(typed);
  const part = {
    kind: 'command',
    text: step.text,
    step,
    tool,
    program: isKnown(typed.program) ? typed.name : undefined,
  } as const;
  if (step.isWrapper || step.setsKnownVariable) return { ...part, effects: fileEffects([]) };

  const phrases = isSpelled ? [] : phrasesOf(typed, command);
  const spelled = knownCommandsIn(typed, phrases);
  const mayRun = spelled.slice(0, LIMITS.steps).map((inner) => describeCommand(inner, situation, explorer, true));
  const risks = [
    // What a launcher starts is a part of its own, with risks of its own.
    ...risksOf(step.isLauncher ? typed : command),
    ...(isSpelled ? [] : risksOfForm(command)),
    // Only the command itself can be taken outside a sandbox, not one that it may start.
    ...mayRun.flatMap(({ effects }) => effects.risks).filter((risk) => risk !== 'outside'),
  ];
  // Finding the files may take a query to git, and for a spelled command most decisions never ask.
  let found: Files | undefined;
  const filesOf = (): Files => {
    const proven = prove(typed);
    return typeof proven === 'string'
      ? { files: possibleFiles(typed, command), incomplete: proven }
      : { files: proven, incomplete: undefined };
  };
  const effects: Effects = {
    risks: [...new Set(risks.filter((risk) => typeof risk === 'string'))],
    phrases,
    mayRun,
    get files(): Files['files'] {
      return (found ??= filesOf()).files;
    },
    get incomplete(): Files['incomplete'] {
      return spelled.length > LIMITS.steps ? 'too-many-spelled' : (found ??= filesOf()).incomplete;
    },
  };
  return { ...part, effects };
}

function risksOf(command: Command): (Risk | false)[] {
  const { args, program, step } = command;
  const ofVariables = variableRisks(step.assignments, step.words.length === 0);
  if (args.length === 1 && /^--(?:version|help)$/.test(args[0]!)) return ofVariables;
  return [...(program.risks?.(command) ?? []), ...(step.isLauncher ? [] : guessedRisks(command)), ...ofVariables];
}

/** What makes a command more than routine, whatever its program does. */
function risksOfForm(command: Command): (Risk | false)[] {
  const { program, words, step } = command;
  if (program.takes === 'files' || program.takes === 'text') return ['plain-file-program'];
  return [
    words.length === 0 && 'sets-tool-variable',
    program.starts?.(words, []) !== undefined && 'starts-command',
    step.words.some((word, index) => mayBeAnything(word, step.words[index - 1]?.value)) && 'computed-word',
  ];
}

/** A computed word may turn out to be any option, task or path, unless it is a message. So may a bare `*`. */
function mayBeAnything({ value, glob, unknown }: Word, previous = ''): boolean {
  if (glob !== undefined) return value.startsWith('-') || (!/[./]/.test(value) && previous !== 'add');
  return unknown !== undefined && !(unknown === 'output' && /^(?:-[a-z]*m|--message)$/.test(previous));
}

/** The files that a command which is not proven may touch, in each folder that it may run in. */
function possibleFiles(typed: Command, tool: Command): FileUse[] {
  const { program, step, explorer } = typed;
  const words = step.words.slice(1).filter(({ unknown }) => unknown === undefined);
  const others = [...unnamedFiles(typed), ...codeFiles(tool)];
  return step.folders.flatMap((folder) => {
    const expanded = expand(words, folder ?? '/', explorer)?.args;
    const isComputed = expanded === undefined || words.length < step.words.length - 1;
    const call = { ...typed, args: expanded ?? words.map(({ value }) => value), folder, isComputed };
    const possible = [...(expanded ? [] : [TOO_MANY]), ...(program.touches?.(call) ?? named('any', call)), ...others];
    const files = possible.filter((access) => !('path' in access) || access.path !== '/dev/null');
    const inCode = resolve(pathsInCode(step, explorer.facts.home), folder, explorer);
    return [
      ...resolve(files, folder, explorer),
      ...inCode.filter(({ place }) => explorer.facts.kindOf(place!.real) !== 'missing'),
    ];
  });
}

/** The files that variables name, and those in a list that any program may be given. */
function unnamedFiles({ step, args }: Command): (Access | UnknownFiles)[] {
  const values = step.assignments.map(({ value }) => value.replace(/["']/g, '')).filter((value) => !/[$`]/.test(value));
  const takesList = args.some((arg) => /^--files0?-from/.test(arg));
  return [
    ...values.flatMap((value) => pathsIn(value).slice(1)).map((path) => ({ use: 'any', path }) as const),
    ...(takesList ? [{ use: 'read', why: 'reads-unnamed' } as const] : []),
  ];
}

/** The files whose code a command runs: its program, its script, and any source file that it is given. */
function codeFiles(command: Command): Access[] {
  const { args, words, step } = command;
  const script = takes(command) === 'script' ? scriptIndex(args) : -1;
  const scripts = args.filter((arg, index) => index === script || (takes(command) !== 'names' && CODE_FILE.test(arg)));
  const programs = [words[0], step.words[0]].flatMap((word) => (word?.value.includes('/') ? word.value : []));
  return [...scripts, ...programs].map((path) => ({ use: 'run', path }));
}

/** The paths that inline code holds, as in `python -c 'open(".env")'`. */
function pathsInCode({ words, input }: CommandStep, home: string): Access[] {
  const code = [...words, ...(input ? [input] : [])].filter(({ value }) => /[\s(]/.test(value));
  if (code.length === 0 || !words.some((word) => isLiteral(word) && programOf(baseName(word)).takes === 'script'))
    return [];
  const paths = new Set(code.flatMap(({ value }) => value.match(/(?<=["'`])[\w./~@+-]+(?=["'`])/g) ?? []));
  return [...paths].slice(0, MAX_PATHS_IN_CODE).map((path) => ({ use: 'any', path: path.replace(/^~(?=\/)/, home) }));
}

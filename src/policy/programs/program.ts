// What the broker knows of a program. It only describes: no file here gives a verdict.
import type { Access, Risk, UnknownFiles, Use } from '../effects.js';
import type { Explorer } from '../files/explorer.js';
import type { Situation } from '../scope.js';
import type { Launcher } from '../shell/context.js';
import type { CommandStep, Word } from '../shell/step.js';
import type { GivenOptions, Syntax } from './given-options.js';
import type { Proof } from './proof.js';

/** Each member may be left out. The answer is then the cautious one that holds for a program which is not known. */
export interface Program extends Launcher {
  /** Separated by spaces. */
  readonly names: string;
  /** The names of look-alikes, such as `gsed`. All holds for them but the proof. */
  readonly variants?: RegExp;
  /** What its arguments are. `names` are those of its own things, such as branches. The first three run nothing. */
  readonly takes?: 'files' | 'text' | 'names' | 'tests' | 'tasks' | 'script';
  /** Set if its first argument says what it does. It matches the first two where the second does so too. */
  readonly subcommands?: RegExp;
  /** The subcommands whose arguments are tests or the files to check. */
  readonly checks?: RegExp;
  /** The subcommands that run a tool somewhere else, as `docker exec` does. A rule has to name that tool. */
  readonly runsInside?: RegExp;
  /** Its arguments are assignments, as those of `export` are. */
  readonly declares?: boolean;
  /** It fetches the addresses that it is given, so a rule for it names their host. */
  readonly downloads?: boolean;
  readonly syntax?: Syntax;
  /** The uses of it in which all that it does is known. */
  readonly proof?: Proof;
  /** The files that any other use may touch. By default, each argument may be one. */
  readonly touches?: (call: Call) => (Access | UnknownFiles)[];
  readonly risks?: (command: Command) => (Risk | false)[];
  /** The place of the first of its words that it may run as a command, or `Infinity`. */
  readonly mayRunFrom?: (command: Command) => number;
  /** If it runs a tool of the project, as `uv run` does: how many arguments come before that tool. */
  readonly runnerLength?: (args: readonly string[]) => number | undefined;
  /** The arguments for each task, if it runs several. */
  readonly tasks?: (args: readonly Word[]) => (readonly Word[])[];
  /** Commands, each with its risks and files, and a `?` if it is not proven. A table test runs them. */
  readonly examples?: Readonly<Record<string, string>>;
}

export interface Command {
  /** Without its folder, and in lower case. */
  readonly name: string;
  readonly program: Program;
  readonly words: readonly Word[];
  /** The words after the name, less the leading options that only pick a folder or make the output shorter. */
  readonly rest: readonly Word[];
  /** The same as text. */
  readonly args: readonly string[];
  readonly given: GivenOptions;
  readonly step: CommandStep;
  readonly situation: Situation;
  readonly explorer: Explorer;
}

/** A command in one folder. Its `args` are all that are known, with each glob replaced by its matches. */
export interface Call extends Omit<Command, 'given' | 'rest'> {
  readonly folder: string | undefined;
  /** It has further arguments, which are only known when it runs. */
  readonly isComputed: boolean;
}

/** For `subcommands`: the next word is the name of a script or a task. */
export const RUNS_TASK = /^(?:run|run-script|task|exec|dlx|x) /;

export function takes({ program, args }: Pick<Command, 'program' | 'args'>): Program['takes'] {
  return program.checks?.test(args[0] ?? '') ? 'tests' : program.takes;
}

export function accesses(use: Use, paths: readonly string[], more?: Partial<Access>): Access[] {
  return paths.map((path) => ({ use, path, ...more }));
}

/** Each argument as a file. With a use other than `any`, a computed argument is a file that cannot be told. */
export function named(use: 'any' | 'read' | 'run', { args, isComputed }: Call): (Access | UnknownFiles)[] {
  return [...unknown(use === 'read' && isComputed, 'read', 'computed-file'), ...accesses(use, args.flatMap(pathsIn))];
}

export function unknown(applies: boolean, use: UnknownFiles['use'], why?: UnknownFiles['why']): UnknownFiles[] {
  return applies ? [{ use, why: why ?? (use === 'read' ? 'reads-unnamed' : 'writes-unnamed') }] : [];
}

/** For a program that changes these files, and may do anything with its other arguments. */
export function changing(changed: readonly Access[], call: Call): (Access | UnknownFiles)[] {
  return [...unknown(call.isComputed, 'write', 'computed-file'), ...changed, ...named('any', call)];
}

/** An argument itself, and what follows the `=` of `--file=x`, the `@` of `@x`, the `:` of `HEAD:x` or the `-o` of `-ox/y`. */
export function pathsIn(arg: string): string[] {
  // The value may be `name=@file` in turn, as for `curl --form`.
  const tails = [/[=@:](.+)/, /=[@<]([^;]+)/].flatMap((pattern) => pattern.exec(arg)?.[1] ?? []);
  const attached = /^-[A-Za-z]\w*[./]/.test(arg) ? [2, 3, 4].map((start) => arg.slice(start)) : [];
  return [...attached, ...(arg.startsWith('-') ? [] : [arg]), ...tails].filter((path) => /^[^\n]+$/.test(path));
}

export function operandsOf(args: readonly string[]): string[] {
  return args.filter((arg) => !arg.startsWith('-'));
}

export function beforeDashes(args: readonly string[]): readonly string[] {
  return args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
}

export function anyArg({ args }: Pick<Command, 'args'>, pattern: RegExp): boolean {
  return args.some((arg) => pattern.test(arg));
}

/** For `mayRunFrom`: its arguments are names, as in `brew install curl`, until a word such as `exec` comes. */
export function afterRunWord({ words }: Command): number {
  const startsCommand =
    /^(?:exec|run|x|dlx|sh|shell|ssh|watch|debug|explore|alias|-c|--|-exec|--eval.*|[^=\s]*=\S*\s.*)$/s;
  const index = words.findIndex(({ value }, place) => place > 0 && startsCommand.test(value));
  return index === -1 ? Infinity : index;
}

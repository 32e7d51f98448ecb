// What the broker knows of a program. It only describes: no file here gives a verdict.
import type { Access, Act, Risk, UnknownFiles, Use } from '../effects.js';
import type { Code } from '../reasons.js';
import type { Situation } from '../scope.js';
import type { Launcher } from '../shell/context.js';
import type { Arguments, OptionTable, SafeOptions } from '../shell/options.js';
import type { CommandStep, Word } from '../shell/step.js';
import type { GivenOptions, Syntax } from './given-options.js';

/** Each member may be left out. The answer is then the cautious one that holds for a program which is not known. */
export interface Program extends Launcher, Syntax {
  /** Separated by spaces. */
  readonly names: string;
  /** The names of look-alikes, such as `gsed`. All holds for them but the proof and the version. */
  readonly variants?: RegExp;
  /** Commands, each with its risks and files, and a `?` if it is not proven. A table test runs them. */
  readonly examples?: Readonly<Record<string, string>>;

  /** What its arguments are. `names` are those of its own things, such as branches. The first three run nothing. */
  readonly takes?: 'files' | 'text' | 'names' | 'tests' | 'tasks' | 'script' | 'addresses' | 'variables';
  /** Its first argument says what it does, and after `run` the second too. A pattern says after which others. */
  readonly subcommands?: true | RegExp;
  /** The subcommands that take tests. */
  readonly checks?: RegExp;
  /** The options before a subcommand that only pick a folder or a package, or make the output shorter. */
  readonly plainOptions?: OptionTable | ((args: readonly Word[]) => readonly Word[]);
  /** The words after which it runs a tool of the project, each with its plain options; or how many come first. */
  readonly runner?: Readonly<Record<string, OptionTable>> | ((args: readonly string[]) => number | undefined);
  /** When it runs a tool somewhere else, as `docker exec` does. A rule has to name that tool. */
  readonly runsInside?: RegExp;
  /** The arguments for each task, if it runs several. */
  readonly tasks?: (args: readonly Word[]) => (readonly Word[])[];

  readonly risks?: Readonly<Partial<Record<Risk, Test>>>;
  /** What it does, where that can be said better than by its risks. */
  readonly act?: (command: Command) => Act | undefined;
  /** When its arguments may be a command that it runs. */
  readonly mayRun?: Test;
  /** The uses of it in which all that it does is known. */
  readonly proof?: Proof;
  /** The words that only make it print its version, and the text in a project's files that makes it run another. */
  readonly version?: string;
  readonly versionFiles?: Readonly<Record<string, RegExp>>;

  /** Where no proof holds, each argument may be a file. These say when it reads, writes or deletes those. */
  readonly reads?: Test;
  readonly writes?: Test;
  readonly deletes?: Test;
  /** When it reads or writes files that it does not name. */
  readonly readsUnnamed?: Test;
  readonly writesUnnamed?: Test;
  /** Any further files. */
  readonly touches?: (call: Call) => (Access | UnknownFiles)[];
}

/** Holds always, or for one of these options, or for an argument that matches, or if any in a list does. */
export type Test<Of = Command> = boolean | string | RegExp | ((command: Of) => boolean) | readonly Test<Of>[];

export interface Command extends Situation {
  /** Without its folder, and in lower case. */
  readonly name: string;
  readonly program: Program;
  readonly takes: Program['takes'];
  readonly words: readonly Word[];
  /** The words after the name and the plain options, and the same as text. */
  readonly rest: readonly Word[];
  readonly args: readonly string[];
  readonly given: GivenOptions;
  /** Some of them are only known when it runs. */
  readonly isComputed: boolean;
  readonly step: CommandStep;
}

/** A command in one folder. Its `args` are all that are known, with each glob replaced by its matches. */
export type Call = Command & { readonly folder: string | undefined; readonly risks: readonly Risk[] };

/** The same for a proof. With `approximate`, some stand for a set that may be smaller: `?.txt` is judged as `*.txt`. */
export type Invocation = Situation & Pick<Command, 'args' | 'step'> & { folder: string; approximate: boolean };

export interface Proof<Of = Invocation> {
  /** The tests generate commands from this table and run them. */
  readonly options: SafeOptions;
  /** All that it touches; or why it may do more; or `undefined` for unknown arguments. */
  files(call: Of): readonly Access[] | Code | undefined;
  /** False for a use that is plainly not of this kind, such as `git push`. No reason is then given. */
  applies?(words: readonly Word[]): boolean;
  /** Whether the words that are not literal can only be text to it, whatever they turn out to be. */
  takesText?(words: readonly Word[]): boolean;
  /** Of a file that it is given, it shows only the name and the size. */
  readonly onlyLists?: boolean;
  prints?(call: Printing): Output | undefined;
}

export type Proven = ReturnType<Proof['files']>;

/** A proven command, with its options, what it touches, and what comes down its pipe. */
export type Printing = Invocation & { parsed: Arguments; found: readonly Access[]; input: Output | undefined };

/** What a command prints, where that is a list of names. */
export interface Output {
  readonly lines: readonly string[];
  /** If not, any of the lines may be missing, and their order is open. */
  readonly exact: boolean;
  readonly separator: '\n' | '\0';
  /** At most one of the lines is printed. */
  readonly single?: boolean;
}

export function holds<Of extends Pick<Command, 'args' | 'given'>>(test: Test<Of> | undefined, command: Of): boolean {
  if (typeof test === 'string') return command.given.has(test);
  if (test instanceof RegExp) return command.args.some((arg) => test.test(arg));
  if (typeof test === 'object') return test.some((each) => holds(each, command));
  return typeof test === 'function' ? test(command) : test === true;
}

/** A test of the first operand. */
export function verb(pattern: RegExp): (command: Pick<Command, 'given'>) => boolean {
  return ({ given }) => pattern.test(given.operands[0] ?? '');
}

export function accesses(use: Use, paths: readonly string[], more?: Partial<Access>): Access[] {
  return paths.map((path) => ({ use, path, ...more }));
}

/** Each argument, and what follows the `=` of `--file=x`, the `@` of `@x`, the `:` of `HEAD:x` or the `-o` of `-ox/y`. */
export function pathsIn(args: readonly string[]): string[] {
  return args.flatMap((arg) => {
    // The value may be `name=@file` in turn, as for `curl --form`.
    const tails = [/[=@:](.+)/, /=[@<]([^;]+)/].flatMap((pattern) => pattern.exec(arg)?.[1] ?? []);
    // Any letter of a cluster may be the option that takes the rest.
    const letters = /^-([A-Za-z]\w{0,15})\w*[./]/.exec(arg)?.[1] ?? '';
    const attached = Array.from(letters, (_, index) => arg.slice(index + 2));
    return [...attached, ...(arg.startsWith('-') ? [] : [arg]), ...tails].filter((path) => /^[^\n]+$/.test(path));
  });
}

import type { Command, SyntaxNode } from 'unbash';
import type { Facts } from '../facts.js';
import type { Code } from '../reasons.js';
import type { Outcome } from './folders.js';
import type { Recorder } from './recorder.js';
import type { Alias, CommandStep, Folders, Word } from './step.js';
import type { Variables } from './variables.js';

/** What a command such as `sudo`, `sh -c` or `find -exec` goes on to run. */
export interface Launch {
  /** Each with the number of the launcher's own words before it. */
  readonly commands?: readonly { readonly words: readonly Word[]; readonly offset: number }[];
  readonly script?: string;
  /** The script is whatever comes on standard input. */
  readonly readsScript?: boolean;
  /** The script is for a shell that may not be Bash. */
  readonly posix?: boolean;
  /** It adds nothing that needs an approval of its own. */
  readonly harmless?: boolean;
  /** A `cd` in what it runs moves this shell. */
  readonly sameShell?: boolean;
  /** What it runs may start in another folder. */
  readonly moves?: boolean;
  /** It starts in these instead. */
  readonly folders?: Folders;
  readonly alias?: Alias;
  /** It takes words with a `=` before the program for variables. */
  readonly assigns?: boolean;
  /** What it runs may outlast the request. */
  readonly detaches?: boolean;
  /** It reads its own standard input. */
  readonly readsInput?: boolean;
  /** What it runs cannot be told for sure. */
  readonly unclear?: boolean;
}

/** What the shell has to be told of a program, since it knows none. */
export interface Launcher {
  /** The commands that it starts. `feed` is the pipeline that comes before it. */
  readonly starts?: (words: readonly Word[], feed: readonly CommandStep[]) => Launch | undefined;
  /** What an alias in its own settings stands for. */
  readonly expands?: (words: readonly Word[], folders: Folders, facts: Facts) => Launch | undefined;
  /** Why it may run commands that cannot be seen. */
  readonly hides?: (args: readonly string[]) => Code | undefined;
  /** What it is sure to print. */
  readonly constant?: (args: readonly string[], folder: string, facts: Facts, step: CommandStep) => string | undefined;
}

export interface Knowledge {
  readonly facts: Facts;
  readonly programOf: (name: string) => Launcher;
  /** The files that a loop's glob stands for, if they can be known. */
  readonly matches: (word: Word, folders: Folders) => readonly string[] | undefined;
}

/** What holds for the commands in one stretch of a script. */
export interface Context
  extends Knowledge, Pick<CommandStep, 'launcher' | 'aliases' | 'unbounded' | 'sharesLoopInput' | 'succeeded'> {
  readonly recorder: Recorder;
  /** The shell may not be Bash. */
  readonly posix: boolean;
  readonly variables: Variables;
  /** The words of each command so far. */
  readonly earlier: (readonly Word[])[];
  /** It is in a loop that is not written out, so a later command also runs before it. */
  readonly repeats?: boolean;
  /** The step that each command became when it was last walked. */
  readonly stepOf: Map<Command, CommandStep>;
  readonly walk: (node: SyntaxNode, folders: Folders, context: Context) => Outcome;
  readonly walkScript: (source: string, folders: Folders, context: Context) => Outcome;
}

/** Walks a node that may not run, or may run in a subshell. */
export function walkBranch(node: SyntaxNode, folders: Folders, context: Context): Outcome {
  return context.variables.branch((variables) => context.walk(node, folders, { ...context, variables }));
}

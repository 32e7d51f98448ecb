import type { Command, SyntaxNode } from 'unbash';
import type { Facts } from '../facts.js';
import type { Outcome } from './folders.js';
import type { Recorder } from './recorder.js';
import type { CommandStep, Folders, Word } from './step.js';
import type { Variables } from './variables.js';

/** What holds for the commands in one stretch of a script. */
export interface Setting extends Pick<CommandStep, 'launcher' | 'unbounded' | 'sharesLoopInput'> {
  readonly recorder: Recorder;
  readonly facts: Facts;
  /** The shell may not be Bash. */
  readonly posix: boolean;
  readonly variables: Variables;
  /** The words of each git command so far. */
  readonly gitCommands: (readonly Word[])[];
  /** It is in a loop that is not written out, so a later command also runs before it. */
  readonly repeats?: boolean;
  /** The step that each command became when it was last walked. */
  readonly stepOf: Map<Command, CommandStep>;
  /** The files that a loop's glob stands for, if they can be known. */
  readonly matches: (word: Word, folders: Folders) => readonly string[] | undefined;
  readonly walk: (node: SyntaxNode, folders: Folders, setting: Setting) => Outcome;
  readonly walkScript: (source: string, folders: Folders, setting: Setting) => Outcome;
}

/** Walks a node that may not run, or may run in a subshell. */
export function walkBranch(node: SyntaxNode, folders: Folders, setting: Setting): Outcome {
  return setting.variables.branch((variables) => setting.walk(node, folders, { ...setting, variables }));
}

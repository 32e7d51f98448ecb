import type { Code } from '../reasons.js';

/** A shell word, as far as it can be known before the command runs. */
export interface Word {
  /** As typed. */
  readonly source: string;
  /** Without its quotes. An expansion whose result is unknown stands as typed. */
  readonly value: string;
  /** The value with each wildcard replaced by its mark, if it has any. */
  readonly glob?: string;
  /** `output` is one word made of what other steps print. `anything` may also be several words, or a variable. */
  readonly unknown?: 'output' | 'anything';
  /** What an unknown word is made of. Only the proof of reads works it out from this: to rules it stays unknown. */
  readonly computed?: Computed | undefined;
}

export interface Computed {
  readonly fragments: readonly (string | Source)[];
  /** `split` is a `$(…)` without quotes. `unsure` is anything else without them, which only some shells split. */
  readonly splitting: 'none' | 'split' | 'unsure';
}

/** Where the text of a word comes from. An empty pipeline is one whose output cannot be told. */
export type Source =
  /** All that a pipeline prints. */
  | { readonly kind: 'output'; readonly pipeline: readonly CommandStep[] }
  /** One of the items that it prints, as `read` gives it; or `several`, as `xargs` appends them. */
  | {
      readonly kind: 'line';
      readonly pipeline: readonly CommandStep[];
      readonly separator: '\n' | '\0' | 'blank';
      readonly several: boolean;
    }
  /** One of the words that a `for` loop goes over. */
  | { readonly kind: 'item'; readonly words: readonly Word[]; readonly folders: Folders }
  /** The paths that `find` with these arguments puts in for `{}`. */
  | { readonly kind: 'found'; readonly words: readonly Word[] };

/** The marks in `Word.glob`. A command that holds these characters is not analysed. */
export const STAR = '\u0001';
export const ONE_CHARACTER = '\u0002';

/** Where the shell may be. `undefined` is a folder that cannot be known. */
export type Folders = readonly (string | undefined)[];

/** The arguments `typed` stand for other `args`, or for a `script`. */
export interface Alias {
  readonly typed: readonly string[];
  readonly args?: readonly string[];
  readonly script?: string;
}

export interface CommandStep {
  readonly kind: 'command';
  readonly text: string;
  /** The leading `NAME=value` words. */
  readonly assignments: readonly Word[];
  readonly words: readonly Word[];
  readonly folders: Folders;
  /** It starts other commands, which are the steps after it. */
  readonly isLauncher: boolean;
  /** It does nothing but start them, or hand them a text. */
  readonly isWrapper: boolean;
  /** The command that starts this one, and how many of its words a rule must spell out to speak for both. */
  readonly launcher?: { readonly step: CommandStep; readonly words: number } | undefined;
  /** The aliases of git that lead to it, the typed one first. */
  readonly aliases?: readonly Alias[] | undefined;
  /** It may outlast the request: in the background, under `nohup`, or in a loop without an end. */
  readonly unbounded: boolean;
  /** The text of a here-document or a here-string on its standard input. */
  readonly input?: Word | undefined;
  /** Its standard input is known to be a pipe. */
  readonly piped: boolean;
  /** What `echo` or a here-document puts into that pipe. */
  readonly pipedText?: Word | undefined;
  /** Its standard input is what a `while read` around it reads. */
  readonly sharesLoopInput?: boolean | undefined;
  /** The words of the commands that may run before it in the same script. */
  readonly earlier: readonly (readonly Word[])[];
  /** Those of them that have succeeded if it runs at all, as `a` has in `a && b`. */
  readonly succeeded?: readonly CommandStep[] | undefined;
  /** It is only `name=value`, with a name that no program heeds and a value that holds no variable from outside. */
  readonly setsKnownVariable?: boolean | undefined;
}

export interface RedirectStep {
  readonly kind: 'read' | 'edit';
  readonly text: string;
  readonly target: Word;
  readonly folders: Folders;
}

/** Something that may run a command which cannot be seen. */
interface OpaqueStep {
  readonly kind: 'opaque';
  readonly text: string;
  readonly why: Code;
  /** The program that `why` is about. */
  readonly program?: string | undefined;
}

export type Step = CommandStep | RedirectStep | OpaqueStep;

export function isLiteral(word: Word): boolean {
  return word.unknown === undefined && word.glob === undefined;
}

/** Whether a word is sure to reach the program as the policy read it. */
export function isKnownWord(word: Word): boolean {
  return isLiteral(word) && !/^~|^\w+=~/.test(word.source);
}

export function textsOf(words: readonly Word[]): string[] {
  return words.map(({ value }) => value);
}

export function literal(value: string): Word {
  return { source: value, value };
}

const SYSTEM_FOLDER = /^\/(?:usr\/|usr\/local\/|opt\/homebrew\/)?bin\//;

/** The name of a program that the shell finds by itself or in a system folder; any other path stays as it is. */
export function systemName(word: Word): string {
  return word.value.replace(SYSTEM_FOLDER, '');
}

/** The name that a program may go by, wherever it lies and whatever the disk makes of letter case. */
export function baseName(word: Word): string {
  return word.value.slice(word.value.lastIndexOf('/') + 1).toLowerCase();
}

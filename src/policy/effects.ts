// What a part of an action does. Rules, the proof of reads, offers and confinement know nothing else about it.
import type { WalkFilter } from './files/explorer.js';
import type { Place } from './paths.js';
import type { Code, RiskCode } from './reasons.js';
import type { CommandStep, Word } from './shell/step.js';

/** A piece of an action that is judged by itself. */
export type Part = { readonly text: string; readonly effects: Effects; readonly program?: string | undefined } & (
  | { readonly kind: 'command'; readonly step: CommandStep; readonly tool: Tool }
  /** A redirect, or one file of a file tool. */
  | { readonly kind: 'read' | 'edit' }
  /** Syntax that may run a command which cannot be seen. */
  | { readonly kind: 'opaque' }
  /** An action that is judged by its name or its address alone. */
  | { readonly kind: 'whole' }
);

export type CommandPart = Extract<Part, { kind: 'command' }>;

/** The tool that a command is about: `pytest` in `uv run pytest -x`. One rule serves it under any runner. */
export interface Tool {
  /** With the subcommand if that is a common word, so that it may be logged: `git push`. */
  readonly label: string | undefined;
  readonly runner: readonly Word[];
  /** Its words. There are several lists if it runs several tasks: `make lint test` is `make lint` and `make test`. */
  readonly tasks: readonly (readonly Word[])[];
}

export interface Effects {
  readonly files: readonly FileUse[];
  /** Why it may do more than `files` says. Without this, the description is a proof. */
  readonly incomplete: Code | undefined;
  readonly risks: readonly Risk[];
  /** Text in its arguments or input that it may run, cut into words. */
  readonly phrases: readonly (readonly Word[])[];
  /** The commands of known programs in those phrases: `git push` in `prlimit git push`. */
  readonly mayRun: readonly CommandPart[];
  readonly act?: Act | undefined;
}

/** What a command does, as a person would decide on it. Its functions may ask a remote, so they are called on demand. */
export interface Act {
  /** "pushes 3 commits to origin/fix-login". */
  readonly says: string;
  /** The rules that approve it, such as `Push(github.com/acme/web)`. The first is the one to offer. */
  readonly rules?: () => readonly string[];
  /** Its words alone say what it does, so nothing that runs beside it can change that. */
  readonly isFixed?: boolean;
  /** The files whose content it sends. */
  readonly sends?: readonly string[];
  /** The absolute paths that a remote's commits would change, unless they cannot be told. */
  readonly incoming?: () => readonly string[] | undefined;
}

/** `list` looks at a name or a folder's listing, and `walk` at all names below. With `any`, a command only names the file. */
export type Use = 'list' | 'walk' | 'read' | 'write' | 'delete' | 'run' | 'any';

/** What a program does with one path, which is relative to the folder that it runs in. */
export interface Access {
  readonly use: Use;
  readonly path: string;
  /** If the path is a folder, the same is done to each file below it that the filter does not skip. */
  readonly filter?: WalkFilter | undefined;
  /** It is done to these files below the path instead, and no link at the end of one is followed. */
  readonly files?: readonly string[];
  /** If the path is a link, the program reads the link and not what it leads to. */
  readonly unfollowed?: boolean;
  /** If the path is a folder, what it holds may be changed along with it. */
  readonly recursive?: boolean;
  /** It is the program or its script, and not just a file among the arguments that may be run. */
  readonly isScript?: boolean;
  /** The files are packed or copied, and an option may leave some out. */
  readonly copied?: boolean;
  /** The content comes from version control, where a sandbox cannot hide it. */
  readonly fromHistory?: boolean;
}

/** Files that are read or written, and cannot be told. */
export interface UnknownFiles {
  readonly use: 'read' | 'write';
  readonly why: Code;
  readonly place?: undefined;
  readonly fromHistory?: boolean | undefined;
  /** All the paths that they may have. Finding those takes time, so it is done on demand. */
  readonly among?: () => readonly string[] | undefined;
}

export type FileUse = (Access & { readonly place: Place }) | UnknownFiles;

/** The risks that a decision lists for each part, the gravest first. `reasons.ts` says what each means. */
export const CLASSES = ['privileged', 'publishes', 'discards', 'rewrites', 'inline-code', 'outside'] as const;
export type CommandClass = (typeof CLASSES)[number];

/** With one of these, a command may run something that its words do not show. */
export const HIDES_COMMANDS = ['program-in-variable', 'program-in-setting', 'program-in-option', 'alias'] as const;

/** What a command does beyond ordinary work in the workspace. No preset or remembered rule covers any but `outside`. */
export type Risk = RiskCode;

/** The risks that are marked true. */
export function risksIn(marks: Partial<Record<Risk, boolean>>): Risk[] {
  return (Object.keys(marks) as Risk[]).filter((risk) => marks[risk]);
}

export function fileEffects(files: readonly FileUse[], incomplete?: Code): Effects {
  return { files, incomplete, risks: [], phrases: [], mayRun: [] };
}

export function isChange({ use }: { readonly use: Use }): boolean {
  return use === 'write' || use === 'delete';
}

/** Whether all that it does is known, and is reading. What it reads may still be a credential. */
export function onlyReads({ files, incomplete }: Effects): boolean {
  return incomplete === undefined && !files.some(isChange);
}

import type { JsonObject } from '../common/json.js';

/** A tool call in a transcript, under the name and with the input that Claude Code would give it. */
export interface RecordedCall {
  /** The same in every copy of a session. */
  readonly id: string | undefined;
  readonly agent: 'claude' | 'codex';
  readonly session: string | undefined;
  /** The folder that the agent was in. */
  readonly cwd: string | undefined;
  /** The branch that the folder was on, as far as the transcript says. */
  readonly branch?: string | undefined;
  readonly name: string;
  readonly input: unknown;
  /** The files of a patch, which has several. */
  readonly paths?: readonly string[];
}

/** Gives the calls in one line of a transcript, or `undefined` if the line is not one that it can read. */
export type LineReader = (entry: JsonObject) => RecordedCall[] | undefined;

import type * as z from 'zod';

/** The kinds of value that keys share. They depend on the file that is being read. */
export interface ValueTypes {
  /** A path, made absolute: `~/` is the home, and a relative path starts at the config file's folder. */
  readonly path: z.ZodType<string, string>;
  /** Like `path`, for a file that the broker relies on. No rule approves an edit of it. */
  readonly ownFile: z.ZodType<string, string>;
  /** Such as `30s`, read as milliseconds. */
  readonly duration: z.ZodType<number, string>;
}

/** What a group of keys holds once it is read. Every key may be left out. */
export type OptionsOf<Keys extends (types: ValueTypes) => z.ZodRawShape> = {
  readonly [Key in keyof ReturnType<Keys>]?: z.output<ReturnType<Keys>[Key]>;
};

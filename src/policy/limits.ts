/** Bounds on the work that one request can cause. Past any of them the request is pending. */
export const LIMITS = {
  /** Milliseconds for a whole decision. */
  decisionMs: 5000,
  /** Characters in a command, without the text of its here-documents. */
  commandLength: 32_768,
  /** The same with that text. */
  scriptLength: 1_048_576,
  /** Levels of substitutions, groups, wrappers and `sh -c`. */
  depth: 16,
  /** Commands and redirects in a command, with loops written out. */
  steps: 512,
  /** Characters in all words, with braces, loops and wrappers written out. */
  expandedLength: 262_144,
  /** Words that the braces in one word stand for. */
  braceWords: 64,
  /** Directory entries that the globs and searches of one request may visit. */
  entries: 250_000,
  /** Files of one request times the path rules that they are matched against. */
  pathMatches: 2_000_000,
  /** Characters in a path, and in a rule. */
  pathLength: 4096,
  /** Characters in the path of a folder that `cd` leads to. */
  folderLength: 1024,
  /** Folders that a shell may be in. */
  folders: 32,
} as const;

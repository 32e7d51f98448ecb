import { messageOf } from '../common/errors.js';
import type { Log } from '../common/log.js';
import type { WrittenRule } from '../policy/policy.js';
import type { readRepositoryFile } from './repository-file.js';
import { REPOSITORY_FILE } from '../policy/repository-file.js';
import { Stamps } from './stamps.js';

const NONE: readonly WrittenRule[] = [];
let readFile: typeof readRepositoryFile | undefined;

/** The reader needs the parsers, which the plain relay does without. Gives nothing to wait for once it is loaded. */
export function loadReader(): Promise<void> | undefined {
  if (readFile !== undefined) return undefined;
  return import('./repository-file.js').then((module) => void (readFile = module.readRepositoryFile));
}

/** Follows one `.acp-broker.yaml`, which need not exist, for the sessions in one folder. */
export class RepositoryRules {
  /** For the person in the session, while the file is broken. */
  notice: string | undefined;
  readonly #file: string;
  readonly #cwd: string;
  readonly #log: Log;
  #stamps: Stamps | undefined;
  #rules: readonly WrittenRule[] = NONE;
  #lastGood: readonly WrittenRule[] | undefined;

  constructor(file: string, cwd: string, log: Log) {
    this.#file = file;
    this.#cwd = cwd;
    this.#log = log;
  }

  get exists(): boolean {
    return new Stamps().note(this.#file);
  }

  /** The same list until the file changes. */
  current(): readonly WrittenRule[] {
    if (this.#stamps?.haveChanged === false) return this.#rules;
    const stamps = new Stamps();
    const exists = stamps.note(this.#file);
    if (exists && readFile === undefined) {
      void loadReader();
      return this.#askAboutAll('has not been read yet');
    }
    this.#stamps = stamps;
    this.notice = undefined;
    if (!exists) this.#lastGood = undefined;
    return (this.#rules = exists ? this.#read(readFile!) : NONE);
  }

  /** Whether `current` gave the file's own rules, and not a stand-in for them. */
  get isKnown(): boolean {
    return this.#lastGood !== undefined;
  }

  #read(read: typeof readRepositoryFile): readonly WrittenRule[] {
    const file = this.#file;
    try {
      const { rules, ignored } = read(file, this.#cwd);
      if (ignored.length > 0)
        this.#log.warn({ file, ignored: ignored.join(', ') }, "only deny and ask rules count in a repository's file");
      return (this.#lastGood = rules);
    } catch (error) {
      const outcome = this.#lastGood ? 'its last good rules stay in force' : 'every call asks until it is mended';
      this.#log.warn({ file, cause: messageOf(error) }, `the repository's file is broken: ${outcome}`);
      this.notice = `the repository's file is broken, so ${outcome}. ${messageOf(error)}`;
      return this.#lastGood ?? this.#askAboutAll('is broken');
    }
  }

  /** What the file forbids is not known, so nothing may be approved. */
  #askAboutAll(why: string): readonly WrittenRule[] {
    return [{ text: '*', verdict: 'ask', file: this.#file, line: 1, reason: `${REPOSITORY_FILE} ${why}` }];
  }
}

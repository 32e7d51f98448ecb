import type { Answer, Ruling } from './request.js';

/**
 * Proof that a call may run, once, and that this is on record. Its private field keeps any other object from passing
 * for one, and the linter lets no folder but this one import the class.
 */
export class Approval {
  readonly verdict = 'allow' as const;
  readonly #optionId: string | undefined;

  constructor(
    readonly ruling: Ruling,
    optionId: string | undefined,
    /** The person's answer, if one was asked. */
    readonly answer?: Answer,
    /** The host's own response crosses to the agent, which needs no other. */
    readonly isRelayed: boolean = false,
    /** What no checkpoint keeps, and the sandbox must therefore not let the call change. */
    readonly readOnly: readonly string[] = [],
  ) {
    this.#optionId = optionId;
  }

  withReadOnly(paths: readonly string[] | undefined): Approval {
    return paths?.length ? new Approval(this.ruling, this.#optionId, this.answer, this.isRelayed, paths) : this;
  }

  /** The option to give an agent that asked for permission. */
  get optionId(): string | undefined {
    return this.#optionId;
  }
}

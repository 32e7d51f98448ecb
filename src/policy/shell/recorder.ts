import { LIMITS } from '../limits.js';
import type { Code } from '../reasons.js';
import type { Step, Word } from './step.js';

/** Ends the analysis of a command that is past a limit. */
export class TooLarge extends Error {
  constructor(readonly code: Code) {
    super(code);
  }
}

/** Collects the steps of one command, within the limits. */
export class Recorder {
  readonly steps: Step[] = [];
  private depth = 0;
  private length = 0;

  add(step: Step): void {
    if (this.steps.length === LIMITS.steps) throw new TooLarge('too-many-parts');
    this.steps.push(step);
  }

  opaque(text: string, why: Code, program?: string): void {
    this.add({ kind: 'opaque', text, why, program });
  }

  count<Words extends readonly Word[]>(words: Words): Words {
    for (const { value } of words) this.length += value.length + 1;
    if (this.length > LIMITS.expandedLength) throw new TooLarge('too-large');
    return words;
  }

  nested<T>(walk: () => T): T {
    if (this.depth === LIMITS.depth) throw new TooLarge('too-deep');
    this.depth++;
    const result = walk();
    this.depth--;
    return result;
  }
}

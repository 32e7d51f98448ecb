import type { Ruling } from '../authorize/request.js';
import type { Action } from '../policy/action.js';

export interface Counts {
  calls: number;
  approved: number;
  denied: number;
  prompts: number;
}

export interface Cause {
  /** The start of the command that asks, such as `git push`, or the kind of call. */
  readonly what: string;
  readonly reason: string;
  readonly example: string;
  prompts: number;
}

export interface Suggestion {
  readonly rule: string;
  /** How many prompts it saves, given the suggestions before it. */
  readonly saves: number;
}

const OUTCOMES = { allow: 'approved', deny: 'denied', ask: 'prompts' } as const;
const EXAMPLE_LENGTH = 200;

export function noCounts(): Counts {
  return { calls: 0, approved: 0, denied: 0, prompts: 0 };
}

export function count(counts: Counts, verdict: Ruling['verdict']): void {
  counts.calls++;
  counts[OUTCOMES[verdict]]++;
}

/** Groups prompts by the first part of each call that needs the answer. */
export class Causes {
  readonly #causes: Map<string, Cause> = new Map();

  /** `reason` is made of codes alone, so alike prompts have the same. */
  add(action: Action, { text, reason }: { readonly text?: string; readonly reason: string }): void {
    text ??= action.kind === 'shell' ? action.command : (action.name ?? action.kind);
    const what = action.kind === 'shell' ? leadingWords(text) : action.kind;
    const key = `${what}\n${reason}`;
    const cause = this.#causes.get(key) ?? { what, reason, example: text.slice(0, EXAMPLE_LENGTH), prompts: 0 };
    cause.prompts++;
    this.#causes.set(key, cause);
  }

  /** The commonest first. */
  list(): Cause[] {
    return [...this.#causes.values()].sort((a, b) => b.prompts - a.prompts);
  }
}

/** The program, and its subcommand if the next word looks like one. */
function leadingWords(command: string): string {
  return /^\S{0,40}(?: [a-z][a-z-]{0,20}(?= |$))?/.exec(command.trim())![0];
}

/** Finds the rules that would save most prompts. A call such as `make && make test` may need several at once. */
export class Suggestions {
  readonly #needs: Map<string, { readonly rules: readonly string[]; calls: number }> = new Map();

  /** One call that these rules together would approve. */
  add(rules: readonly string[]): void {
    if (rules.length === 0) return;
    const key = rules.toSorted().join('\n');
    const need = this.#needs.get(key) ?? { rules, calls: 0 };
    need.calls++;
    this.#needs.set(key, need);
  }

  best(most: number): Suggestion[] {
    const chosen: Suggestion[] = [];
    let open = [...this.#needs.values()];
    while (open.length > 0 && chosen.length < most) {
      // Each rule that a call still needs gets an equal share of it.
      const shares = new Map<string, number>();
      for (const { rules, calls } of open) {
        for (const rule of rules) shares.set(rule, (shares.get(rule) ?? 0) + calls / rules.length);
      }
      const [rule] = [...shares].reduce((best, each) => (each[1] > best[1] ? each : best));
      const left = open.map(({ rules, calls }) => ({ rules: rules.filter((other) => other !== rule), calls }));
      const saves = left.reduce((sum, { rules, calls }) => sum + (rules.length === 0 ? calls : 0), 0);
      chosen.push({ rule, saves });
      open = left.filter(({ rules }) => rules.length > 0);
    }
    return chosen;
  }
}

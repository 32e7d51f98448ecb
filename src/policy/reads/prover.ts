import type { Part } from '../parts.js';
import type { Situation } from '../situation.js';
import { commandReads } from './command-reads.js';
import { Explorer } from './explorer.js';
import { mayHoldLogin } from './git/settings.js';
import type { Roots } from './roots.js';

/** Shows that the parts of one action only read, and only what the session may. */
export class Prover {
  private readonly explorer: Explorer;

  constructor(
    private readonly roots: Roots,
    private readonly situation: Situation,
  ) {
    this.explorer = new Explorer(situation.facts, (folder) => {
      const isReadable = roots.readableIn(folder);
      return /\/\.git(?:\/|$)/i.test(folder.real) ? () => false : isReadable;
    });
  }

  /** Why a part is not proven, or `undefined` if it is. */
  refusal(part: Exclude<Part, { kind: 'opaque' | 'whole' }>): string | undefined {
    if (part.kind === 'command' && part.step.unbounded) return 'it runs in the background or in an open-ended loop';
    const uses =
      part.kind === 'command'
        ? commandReads(part.step, this.situation.workspace, this.explorer)
        : part.uses(this.explorer);
    for (const found of uses) {
      if (!('place' in found)) return found.why;
      if (found.use === 'edit' || found.use === 'mention') return 'it writes a file';
      const refusal = this.roots.refusal(found.place, found.use);
      if (refusal !== undefined) return refusal;
      if (found.use === 'content' && this.holdsLogin(found.place.real))
        return "it reads git's config, which holds a login";
    }
    return undefined;
  }

  private holdsLogin(path: string): boolean {
    if (!/\/\.git\/(?:.*\/)?config(?:\.worktree)?$/i.test(path)) return false;
    const text = this.situation.facts.readText(path);
    return text === undefined || mayHoldLogin(text);
  }
}

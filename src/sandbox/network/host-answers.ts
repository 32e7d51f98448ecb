import type { Session } from '../../acp/session.js';
import type { FeatureContext } from '../../feature.js';
import type { Action } from '../../policy/action.js';

/** A command that tries more hosts than this in one turn is refused the rest, so that it cannot flood the person. */
const MAX_HOSTS_PER_TURN = 64;

/** Has each host that a session's commands connect to authorized like a fetch, and asks about none twice. */
export class HostAnswers {
  /** What a person has allowed. It holds for the session. */
  readonly #allowed: Set<string> = new Set();
  /** All else holds for the turn, since the rules or the person's mind may change. */
  readonly #ofTurn: Map<string, Promise<boolean>> = new Map();

  constructor(
    private readonly authorizer: FeatureContext['authorizer'],
    private readonly session: Session,
  ) {}

  judge(url: string, isListed: boolean): Promise<boolean> {
    const known = this.#ofTurn.get(url);
    if (known !== undefined) return known;
    if (this.#ofTurn.size >= MAX_HOSTS_PER_TURN && !isListed) return Promise.resolve(false);
    const answer = this.#authorize(url, isListed);
    this.#ofTurn.set(url, answer);
    return answer;
  }

  turnEnded(): void {
    this.#ofTurn.clear();
  }

  async #authorize(url: string, isListed: boolean): Promise<boolean> {
    const action: Action = { kind: 'fetch', url, nameSource: 'gate', origin: { kind: 'unknown' } };
    const [cause, reason] = ['confined', 'sandbox.hosts names the host'] as const;
    const outcome = await this.authorizer.authorize(action, this.session, {
      entry: 'gate',
      details: { title: `Let commands in the sandbox connect to ${new URL(url).host}`, rawInput: { url } },
      review: () => {
        if (!this.#allowed.has(url)) return isListed ? { effect: 'vouch', grounds: { cause, reason } } : undefined;
        return { effect: 'answered-elsewhere', grounds: { cause: 'kept', reason: 'a person has allowed the host' } };
      },
    });
    if (outcome.verdict === 'allow' && outcome.answer) this.#allowed.add(url);
    return outcome.verdict === 'allow';
  }
}

import type { Session } from '../../acp/session.js';
import type { Request, Review } from '../../authorize/call.js';
import { portOf } from '../../common/port-of.js';
import { shellQuote } from '../../common/shell-quote.js';
import type { FeatureContext } from '../../feature.js';
import type { Action, Effect } from '../../policy/action.js';
import { mustAsk } from '../must-ask.js';
import { isListed } from './hosts.js';

/** A command that tries more places than this in one turn is refused the rest, so that it cannot flood the person. */
const MAX_QUESTIONS_PER_TURN = 64;

/** Decides where a session's commands may connect. A listed place needs no approval, but a rule can deny it. */
export interface NetworkJudge {
  allowsHost(url: string, isListed: boolean): Promise<boolean>;
  /** A port of this machine's loopback. */
  allowsPort(port: number, isListed: boolean): Promise<boolean>;
  /** A private repository, with the user's login. */
  allowsFetch(repository: string, host: string): Promise<boolean>;
  /** Whether the broker relies on the server at that port, as on the host's MCP server. */
  isReserved(port: number): boolean;
}

function actionOf(effect: Effect): Action {
  return { ...effect, nameSource: 'gate', origin: { kind: 'unknown' } };
}

/** Has each place that a session's commands connect to authorized like a fetch, and asks about none twice. */
export class HostAnswers implements NetworkJudge {
  /** What a person has allowed. It holds for the session. */
  readonly #allowed: Set<string> = new Set();
  /** All else holds for the turn, since the rules or the person's mind may change. */
  readonly #ofTurn: Map<string, Promise<boolean>> = new Map();

  constructor(
    private readonly authorizer: FeatureContext['authorizer'],
    private readonly session: Session,
    readonly isReserved: (port: number) => boolean,
  ) {}

  allowsHost(url: string, isInConfig: boolean): Promise<boolean> {
    const address = new URL(url);
    const { registries = [] } = this.authorizer.policyFor(this.session);
    const isKnown = isInConfig || isListed(registries, address.hostname, portOf(address));
    return this.#decide(url, { kind: 'fetch', url }, `connect to ${address.host}`, isKnown);
  }

  allowsPort(port: number, isInConfig: boolean): Promise<boolean> {
    const [url, rule] = [`http://localhost:${port}/`, `WebFetch(domain:localhost:${port})`];
    // A wider approval is meant for web pages, and this port may be Docker's.
    const review: Review = ({ ruling }) =>
      ruling.verdict === 'allow' && !ruling.rule?.text.endsWith(`:${port})`)
        ? mustAsk(ruling, 'only a rule that names the port opens it', [rule])
        : undefined;
    return this.#decide(url, { kind: 'fetch', url }, `connect to localhost:${port} on this machine`, isInConfig, {
      review,
    });
  }

  /** It is what `git fetch` would do outside, and is decided as that. */
  allowsFetch(repository: string, host: string): Promise<boolean> {
    const effect: Effect = { kind: 'shell', command: `git fetch ${shellQuote(repository)}` };
    const aliases = [actionOf({ kind: 'fetch', url: `https://${host}/` })];
    return this.#decide(repository, effect, `fetch ${repository} with your login`, false, { aliases });
  }

  turnEnded(): void {
    this.#ofTurn.clear();
  }

  #decide(url: string, effect: Effect, what: string, isKnown: boolean, more: Partial<Request> = {}): Promise<boolean> {
    const earlier = this.#ofTurn.get(what);
    if (earlier !== undefined) return earlier;
    if (this.#ofTurn.size >= MAX_QUESTIONS_PER_TURN && !isKnown && !this.#allowed.has(what))
      return Promise.resolve(false);
    const answer = this.authorizer
      .authorize(actionOf(effect), this.session, {
        ...more,
        entry: 'gate',
        details: { title: `Let commands in the sandbox ${what}`, rawInput: { url } },
        review: (call) => {
          if (this.#allowed.has(what))
            return { effect: 'answered-elsewhere', grounds: { cause: 'kept', reason: 'a person has allowed it' } };
          if (!isKnown) return more.review?.(call);
          return { effect: 'vouch', grounds: { cause: 'confined', reason: "it is one of the sandbox's hosts" } };
        },
      })
      .then((outcome) => {
        if (outcome.verdict === 'allow' && outcome.answer) this.#allowed.add(what);
        return outcome.verdict === 'allow';
      });
    this.#ofTurn.set(what, answer);
    return answer;
  }
}

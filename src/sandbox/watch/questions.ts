import { relative } from 'node:path';
import type { Session } from '../../acp/session.js';
import type { Opinion, Request } from '../../authorize/call.js';
import type { Outcome } from '../../authorize/outcome.js';
import type { FeatureContext } from '../../feature.js';
import type { Action } from '../../policy/action.js';
import { isInside } from '../../policy/paths.js';

type Verdict = Outcome['verdict'];

/** What the sandbox needs of the session's person. */
export interface Person {
  /** Whether these protected files may change. A deny rule answers for them. `offer` are rules that would let them. */
  allows(title: string, paths: readonly string[], signal?: AbortSignal, offer?: readonly string[]): Promise<boolean>;
  /** The same for a change that is known to be harmless. Only a deny or ask rule stands in its way. */
  allowsByDefault(what: string, path: string): Promise<boolean>;
  /** Whether commands may read these hidden files. `offer` are the rules that would keep a yes. */
  opens(title: string, paths: readonly string[], offer: readonly string[], signal: AbortSignal): Promise<Verdict>;
  /** Whether a command may send something out. `reason` is logged, and `title` is not. */
  sends(title: string, reason: string, signal: AbortSignal): Promise<Verdict>;
  tell(text: string): void;
}

const HARMLESS: Opinion = {
  effect: 'answered-elsewhere',
  grounds: { cause: 'confined', reason: 'it is a plain setting, made by a command that was approved' },
};

export function personOf({ authorizer, notices }: FeatureContext, session: Session): Person {
  async function verdictOn(
    kind: 'read' | 'edit',
    title: string,
    paths: readonly string[],
    more: Partial<Request>,
  ): Promise<Verdict> {
    const action: Action = { kind, paths, nameSource: 'gate', origin: { kind: 'unknown' } };
    const details = { title, rawInput: { paths }, locations: paths.map((path) => ({ path })) };
    return (await authorizer.authorize(action, session, { entry: 'gate', details, ...more })).verdict;
  }
  const decide = async (title: string, paths: readonly string[], more: Partial<Request>): Promise<boolean> =>
    (await verdictOn('edit', title, paths, more)) === 'allow';
  return {
    // The policy does not know all that the sandbox guards, such as the folder that git takes hooks from.
    allows: (title, paths, signal, offer) =>
      decide(title, paths, { signal, review: () => ({ effect: 'ask', ...(offer && { offer }) }) }),
    allowsByDefault: (what, path) =>
      decide(`Let git change ${what}`, [path], {
        review: ({ ruling }) => (ruling.verdict === 'ask' && ruling.cause === 'rule' ? undefined : HARMLESS),
      }),
    opens: (title, paths, offer, signal) =>
      verdictOn('read', title, paths, { signal, review: () => ({ effect: 'ask', offer }) }),
    async sends(title, reason, signal): Promise<Verdict> {
      const action: Action = { kind: 'other', name: 'Send', nameSource: 'gate', origin: { kind: 'unknown' } };
      const review = (): Opinion => ({ effect: 'ask', grounds: { cause: 'confined', reason } });
      return (await authorizer.authorize(action, session, { entry: 'gate', signal, details: { title }, review }))
        .verdict;
    },
    tell: (text) => notices.tell(session, text),
  };
}

export function listed(paths: readonly string[], workspace: string): string {
  return paths
    .map((path) => (isInside(path, workspace) ? relative(workspace, path) : path))
    .sort()
    .join(', ');
}

import { relative } from 'node:path';
import type { Session } from '../../acp/session.js';
import type { Opinion, Request } from '../../authorize/call.js';
import type { FeatureContext } from '../../feature.js';
import type { Action } from '../../policy/action.js';
import { isInside } from '../../policy/paths.js';

/** What the sandbox needs of the session's person. */
export interface Person {
  /** Whether these protected files may change. A deny rule answers for them. */
  allows(title: string, paths: readonly string[], signal?: AbortSignal): Promise<boolean>;
  /** The same for a change that is known to be harmless. Only a deny or ask rule stands in its way. */
  allowsByDefault(what: string, path: string): Promise<boolean>;
  tell(text: string): void;
}

const HARMLESS: Opinion = {
  effect: 'answered-elsewhere',
  grounds: { cause: 'confined', reason: 'it is a plain setting, made by a command that was approved' },
};

export function personOf({ authorizer, notices }: FeatureContext, session: Session): Person {
  async function decide(title: string, paths: readonly string[], more: Partial<Request>): Promise<boolean> {
    const action: Action = { kind: 'edit', paths, nameSource: 'gate', origin: { kind: 'unknown' } };
    const details = { title, rawInput: { paths }, locations: paths.map((path) => ({ path })) };
    return (await authorizer.authorize(action, session, { entry: 'gate', details, ...more })).verdict === 'allow';
  }
  return {
    // The policy does not know all that the sandbox guards, such as the folder that git takes hooks from.
    allows: (title, paths, signal) => decide(title, paths, { signal, review: () => ({ effect: 'ask' }) }),
    allowsByDefault: (what, path) =>
      decide(`Let git change ${what}`, [path], {
        review: ({ ruling }) => (ruling.verdict === 'ask' && ruling.cause === 'rule' ? undefined : HARMLESS),
      }),
    tell: (text) => notices.tell(session, text),
  };
}

export function listed(paths: readonly string[], workspace: string): string {
  return paths
    .map((path) => (isInside(path, workspace) ? relative(workspace, path) : path))
    .sort()
    .join(', ');
}

import { relative } from 'node:path';
import type { Session } from '../../acp/session.js';
import type { FeatureContext } from '../../feature.js';
import type { Action } from '../../policy/action.js';
import { isInside } from '../../policy/paths.js';

/** What the sandbox needs of the session's person. */
export interface Person {
  /** Whether these protected files may change. A deny rule answers for them. */
  allows(title: string, paths: readonly string[], signal?: AbortSignal): Promise<boolean>;
  tell(text: string): void;
}

export function personOf({ authorizer, notices }: FeatureContext, session: Session): Person {
  return {
    async allows(title, paths, signal): Promise<boolean> {
      const action: Action = { kind: 'edit', paths, nameSource: 'gate', origin: { kind: 'unknown' } };
      const outcome = await authorizer.authorize(action, session, {
        entry: 'gate',
        signal,
        details: { title, rawInput: { paths }, locations: paths.map((path) => ({ path })) },
        // The policy does not know all that the sandbox guards, such as the folder that git takes hooks from.
        review: () => ({ effect: 'ask' }),
      });
      return outcome.verdict === 'allow';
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

import { PassThrough } from 'node:stream';
import { Session } from '../acp/session.js';
import type { Authorizer } from '../authorize/authorizer.js';
import type { PolicySource } from '../authorize/policy-source.js';
import type { Ruling } from '../authorize/request.js';
import { createLog } from '../common/log.js';
import type { Config } from '../config/config.js';
import { type Action, underConfinement } from '../policy/action.js';
import { withRemembered, writtenPolicy } from './prepare.js';
import { grantWorktree } from './session-setup.js';
import { createParts } from './wiring.js';

/** The broker's own way to a decision, with no host and no agent. It records nothing and asks nobody. */
export interface DryRun {
  readonly addReview: Authorizer['addReview'];
  readonly policyFor: Authorizer['policyFor'];
  /** A session in which the servers of `--trust` and `--inject` count as injected. */
  openSession(cwd: string): Promise<Session>;
  rule(action: Action, session: Session): Promise<Ruling>;
}

export async function createDryRun(config: Config, source?: PolicySource): Promise<DryRun> {
  const log = createLog(config.logLevel);
  const written = source ?? writtenPolicy(config, log);
  const policies = source ?? (await withRemembered(written, config, log)) ?? written;
  const outputs = { toHost: new PassThrough(), toAgent: new PassThrough(), agentEnv: {}, log };
  const { authorizer } = await createParts({ config, policies, audit: undefined }, { ...outputs, hasNoRelay: true });
  return {
    addReview: (review) => authorizer.addReview(review),
    policyFor: (session) => authorizer.policyFor(session),
    async openSession(cwd): Promise<Session> {
      const session = new Session('dry', { cwd });
      await policies.open?.(session);
      for (const name of [...config.trust, ...config.inject.map((server) => server.name)]) session.injected.add(name);
      await grantWorktree(session, config);
      return session;
    },
    async rule(action, session): Promise<Ruling> {
      // It supposes an agent and a machine on which confinement holds.
      const placed = config.confine && action.kind === 'shell' ? underConfinement(action) : action;
      return (await authorizer.authorize(placed, session, { entry: 'dry' })).ruling!;
    },
  };
}

import type { Feature, FeatureContext } from '../feature.js';
import { hasRestrictions } from '../policy/policy.js';
import { portIn } from './channel/port.js';
import { mayNeedHook } from './launch.js';

/**
 * Starts the hook feature when it is first needed. Where no option calls for it, a workspace's own restrictions still
 * can, and the plain relay should not have to load it on that chance.
 */
export async function startHooks(context: FeatureContext): Promise<Feature> {
  const { agent, authorizer, config } = context;
  const start = async (): Promise<Feature> => (await import('./feature.js')).start(context);
  if (mayNeedHook(config) || portIn(agent.env) !== undefined) return start();
  if (config.enforce === 'off') return {};

  let started: Feature | undefined;
  return {
    editSession(session, request) {
      if (started || !hasRestrictions(authorizer.policyFor(session))) return started?.editSession?.(session, request);
      return start().then((feature) => (started = feature).editSession?.(session, request));
    },
    sessionOpened: (session) => started?.sessionOpened?.(session),
    modeChanged: (session) => started?.modeChanged?.(session),
    sessionClosed: (session) => started?.sessionClosed?.(session),
    close: () => started?.close?.(),
  };
}

import type { Config } from '../config/config.js';
import type { Feature, FeatureContext } from '../feature.js';
import { startHooks } from '../hooks/deferred.js';
import type { RememberedRules } from '../remember/index.js';

/** Starts the features for one broker. Each goes to `add` as soon as it runs, so that a failed start can close it. */
export type StartFeatures = (context: FeatureContext, add: (feature: Feature) => void) => Promise<void>;

/** Loads the features that the options switch on. No agent runs yet, so one that cannot work throws a `UsageError`. */
export async function loadFeatures(config: Config, remembered?: RememberedRules): Promise<StartFeatures> {
  const load = async <T>(
    isOn: boolean,
    from: () => Promise<{ load(config: Config): T }>,
  ): Promise<Awaited<T> | undefined> => (isOn ? await (await from()).load(config) : undefined);
  const gates = config.gate.length > 0;
  const startGate = await load(gates || config.sandboxShell, () => import('../gate/feature.js'));
  const startSandbox = await load(
    config.sandboxShell || config.confine !== false,
    () => import('../sandbox/feature.js'),
  );
  const startSkills = await load(config.skills, () => import('../skills/feature.js'));
  const startServerSkills = await load(config.skills && gates, () => import('../skills/remote/feature.js'));
  const hasInbox = config.approvers.length > 0 || config.bus !== undefined || config.webhook !== undefined;
  const startInbox = await load(hasInbox, () => import('../inbox/feature.js'));
  // Each of these can come to approve a change, at once or through a rule that is added later.
  const mayApprove = config.approveAll || config.confine !== false || config.files !== undefined || config.remember;
  const startCheckpoints = await load(mayApprove, () => import('../checkpoints/feature.js'));
  const remember = remembered && (await import('../remember/index.js'));

  // Their methods and reviews run in this order.
  return async (context, add) => {
    add(await startHooks(context));
    if (remember) {
      context.authorizer.addOffers(remember.rememberOffers(remembered, context.log));
      add(new remember.KeepRules(context, remembered));
    }
    if (startCheckpoints) add(startCheckpoints(context));
    if (startSkills) add(startSkills(context));
    const gate = await startGate?.(context);
    if (gate) add(gate);
    if (startSandbox) add(await startSandbox(context, gate));
    if (startServerSkills) add(startServerSkills(context, gate!));
    if (startInbox) add(await startInbox(context));
  };
}

import type { Config } from '../../config/config.js';
import type { FeatureFactory } from '../../feature.js';

type Loader = () => Promise<{ load(config: Config): Promise<FeatureFactory> }>;

/** In the order in which their hooks run. */
const FEATURES: readonly (readonly [isOn: (config: Config) => boolean, Loader])[] = [
  [(config) => config.allowReads || config.sandboxShell, () => import('./worktree.js')],
  [(config) => config.skills, () => import('../../skills/feature.js')],
  [(config) => config.gate.length > 0 || config.sandboxShell, () => import('../../gate/feature.js')],
  [(config) => config.approver !== undefined, () => import('../../inbox/feature.js')],
];

/** Loads the features that the options switch on. No agent runs yet, so one that cannot work throws a `UsageError`. */
export async function loadFeatures(config: Config): Promise<FeatureFactory[]> {
  const factories: FeatureFactory[] = [];
  for (const [isOn, loader] of FEATURES) if (isOn(config)) factories.push(await (await loader()).load(config));
  return factories;
}

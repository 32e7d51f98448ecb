import type { PolicySource } from '../authorize/policy-source.js';
import type { Log } from '../common/log.js';
import type { Config } from '../config/config.js';

/** Fits the user's rules to each session: its project's presets, and its added folders. The plain relay has neither. */
export async function fittedToSessions(
  policies: PolicySource,
  config: Config,
  log: Log,
  isDry: boolean,
): Promise<PolicySource> {
  if (!config.files && !config.confine && !config.remember) return policies;
  const [{ AddedFolders }, { ProjectPresets }] = await Promise.all([
    import('./added-folders.js'),
    import('./project-presets.js'),
  ]);
  return new AddedFolders(new ProjectPresets(policies, isDry), log);
}

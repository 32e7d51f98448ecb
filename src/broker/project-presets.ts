import { isAbsolute } from 'node:path';
import type { Session } from '../acp/session.js';
import type { PolicySource } from '../authorize/policy-source.js';
import { holdsHome } from '../common/holds-home.js';
import { firstSeen } from '../config/presets/first-seen.js';
import { type Preset, presetRules } from '../config/presets/index.js';
import { presetsAt } from '../config/presets/markers.js';
import type { Policy } from '../policy/policy.js';
import { projectOf } from '../remember/index.js';
import { checkoutOf, realOrUndefined } from '../workspace/worktree-records.js';

interface Chosen {
  /** A folder is looked at once, as it becomes the session's, so no file that the agent writes there counts. */
  readonly byFolder: Map<string, readonly Preset[]>;
  last?: { readonly base: Policy; readonly added: readonly string[]; readonly policy: Policy };
}

/** Adds the presets that fit a session's folders, and their registries, where the config extends `auto`. */
export class ProjectPresets implements PolicySource {
  readonly #sessions: WeakMap<Session, Chosen> = new WeakMap();

  /** A dry run leaves no record of a project. */
  constructor(
    private readonly base: PolicySource,
    private readonly isDry: boolean,
  ) {}

  open(session: Session): Promise<void> | undefined {
    return this.base.open?.(session);
  }

  policyFor(session: Session | undefined): Policy {
    const base = this.base.policyFor(session);
    if (session === undefined || !base.settings.autoPresets) return base;
    const chosen: Chosen = this.#sessions.get(session) ?? { byFolder: new Map() };
    this.#sessions.set(session, chosen);
    const { cwd, additionalDirectories, addedFolders: added } = session;
    if (chosen.last?.base === base && chosen.last.added === added) return chosen.last.policy;

    const folders = [cwd, ...additionalDirectories, ...added].filter((folder) => isAbsolute(folder));
    for (const folder of folders) if (!chosen.byFolder.has(folder)) chosen.byFolder.set(folder, this.#choose(folder));
    const presets = [...new Set(folders.flatMap((folder) => chosen.byFolder.get(folder)!))];
    const rules = [...base.rules, ...presets.flatMap(presetRules)];
    const registries = presets.flatMap((preset) => preset.registries ?? []);
    chosen.last = { base, added, policy: { ...base, rules, registries } };
    return chosen.last.policy;
  }

  #choose(folder: string): Preset[] {
    const real = realOrUndefined(folder);
    // The home is no project, whatever lies in it.
    if (real === undefined || holdsHome(real)) return [];
    const checkout = checkoutOf(real);
    const present = presetsAt(real, checkout === undefined || holdsHome(checkout) ? real : checkout);
    const project = projectOf(real);
    const known = firstSeen(project, () => [...present, ...presetsAt(project, project)], this.isDry);
    return present.filter(({ name }) => known.includes(name));
  }
}

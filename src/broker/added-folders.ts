import { homedir } from 'node:os';
import type { Session } from '../acp/session.js';
import type { PolicySource } from '../authorize/policy-source.js';
import type { Log } from '../common/log.js';
import { mayBeAdded } from '../policy/folders/eligible.js';
import { folderIn } from '../policy/folders/folder-rule.js';
import { rulesInFolders } from '../policy/folders/rules-in-folders.js';
import type { Policy } from '../policy/policy.js';
import { readDisk } from '../workspace/disk.js';

interface SessionFolders {
  /** The worktrees that a person has let the agent make. */
  made: readonly string[];
  /** For each path that a rule has named, its real path, or `undefined` if it may not be added. */
  readonly checked: Map<string, string | undefined>;
  last?: { readonly base: Policy; readonly policy: Policy } | undefined;
}

/** Keeps a session's `addedFolders` in step with its `Folder` rules, and extends the workspace's rules to them. */
export class AddedFolders implements PolicySource {
  readonly #sessions: WeakMap<Session, SessionFolders> = new WeakMap();

  constructor(
    private readonly base: PolicySource,
    private readonly log: Log,
  ) {}

  open(session: Session): Promise<void> | undefined {
    return this.base.open?.(session);
  }

  policyFor(session: Session | undefined): Policy {
    const given = this.base.policyFor(session);
    if (session === undefined) return given;
    const state = this.#stateOf(session);
    if (state.last?.base === given) return state.last.policy;

    const folders = [...new Set([...this.#foldersIn(given, state), ...state.made])];
    if (folders.join('\0') !== session.addedFolders.join('\0')) session.addedFolders = folders;
    // A new folder brings its own `.acp-broker.yaml` and presets.
    const base = this.base.policyFor(session);
    // The same object means that nothing has changed, so a session with other folders needs another.
    const policy =
      folders.length === 0 ? base : { ...base, rules: [...base.rules, ...rulesInFolders(base.rules, folders)] };
    state.last = { base, policy };
    return policy;
  }

  addFolders(session: Session, folders: readonly string[]): void {
    const state = this.#stateOf(session);
    state.made = [...state.made, ...folders];
    state.last = undefined;
    this.policyFor(session);
  }

  #foldersIn({ rules, settings }: Policy, { checked }: SessionFolders): string[] {
    return rules.flatMap(({ text, routineOnly, file }) => {
      const path = folderIn(text, homedir());
      if (path === undefined) return [];
      if (!checked.has(path)) {
        const disk = readDisk();
        const real = disk.realPath(path);
        // What was remembered was a real path. A link in its place leads to a folder that nobody has agreed to.
        const isAdded = real && (real === path || !routineOnly) && mayBeAdded(real, settings.ownFiles, disk);
        checked.set(path, isAdded ? real : undefined);
        if (!isAdded)
          this.log.warn({ file }, 'a Folder rule is skipped: it leads to the home, to settings, or through a new link');
      }
      return checked.get(path) ?? [];
    });
  }

  #stateOf(session: Session): SessionFolders {
    if (!this.#sessions.has(session)) this.#sessions.set(session, { made: [], checked: new Map() });
    return this.#sessions.get(session)!;
  }
}

import { isAbsolute } from 'node:path';
import type { SubagentUpdate } from '@agentclientprotocol/sdk/unstable';
import { BoundedMap } from '../common/bounded-map.js';
import { stringAt, type Unchecked } from '../common/json.js';
import type { Action } from '../policy/action.js';
import { under } from '../policy/paths.js';
import type { Session } from './session.js';

interface Subagent {
  readonly root: Session;
  /** Absent for a child of the root. */
  readonly parent: Subagent | undefined;
  /** While this is unset, the subagent works where its parent does. */
  cwd: string | undefined;
  work: 'idle' | 'running' | 'cancelled';
}

const MAX_SUBAGENTS = 4096;

/** The sessions that an agent opens for its subagents. Each runs under the session of the host's that it grew from. */
export class Subagents {
  readonly #byId: Map<string, Subagent> = new BoundedMap(MAX_SUBAGENTS);

  /** Takes a `subagent_update` that was sent in the session `parentId`, which is `root` or one of its subagents'. */
  observe(root: Session, parentId: string, update: Unchecked<SubagentUpdate>): void {
    const id = stringAt(update.sessionId) ?? stringAt(update, 'subagentSessionId');
    if (id === undefined) return;
    const known = this.#byId.get(id);
    if (known && known.root !== root && !known.root.suspended) return;
    const parent = parentId === root.id ? undefined : this.#byId.get(parentId);
    const subagent: Subagent = known?.root === root ? known : { root, parent, cwd: known?.cwd, work: 'idle' };
    // An update that leaves `cwd` out keeps it, and `null` clears it.
    if (update.cwd !== undefined) subagent.cwd = update.cwd === null ? undefined : (stringAt(update.cwd) ?? '');
    this.#byId.set(id, subagent);
    this.stateChanged(id, stringAt(update.state, 'state'));
  }

  stateChanged(id: string, state: unknown): void {
    const subagent = this.#byId.get(id);
    if (subagent === undefined || state === undefined) return;
    if (state === 'idle') subagent.work = 'idle';
    else if (subagent.work === 'idle') subagent.work = 'running';
  }

  /** The host has cancelled a subagent's own session. */
  cancel(id: string): void {
    const subagent = this.#byId.get(id);
    if (subagent?.work === 'running') subagent.work = 'cancelled';
  }

  /** Whether the work of this subagent, or of one above it, was cancelled and has not ended yet. */
  isCancelled(id: string): boolean {
    return this.#lineage(id).some(({ work }) => work === 'cancelled');
  }

  rootOf(id: string): Session | undefined {
    return this.#byId.get(id)?.root;
  }

  /** The action as the subagent's, if the session is one's: its relative paths start in the subagent's own folder. */
  attribute(sessionId: string, action: Action): Action {
    const root = this.rootOf(sessionId);
    if (root === undefined) return action;
    const attributed: Action = { ...action, origin: { kind: 'subagent', id: sessionId } };
    const cwd = this.#lineage(sessionId).find((each) => each.cwd !== undefined)?.cwd ?? root.cwd;
    if (cwd === root.cwd) return attributed;
    if (!isAbsolute(cwd)) return { ...attributed, caveat: "its subagent's folder is not an absolute path" };
    if (attributed.kind === 'shell')
      return { ...attributed, cwd: attributed.cwd && attributed.cwd !== '.' ? under(cwd, attributed.cwd) : cwd };
    if (!('paths' in attributed) || attributed.paths.every(isAbsolute)) return attributed;
    // Agents differ on which folder such a path starts in, so restrictions are held against both.
    const paths = [...new Set(attributed.paths.flatMap((path) => [under(cwd, path), path]))];
    return { ...attributed, paths, caveat: "its path is relative to a subagent's own folder" };
  }

  /** The subagent, its parent, and so on. */
  #lineage(id: string): Subagent[] {
    const lineage: Subagent[] = [];
    for (let each = this.#byId.get(id); each !== undefined; each = each.parent) lineage.push(each);
    return lineage;
  }
}

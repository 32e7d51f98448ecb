import type { Session } from '../acp/session.js';
import { touchesDisk } from '../policy/policy.js';
import type { Approval } from './approval.js';
import type { Call, Opinion, Request, Reviewed } from './call.js';
import { Kept } from './kept.js';
import { isSameCall, pathsOf } from './same-call.js';

/** One call can come by several entries, in this order. An approval at one holds for the later ones. */
const STAGES = ['hook', 'permission', 'late hook', 'host or gate'] as const;
const LAST_STAGE = STAGES.length - 1;
const APPROVED: Opinion = {
  effect: 'answered-elsewhere',
  grounds: { cause: 'kept', reason: 'this call has just been approved' },
};

interface Approved extends Call {
  /** The latest stage at which this approval was given or used. */
  readonly stage: number;
  readonly isByPerson: boolean;
}

/** Keeps a person from being asked twice about one call: at the hook, say, and then in the agent's own request. */
export class EarlierApprovals {
  readonly #bySession: WeakMap<Session, Kept<Approved>> = new WeakMap();

  note(call: Call, { answer, ruling }: Approval): void {
    const { session, request, action } = call;
    const given = stageOf(request) ?? LAST_STAGE;
    if (session === undefined || request.flaw !== undefined || given === LAST_STAGE) return;
    // The policy's own approval matters only where the host is then asked to do the work, maybe in several steps.
    if (answer === undefined && (!touchesDisk(action) || ruling.cause === 'kept')) return;
    const stage = answer === undefined ? LAST_STAGE - 1 : given;
    if (!this.#bySession.has(session)) this.#bySession.set(session, new Kept());
    this.#bySession.get(session)!.keep('', { ...call, stage, isByPerson: answer !== undefined });
  }

  /** Uses up an approval of this very call. What is left of it still holds for the entries that come later. */
  review(call: Reviewed): Opinion | undefined {
    const [approvals, stage = 0] = [this.#bySession.get(call.session), stageOf(call.request)];
    // Only a person's answer stands against an ask rule: the policy's own approval saw another action, or older rules.
    const holds = (approved: Approved): boolean =>
      approved.stage < stage && (approved.isByPerson || !call.isRestricted);
    const earlier = approvals?.take('', (approved) => holds(approved) && isSameCall(approved, call));
    if (earlier === undefined) return undefined;
    const [used, rest] = split(earlier, call);
    if (stage < LAST_STAGE) approvals!.keep('', { ...used, stage });
    if (rest) approvals!.keep('', rest);
    return APPROVED;
  }

  forget(session: Session): void {
    this.#bySession.delete(session);
  }
}

function stageOf({ entry, afterPermission }: Request): number | undefined {
  if (entry === 'client' || entry === 'gate') return LAST_STAGE;
  if (entry === 'hook' || entry === 'permission') return STAGES.indexOf(afterPermission ? 'late hook' : entry);
  return undefined;
}

/** The part of an approval that a call uses up, and the rest. A patch may be asked about or written file by file. */
function split(approved: Approved, call: Call): [used: Approved, rest: Approved | undefined] {
  const { action } = approved;
  if (!('paths' in action) || !('paths' in call.action)) return [approved, undefined];
  // Reading a file in order to edit it uses up nothing.
  if (action.kind !== call.action.kind) return [approved, approved];
  const rest = pathsOf(approved).filter((path) => !pathsOf(call).includes(path));
  const limitedTo = (paths: string[]): Approved => ({ ...approved, action: { ...action, paths } });
  return [limitedTo(pathsOf(call)), rest.length > 0 ? limitedTo(rest) : undefined];
}

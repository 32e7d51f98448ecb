import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Session } from '../acp/session.js';
import { at, stringAt } from '../common/json.js';
import { touchesDisk } from '../policy/policy.js';
import type { Approval } from './approval.js';
import type { Call, Request } from './call.js';
import { Kept } from './kept.js';
import type { Opinion, Reviewed } from './review.js';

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
    this.#bySession.get(session)!.keep('', { ...call, stage });
  }

  /** Uses up an approval of this very call. What is left of it still holds for the entries that come later. */
  review(call: Reviewed): Opinion | undefined {
    const [approvals, stage = 0] = [this.#bySession.get(call.session), stageOf(call.request)];
    const earlier = approvals?.take('', (approved) => approved.stage < stage && isSameCall(approved, call));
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

function isSameCall(approved: Call, call: Call): boolean {
  const ids = [approved.request.toolCallId, call.request.toolCallId];
  if (!ids.includes(undefined) && ids[0] !== ids[1]) return false;
  const [before, now] = [approved.action, call.action];
  const hasSameInput = (): boolean => isDeepStrictEqual(inputOf(approved), inputOf(call));
  // A request that asks for more than the call, such as the network, is a new question.
  if (now.caveat !== undefined && now.caveat !== before.caveat && !hasSameInput()) return false;
  // A tool that one entry cannot identify is known by its id and its input.
  if (before.kind === 'unknown' || now.kind === 'unknown')
    return ids[0] !== undefined && ids[0] === ids[1] && hasSameInput();

  switch (now.kind) {
    case 'shell': {
      if (before.kind !== 'shell' || before.command !== now.command) return false;
      return !before.cwd || !now.cwd || resolve(call.session!.cwd, before.cwd) === resolve(call.session!.cwd, now.cwd);
    }
    case 'read':
    case 'edit': {
      // An agent reads a file in order to edit it.
      const isCovered = before.kind === now.kind || (before.kind === 'edit' && call.request.entry === 'client');
      return (
        isCovered &&
        pathsOf(call).every((path) => pathsOf(approved).includes(path)) &&
        writesWhatWasShown(approved, call)
      );
    }
    case 'fetch':
      return before.kind === 'fetch' && before.url === now.url;
    case 'mcp':
      // The gate matches its calls with the agent's requests itself, since it also knows the session's servers.
      if (call.request.entry === 'gate' && approved.request.entry === 'permission') return false;
      return before.kind === 'mcp' && plainName(before) === plainName(now) && hasSameInput();
    case 'other':
      return before.kind === 'other' && before.name === now.name && hasSameInput();
    default:
      return false;
  }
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

/** Codex's hook spells `list-tasks` as `list_tasks`. */
function plainName({ server, tool }: { server: string; tool: string }): string {
  return [server, tool].map((name) => name.replace(/\W/g, '_')).join(' ');
}

function pathsOf({ action, session }: Call): string[] {
  return 'paths' in action ? action.paths.map((path) => resolve(session!.cwd, path)) : [];
}

/** An agent that names the server and the tool in the call's input has the arguments beside them. */
function inputOf({ action, request: { details } }: Call): unknown {
  const input = action.nameSource === 'mcp_call' ? at(details?.rawInput, 'arguments') : details?.rawInput;
  return [input ?? {}, details?.rawInputText?.match(/[\d.]{16,}/g)?.sort()];
}

/** Where the person saw a diff, the text that is written must hold what that diff added. */
function writesWhatWasShown(approved: Call, call: Call): boolean {
  const written = stringAt(call.request.details?.rawInput, 'content');
  if (call.request.entry !== 'client' || written === undefined) return true;
  const [path] = pathsOf(call);
  const shown = (approved.request.details?.diffs ?? []).filter(
    (diff) => resolve(call.session!.cwd, stringAt(diff, 'path') ?? '') === path,
  );
  const plain = (text: string): string => text.replaceAll('\r\n', '\n').trim();
  return shown.every((diff) => plain(written).includes(plain(stringAt(diff, 'newText') ?? '')));
}

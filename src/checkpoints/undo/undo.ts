// Takes back what a session's calls did. It needs nothing but the store.
import { UsageError } from '../../common/errors.js';
import { isInside } from '../../policy/paths.js';
import { describeChanges, describeRefs } from '../changes/changes.js';
import { concluded, HEARTBEAT_MS } from '../changes/conclude.js';
import { checkpointsAt, checkpointWithId, Present } from '../find.js';
import type { Root } from '../snapshot/roots.js';
import {
  type ChangedPath,
  type Checkpoint,
  markSeen,
  newCheckpointId,
  readCheckpoints,
  saveCheckpoint,
} from '../store/checkpoint.js';
import { whileWriting } from '../store/locks.js';
import type { Store } from '../store/store.js';
import { applyPlan, type Failure } from './apply.js';
import { Draft } from './draft.js';
import { type Plan, planUndo } from './plan.js';
import { timelineOf } from './timeline.js';

export interface UndoRequest {
  /** A real path in the workspace. */
  readonly folder: string;
  /** The checkpoint to go back to. By default, the first of the last turn that changed anything. */
  readonly id?: string | undefined;
  /** With no `id`, only the turns of this session count. */
  readonly session?: string | undefined;
  /** Absolute paths to limit it to. */
  readonly paths: readonly string[];
  readonly isDryRun: boolean;
}

export interface Undone extends Pick<Plan, 'left' | 'unkept' | 'remoteRefs'> {
  readonly from: Checkpoint;
  /** What the undo did to each path, or would do. */
  readonly changed: readonly ChangedPath[];
  readonly failures: readonly Failure[];
  /** The checkpoint that the undo took, if it changed anything. */
  readonly id?: string;
}

/** An undo that is ready to be carried out. */
interface Prepared extends Undone {
  readonly calls: readonly Checkpoint[];
  readonly roots: readonly Root[];
  readonly tree: string;
  readonly plan: Plan;
}

/** Gives `undefined` if no turn has anything left to take back. */
export async function undo(store: Store, request: UndoRequest): Promise<Undone | undefined> {
  const stored = readCheckpoints(store);
  const chosen = request.id === undefined ? undefined : checkpointWithId(stored, request.id);
  const here = chosen ? stored.filter(({ cwd }) => cwd === chosen.cwd) : checkpointsAt(stored, request.folder);
  if (here.length === 0) return undefined;
  return whileWriting(store, async () => {
    const present = new Present(store, here);
    const all: Checkpoint[] = [];
    for (const each of stored)
      all.push(each.after === undefined && here.includes(each) ? await present.ended(each) : each);

    for (const start of chosen ? [chosen] : turnsOf(checkpointsAt(all, request.folder), request)) {
      const prepared = await prepare(store, present, all, start, request.paths);
      const isIdle = [prepared.changed, prepared.left, prepared.unkept, prepared.remoteRefs].flat().length === 0;
      if (isIdle && chosen === undefined) continue;
      // Even a turn of which all has to stay is marked as undone, so that the next undo goes further back.
      const changesNothing = prepared.changed.length === 0 && (chosen !== undefined || request.paths.length > 0);
      return request.isDryRun || changesNothing ? prepared : carryOut(store, present, prepared, request);
    }
    return undefined;
  });
}

/** The first checkpoint of each turn that changed anything, the turn that did so last first. */
function turnsOf(checkpoints: readonly Checkpoint[], { session, paths }: UndoRequest): Checkpoint[] {
  const calls = (paths.length === 0 ? notUndone(checkpoints) : checkpoints).filter(
    (each) => each.kind !== 'undo' && (session === undefined || each.session === session),
  );
  const mayTouch = ({ changed = [], changeCount = 0 }: Checkpoint): boolean =>
    paths.length === 0 || changeCount > changed.length
      ? changeCount > 0
      : changed.some(({ path }) => paths.some((listed) => isInside(path, listed)));
  const starts = calls.filter(mayTouch).map(({ turn }) => calls.find((each) => each.turn === turn)!);
  return [...new Set(starts.reverse())];
}

/** An undo can itself be undone, so the newest has the last word. */
function notUndone(checkpoints: readonly Checkpoint[]): Checkpoint[] {
  const undoneSince = new Map<string, number>();
  const standing = checkpoints.toReversed().filter(({ session, time, backTo }) => {
    if (time >= (undoneSince.get(session) ?? Infinity)) return false;
    if (backTo !== undefined) undoneSince.set(session, backTo);
    return true;
  });
  return standing.reverse();
}

async function prepare(
  store: Store,
  present: Present,
  all: readonly Checkpoint[],
  start: Checkpoint,
  listed: readonly string[],
): Promise<Prepared> {
  const calls = all.filter(
    ({ session, cwd, time, after }) =>
      session === start.session && cwd === start.cwd && time >= start.time && after !== undefined,
  );
  const from = calls.find(({ id }) => id === start.id)!;
  const timeline = timelineOf(store, calls, all);
  let roots = [...new Map(calls.flatMap((call) => call.roots.map((root) => [root.path, root]))).values()];
  let tree = await present.snapshot(roots);
  // A listed file may lie in a folder that has grown too large since.
  const uncovered = listed.filter(
    (path) => !present.scanner.covers(roots, path) && roots.some((root) => isInside(path, root.path)),
  );
  if (uncovered.length > 0) tree = await present.snapshot((roots = [...roots, ...uncovered.map((path) => ({ path }))]));

  const draft = new Draft(store, { ...from, roots }, timeline, store.list(tree), listed);
  const isKnown = (path: string): boolean =>
    draft.original.has(path) || draft.now.has(path) || timeline.changes.has(path) || /\/refs\//.test(path);
  const unknown = listed.find((path) => !isKnown(path));
  if (unknown !== undefined)
    throw new UsageError(`checkpoint ${from.id} does not hold ${unknown}, so nothing was changed`);

  const plan = planUndo(draft);
  const refs = plan.refUpdates.flatMap(({ gitFolder, from: now, to }) => describeRefs(gitFolder, now, to));
  const objects = plan.changes.flatMap(({ git }) => (git?.role === 'object' ? [`${git.gitFolder}/objects`] : []));
  const changed: ChangedPath[] = [
    ...describeChanges(
      store,
      plan.changes.filter(({ git }) => git?.role !== 'object'),
    ),
    ...refs,
    ...[...new Set(objects)].map((path) => ({ path, change: 'modified' as const })),
  ];
  const isNamedWhole = ({ path }: ChangedPath): boolean =>
    changed.some((top) => top.path.endsWith('/.git') && path.startsWith(`${top.path}/`));
  return {
    from,
    calls,
    roots,
    tree,
    plan,
    changed: changed.filter((each) => !each.path.includes('/.git/') || !isNamedWhole(each)),
    left: plan.left,
    unkept: plan.unkept,
    remoteRefs: plan.remoteRefs,
    failures: [],
  };
}

async function carryOut(store: Store, present: Present, prepared: Prepared, { paths }: UndoRequest): Promise<Undone> {
  const { from, calls, roots, tree, plan } = prepared;
  // A call that was still open ends here, so that the undo is not taken for its work.
  for (const call of calls) if (present.endedHere.has(call)) saveCheckpoint(store, call);
  const id = newCheckpointId();
  const { session, cwd, gitFolder, limits } = from;
  const time = Math.max(Date.now(), ...calls.map(({ endTime }) => endTime! + 1));
  const about = { id, time, session, turn: id, kind: 'undo', call: `undo ${from.id}`, pid: process.pid } as const;
  const own: Checkpoint = {
    ...about,
    cwd,
    roots,
    gitFolder,
    addedGitFolders: calls
      .flatMap((call) => call.addedGitFolders ?? [])
      .filter((each, at, all) => all.indexOf(each) === at),
    limits,
    kept: [...present.scanner.rebuildable.kept],
    before: tree,
  };
  saveCheckpoint(store, own);

  let seenAt = Date.now();
  const failures = applyPlan(store, plan, () => {
    if (Date.now() - seenAt < HEARTBEAT_MS) return;
    seenAt = Date.now();
    markSeen(store, id);
  });
  const ended = concluded(store, own, await present.snapshot(roots));
  const backTo = paths.length + failures.length === 0 ? from.time : undefined;
  // What the person asked to have removed is no accident, so its age may evict it.
  saveCheckpoint(store, {
    ...ended,
    backTo,
    loss: ended.loss && { ...ended.loss, isLarge: from.kind === 'undo' && ended.loss.isLarge },
  });

  const isWhole = backTo !== undefined && plan.left.length + plan.unkept.length === 0;
  if (isWhole) for (const call of calls) if (call.loss) saveCheckpoint(store, { ...call, loss: undefined });
  return prepared.changed.length === 0 ? prepared : { ...prepared, failures, id };
}

// The checkpoints of one live session: one before each call that may change files, ended when that call is over.
import { messageFrame } from '../../acp/own-messages.js';
import type { Session } from '../../acp/session.js';
import type { Call } from '../../authorize/call.js';
import type { Safeguard } from '../../authorize/checkpointing.js';
import type { Ruling } from '../../authorize/request.js';
import { codeOf, messageOf } from '../../common/errors.js';
import { printable } from '../../common/printable.js';
import { within } from '../../common/within.js';
import type { FeatureContext } from '../../feature.js';
import { isInside } from '../../policy/paths.js';
import { touchesDisk } from '../../policy/policy.js';
import { realOrUndefined } from '../../workspace/worktree-records.js';
import type { Begun } from '../recorder.js';
import type { Reach } from '../snapshot/beyond.js';
import { lossForModel, lossForPerson, whyUnkept } from '../sentences.js';
import type { Checkpoint } from '../store/checkpoint.js';
import { changesNoFile, forgetsCheckpoints, reachOf, summaryOfCall } from './reach.js';
import type { WorkspaceThread } from './thread.js';

/** Only a first copy of a large project comes near this. */
const CHECKPOINT_MS = 30_000;
/** How long the session's frames wait for the look at what a call changed. */
const AFTER_CALL_MS = 5000;
const NOTHING_KEPT: Safeguard = { readOnly: [], discard: () => {} };
const FORGETS = 'it gives up checkpoints';
const SYSTEM_ERRORS: Readonly<Record<string, string>> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
};

export class SessionCheckpoints {
  /** What the model has yet to be told. */
  readonly #notes: string[] = [];
  /** The checkpoints whose calls are not over, each with the id of its tool call if that is known. */
  readonly #open: Map<string, string | undefined> = new Map();
  readonly #cwd: string;
  #turn: string = crypto.randomUUID();
  /** A checkpoint was taken in this turn. */
  #hasCalls = false;
  #finishing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly context: FeatureContext,
    private readonly session: Session,
    readonly thread: WorkspaceThread,
    /** The name of the slash command that undoes. */
    private readonly command: () => string,
  ) {
    this.#cwd = realOrUndefined(session.cwd) ?? session.cwd;
    // A failure shows at the first call, whose prompt names its cause.
    if (!session.isDiskForeign) thread.run('open', session.id).catch(() => {});
  }

  async take(call: Call, ruling: Ruling): Promise<Safeguard> {
    const { session, thread } = this;
    if (session.isDiskForeign) return failed("the agent works on another disk than the broker's");
    if (forgetsCheckpoints(call)) return { ...NOTHING_KEPT, obstacle: { reason: FORGETS, note: FORGETS } };
    const { action, request } = call;
    const changes =
      ruling.changes ?? (touchesDisk(action) ? await this.context.authorizer.changesOf(action, session) : undefined);
    if (changes === undefined && touchesDisk(action))
      return failed('it took too long to find out what the call would change');
    if (changesNoFile(call, session, { changes })) return NOTHING_KEPT;

    const reach = reachOf(call, ruling, changes);
    const earlier = this.#openFor(request.toolCallId ?? '').at(-1);
    const about = { session: session.id, turn: this.#turn, call: summaryOfCall(call, session), earlier };
    const beginning = thread.run('begin', { ...about, ...reach });
    if (!(await within(CHECKPOINT_MS, beginning))) {
      beginning.then(({ id }) => id !== earlier && this.#discard(id)).catch(() => {});
      return failed(`it was not ready within ${CHECKPOINT_MS / 1000} seconds`);
    }
    return beginning.then(
      (begun) => {
        this.#hasCalls = true;
        this.#open.set(begun.id, request.toolCallId);
        thread
          .run('endGap', session.id)
          .then((losses) => this.#tell(this.#noticeOf(losses)))
          .catch(() => {});
        return {
          ...this.#safeguardOf(begun, reach),
          discard: () => void (begun.id !== earlier && this.#discard(begun.id)),
        };
      },
      (error: unknown) => failed(SYSTEM_ERRORS[codeOf(error) ?? ''] ?? messageOf(error)),
    );
  }

  /** A call that came with no id, such as a request to the host, is taken to be part of the next one that ends. */
  callsEnded(toolCallIds: readonly string[]): Promise<unknown> {
    return this.#finish([...toolCallIds, undefined].flatMap((id) => this.#openFor(id)));
  }

  /** The call waits for a person, and what changes meanwhile is not its work. */
  callPaused(toolCallId: string): void {
    void this.#finish(this.#openFor(toolCallId));
  }

  turnEnded(): void {
    if (this.#hasCalls) void this.#finish([...this.#open.keys()], true);
    this.#hasCalls = false;
  }

  turnStarted(): void {
    this.#turn = crypto.randomUUID();
  }

  takeNotes(): string[] {
    return this.#notes.splice(0);
  }

  async close(): Promise<void> {
    if (!this.session.isDiskForeign) await within(AFTER_CALL_MS, this.thread.run('close', this.session.id));
  }

  #safeguardOf({ unkept }: Begun, { paths, isComplete, isConfined }: Reach): Omit<Safeguard, 'discard'> {
    const overlaps = (folder: string): boolean =>
      paths.some((path) => isInside(path, folder) || isInside(folder, path));
    // With the session's own folder read-only no command could do its work, so there a person decides.
    const readOnly = isConfined ? unkept.filter(({ path }) => !isInside(this.#cwd, path)) : [];
    const atRisk = unkept.filter((each) => !readOnly.includes(each) && (!isComplete || overlaps(each.path)));
    const obstacle = {
      reason: 'it may change what no checkpoint keeps',
      note: atRisk.length > 0 ? whyUnkept(atRisk, this.#cwd) : undefined,
    };
    return { readOnly: readOnly.map(({ path }) => path), obstacle: atRisk.length > 0 ? obstacle : undefined };
  }

  /**
   * The session's later frames wait for this. A turn is then not seen to end before it is known what its calls
   * changed, so nothing that the person does next can be taken for their work.
   */
  #finish(ids: readonly string[], isTurnOver: boolean = false): Promise<unknown> {
    if (ids.length === 0 && !isTurnOver) return this.#finishing;
    const { session, context } = this;
    for (const id of ids) this.#open.delete(id);
    const place = context.toHost.reserve(session.id);
    let isLate = false;
    const finished = this.thread.run('finish', session.id, ids, isTurnOver).then((losses) => {
      const notice = this.#noticeOf(losses);
      if (!isLate) place.fill(notice);
      else this.#tell(notice);
    });
    return (this.#finishing = within(AFTER_CALL_MS, finished).then(() => {
      isLate = true;
      place.fill(undefined);
    }));
  }

  /** Gives the frame for the person, and keeps a note for the model. */
  #noticeOf(losses: readonly Checkpoint[]): string | undefined {
    // Calls that ran side by side all show the same loss. The oldest checkpoint is the way back from it.
    const [loss] = losses;
    if (loss === undefined) return undefined;
    this.#notes.push(lossForModel(loss, this.command()));
    return messageFrame(this.context.agent, this.session.id, lossForPerson(loss, this.command()));
  }

  #tell(notice: string | undefined): void {
    if (notice !== undefined) this.context.toHost.writeInOrder(this.session.id, notice);
  }

  #openFor(toolCallId: string | undefined): string[] {
    return [...this.#open].flatMap(([id, call]) => (call === toolCallId ? [id] : []));
  }

  #discard(id: string): void {
    this.#open.delete(id);
    this.thread.run('discard', id).catch(() => {});
  }
}

/** The cause may name a file, so it goes into the prompt and not into a log. */
function failed(cause: string): Safeguard {
  const note = `no undo: a checkpoint could not be taken, since ${printable(cause)}`;
  return { ...NOTHING_KEPT, obstacle: { reason: 'a checkpoint could not be taken', note } };
}

import type { Session } from '../acp/session.js';
import type { RequestId } from '../acp/wire/message.js';
import type { Log } from '../common/log.js';
import type { Action } from '../policy/action.js';
import { ask, type Changes, type Evaluation, evidenceOf } from '../policy/decision.js';
import type { Policy } from '../policy/policy.js';
import { Approval } from './approval.js';
import { Answers, type End } from './answers.js';
import type { AuditLog } from './audit/audit-log.js';
import type { AuditRecord } from './audit/record.js';
import { Recorder } from './audit/recorder.js';
import type { Call, Request, Review } from './call.js';
import { Checkpointing, type Safeguard, type TakeCheckpoint } from './checkpointing.js';
import { approvingOption } from './choose-option.js';
import { EarlierAnswers, type ExpectedCall } from './earlier-answers.js';
import { Evaluator } from './evaluation/evaluator.js';
import { SessionQueues, type Task } from './evaluation/session-queues.js';
import { type Opened, sessionWith, withFolderRestrictions } from './folder-restrictions.js';
import type { OfferSource } from './offers.js';
import type { Outcome } from './outcome.js';
import type { PendingRequests } from './pending.js';
import type { PolicySource } from './policy-source.js';
import { Prompter, type PrompterParts } from './prompter.js';
import { Reconsideration } from './reconsider.js';
import { AUDIT_FAILURE, CANCELLED, deniedByPolicy } from './refusals.js';
import type { Answerer, Ruling } from './request.js';
import { applyReviews, type ReviewedRuling } from './review.js';

export interface AuthorizerParts extends PrompterParts {
  readonly log: Log;
  readonly policies: PolicySource;
  readonly audit: AuditLog | undefined;
  /** No relay shares the thread, as in `check`, so evaluations need no threads of their own. */
  readonly hasNoRelay?: boolean;
}

const SUSPENDED = 'the session is being reopened or closed, or reopening it has failed';

/** The one way to a decision. Every entry calls `authorize`, and nothing else approves a call. */
export class Authorizer {
  readonly #parts: AuthorizerParts;
  readonly #evaluator: Evaluator;
  readonly #queues: SessionQueues<Task & { readonly end: End }> = new SessionQueues();
  readonly #earlier: EarlierAnswers = new EarlierAnswers();
  readonly #reviews: Review[] = [(call) => this.#earlier.review(call)];
  readonly #recorder: Recorder;
  readonly #prompter: Prompter;
  readonly #answers: Answers;
  readonly #reconsideration: Reconsideration;
  readonly #checkpointing: Checkpointing = new Checkpointing();
  #responseDelay: Promise<boolean> | undefined;

  constructor(parts: AuthorizerParts) {
    this.#parts = parts;
    this.#evaluator = new Evaluator(parts.policies, parts.log, parts.hasNoRelay === true);
    this.#recorder = new Recorder(parts.audit, parts.log);
    this.#prompter = new Prompter(parts, this.#recorder, (id) => this.#reconsideration.beforeApproval(id));
    this.#answers = new Answers(this.#prompter, this.#recorder, this.#earlier);
    this.#reconsideration = new Reconsideration(this.#prompter, parts.log, {
      policyFor: (session) => this.policyFor(session),
      evaluate: (call) => this.#evaluator.evaluate(call),
      review: (call, evaluation) => this.#review(call, evaluation).ruling,
      isLive: ({ session, sessionId }) => !session?.suspended && !parts.sessions.isCancelling(sessionId),
      takeCheckpoint: (call, ruling) => call.session && this.#checkpointing.take?.(call, call.session, ruling),
    });
  }

  /**
   * Takes a call to its end: the policy decides, the features review, a checkpoint keeps what the call could destroy,
   * the audit log records, and a person is asked if need be. A call that needs neither the disk nor a person has its outcome delivered before this returns.
   */
  authorize(action: Action, session: Session | undefined, request: Request): Promise<Outcome> {
    const call: Call = { action, session, sessionId: request.sessionId ?? session?.id ?? '', request };
    return new Promise((resolve, fail) => {
      const end: End = (outcome) => {
        if (outcome.verdict === 'allow') this.#earlier.note(call, outcome);
        request.deliver?.(outcome);
        resolve(outcome);
      };
      if (request.signal?.aborted) return end({ verdict: 'cancelled', message: CANCELLED });
      request.signal?.addEventListener('abort', () => this.#callerLeft(call));
      const evaluate: Task['evaluate'] = () => withFolderRestrictions(call, this.#parts.policies, this.#evaluator);
      const conclude = (evaluation: Evaluation): void => void this.#conclude(call, evaluation, end)?.catch(fail);
      this.#queues.add({ call, end, fail, evaluate, conclude });
    });
  }

  #conclude(call: Call, evaluation: Evaluation, end: End): Promise<void> | undefined {
    const { entry, restrictionsOnly } = call.request;
    const { ruling, isRestricted, isAnswered } = this.#review(call, evaluation);
    const pass: Outcome = { verdict: 'pass', ruling, isRestricted };
    if (entry === 'dry') return void end(pass);
    const passes = restrictionsOnly === true && !isRestricted;
    const policy = this.policyFor(call.session);
    this.#reconsideration.decided(call, policy);
    if (!passes && ruling.verdict !== 'allow') return void this.#askOrDeny(call, ruling, end);

    const proceed = (safeguard?: Safeguard): void => {
      const obstacle = safeguard && !isAnswered ? this.#obstacleAfter(call, safeguard, policy) : undefined;
      const result = obstacle ?? (passes ? pass : this.#approve(call, ruling, safeguard));
      if (result instanceof Approval || result.verdict === 'pass') return end(result);
      safeguard?.discard();
      this.#askOrDeny(call, { ...evidenceOf(ruling), ...result }, end);
    };
    return this.#checkpointing.before(call, ruling, proceed, (by) => this.#dismiss(call, by, end));
  }

  /** Why a call has to ask after all, now that its checkpoint was taken or has failed. That can take a while. */
  #obstacleAfter({ session }: Call, { obstacle }: Safeguard, policyBefore: Policy): Ruling | undefined {
    if (obstacle) return { verdict: 'ask', cause: 'checkpoint', ...obstacle };
    if (session?.suspended) return ask(SUSPENDED);
    return this.policyFor(session) === policyBefore ? undefined : ask('the rules changed while it was decided');
  }

  /** People approve in haste, so a checkpoint is taken for them too. If that fails, their answer stands. */
  #answered(call: Call, outcome: Outcome, end: End): void {
    const byRule = this.#reconsideration.insteadOf(outcome);
    if (byRule || outcome.verdict !== 'allow') return end(byRule ?? outcome);
    const made = outcome.ruling.newWorktrees?.filter((path) => outcome.ruling.folders?.includes(path));
    if (call.session && made?.length) this.#parts.policies.addFolders?.(call.session, made);
    let stands!: (isStanding: boolean) => void;
    const delay = new Promise<boolean>((resolve) => (stands = resolve));
    const taking = this.#checkpointing.before(
      call,
      outcome.ruling,
      (safeguard) => (end(outcome.withReadOnly(safeguard?.readOnly)), stands(true)),
      () => (end({ verdict: 'cancelled', message: CANCELLED }), stands(false)),
    );
    if (taking && outcome.answer?.by === 'host') this.#responseDelay = delay;
  }

  /** What the host's response, which has just approved a call, has to wait for. It gives whether the approval stands. */
  takeResponseDelay(): Promise<boolean> | undefined {
    const delay = this.#responseDelay;
    this.#responseDelay = undefined;
    return delay;
  }

  #askOrDeny(call: Call, ruling: Ruling, end: End): void {
    const { request, sessionId, action } = call;
    // A typed command cannot ask: the host's later frames wait behind it, and so would the answer.
    if (ruling.verdict === 'ask' && request.entry !== 'command')
      return this.#answers.ask(call, ruling, (outcome) => this.#answered(call, outcome, end));

    const denial: Ruling = { ...ruling, verdict: 'deny' };
    this.#recorder.decision(sessionId, action, denial);
    const optionId = this.#parts.sessions.isCancelling(sessionId) ? undefined : request.agentPrompt?.rejection;
    end({ verdict: 'deny', ruling: denial, message: deniedByPolicy(denial), optionId });
  }

  /** Puts an automatic approval on record and gives it, or gives the ruling that has to take its place. */
  #approve(
    { request: { entry, agentPrompt }, sessionId, action }: Call,
    ruling: Ruling,
    safeguard: Safeguard | undefined,
  ): Approval | Ruling {
    const isCancelled = entry !== 'command' && this.#parts.sessions.isCancelling(sessionId);
    if (isCancelled || this.isClosed) return ask('its turn is being cancelled');
    const option = agentPrompt && approvingOption(agentPrompt.options, ruling);
    if (agentPrompt && option === undefined) return ask('no option allows it only once');
    if (this.#recorder.decision(sessionId, action, ruling))
      return new Approval(ruling, option?.optionId).withReadOnly(safeguard?.readOnly);
    // At the gate the model hears the cause and can try again, which serves it better than a prompt.
    return { ...ask(AUDIT_FAILURE), verdict: entry === 'gate' ? 'deny' : 'ask' };
  }

  #review(call: Call, evaluation: Evaluation): ReviewedRuling {
    const { session, request } = call;
    const { decision, isRestricted } = evaluation;
    if (decision.verdict === 'deny') return { ruling: decision, isRestricted };
    // Not even --approve-all covers it: what is missing or ambiguous could have made it a mode switch.
    if (request.flaw !== undefined) return { ruling: ask(request.flaw), isRestricted: true };
    // Without the session's folder, there is no telling whether a rule such as Read(./private/**) applies.
    if (session === undefined) return { ruling: decision, isRestricted: true };
    if (session.suspended) {
      return {
        ruling: decision.verdict === 'ask' && decision.cause !== 'default' ? decision : ask(SUSPENDED),
        isRestricted,
      };
    }
    const reviews = request.review ? [request.review, ...this.#reviews] : this.#reviews;
    return applyReviews(call, session, evaluation, reviews);
  }

  #callerLeft(call: Call): void {
    this.#cancelUndecided('agent-cancel', (other) => other === call);
    if (call.request.retries === undefined) this.#prompter.cancel('agent-cancel', (other) => other === call);
  }

  /** A cancel wins over a decision that is under way. The call goes on record as one that was asked and cancelled. */
  #cancelUndecided(by: Answerer, matches: (call: Call) => boolean): boolean {
    const tasks = this.#queues.remove(matches);
    for (const { call, end } of tasks) this.#dismiss(call, by, end);
    return this.#checkpointing.cancel(by, matches) || tasks.length > 0;
  }

  #dismiss(call: Call, by: Answerer, end: End): void {
    if (call.request.entry !== 'dry') this.#prompter.dismiss(call, ask('it was cancelled before it was decided'), by);
    end({ verdict: 'cancelled', message: CANCELLED });
  }

  /** Ends the calls that match as cancelled, whether they are being decided or wait for a person. */
  cancel(by: Answerer, matches: (call: Call) => boolean): void {
    this.#prompter.cancel(by, matches);
    this.#cancelUndecided(by, matches);
  }

  /** The agent withdraws its request. Says whether that must cross: it must unless the host never got this id. */
  withdraw(agentId: RequestId): boolean {
    const matches = ({ request }: Call): boolean => request.agentId === agentId;
    const hostIds = this.#prompter.cancel('agent-cancel', matches);
    return !this.#cancelUndecided('agent-cancel', matches) && (hostIds.length === 0 || hostIds.includes(agentId));
  }

  /** Dismisses the broker's own prompts. The agent's stay open: one may come from work that runs on in the background. */
  turnEnded(session: Session): void {
    this.#earlier.forget(session);
    this.#prompter.cancel('turn-end', (call) => call.sessionId === session.id && !call.request.agentPrompt);
  }

  /** `session/cancel`. A subagent's prompts stay for the host to close, but no decision under way approves its call. */
  cancelSession(sessionId: string, session: Session | undefined): void {
    if (session) this.#earlier.forget(session);
    this.#prompter.cancel('session-cancel', (call) => call.sessionId === sessionId);
    this.#cancelUndecided(
      'session-cancel',
      (call) => call.sessionId === sessionId || (!!session && call.session === session),
    );
  }

  /** Loads what the policy needs. */
  start(): Promise<void> {
    return this.#evaluator.start();
  }

  /** Reviews run in the order in which they were added. None can be removed or replaced. */
  addReview(review: Review): void {
    this.#reviews.push(review);
  }

  /** From now on, a call that may change files runs only after `take` has settled. */
  checkpointWith(take: TakeCheckpoint): void {
    this.#checkpointing.take = take;
  }

  /** A call that is still to come was approved already. If it comes in this turn it asks nobody, once. */
  expectApproved(session: Session, expected: ExpectedCall): void {
    this.#earlier.expect(session, expected);
  }

  addOffers(source: OfferSource): void {
    this.#prompter.offerSources.push(source);
  }

  /** `listener` gets each record that the audit log gets, or would get if there were one. */
  onRecord(listener: (record: AuditRecord) => void): void {
    this.#recorder.onRecord(listener);
  }

  /** With `opened`, it also has the rules of the folders that are opened to one call. */
  policyFor(session: Session | undefined, opened?: Opened): Policy {
    const { policies } = this.#parts;
    const policy = policies.policyFor(session && opened ? sessionWith(session, opened, policies) : session);
    if (session) for (const text of policy.notices ?? []) this.#parts.notices.tell(session, text);
    return policy;
  }

  /** Whether an action is proven to only read the session's files. This approves nothing. */
  provesRead(action: Action, session: Session): Promise<boolean> {
    return this.#evaluator.provesRead(action, session);
  }

  /** What an action would change, for a ruling that does not say because the policy has not read the command. */
  changesOf(action: Action, session: Session): Promise<Changes | undefined> {
    return this.#evaluator.changesOf(action, session);
  }

  get pending(): PendingRequests {
    return this.#prompter.pending;
  }

  get isClosed(): boolean {
    return this.#prompter.closedBy !== undefined;
  }

  /** Cancels what is open, and whatever is asked from now on. */
  stop(by: Answerer): void {
    this.#prompter.closedBy ??= by;
    this.cancel(by, () => true);
    this.#reconsideration.close();
  }

  /** Lets go of the threads and the audit log. */
  close(): void {
    this.#evaluator.close();
    this.#recorder.close();
  }
}

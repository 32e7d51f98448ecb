import type { Session } from '../acp/session.js';
import { messageOf } from '../common/errors.js';
import type { Log } from '../common/log.js';
import type { Evaluation } from '../policy/decision.js';
import type { Policy } from '../policy/policy.js';
import { Approval } from './approval.js';
import type { Call } from './call.js';
import type { Safeguard } from './checkpointing.js';
import { approvingOption } from './choose-option.js';
import type { Outcome } from './outcome.js';
import type { Prompter } from './prompter.js';
import { deniedByPolicy } from './refusals.js';
import type { Answer, Ruling } from './request.js';

/** Another broker can remember a rule, and a file can change, without a word to this one. */
const LOOK_MS = 500;
/** A rule that adds a folder approves through the sandbox or the proof of reads. */
const LIFTING: readonly Ruling['cause'][] = ['rule', 'confined', 'allow-reads'];

/** The authorizer's own steps, so that a call is decided the second time as it was the first. */
export interface Steps {
  policyFor(session: Session | undefined): Policy;
  evaluate(call: Call): Evaluation | Promise<Evaluation>;
  review(call: Call, evaluation: Evaluation): Ruling;
  /** Its session is neither being cancelled nor being reopened. */
  isLive(call: Call): boolean;
  takeCheckpoint(call: Call, ruling: Ruling): Promise<Safeguard> | undefined;
}

/** Decides the calls that wait for a person again when their rules change, and ends those that a rule now settles. */
export class Reconsideration {
  readonly #prompter: Prompter;
  readonly #steps: Steps;
  readonly #log: Log;
  readonly #decidedUnder: WeakMap<Call, Policy> = new WeakMap();
  /** By the pending request's id. */
  readonly #running: Map<string, Promise<void>> = new Map();
  readonly #outcomes: WeakMap<Answer, Outcome> = new WeakMap();
  #nextLook: NodeJS.Timeout | undefined;

  constructor(prompter: Prompter, log: Log, steps: Steps) {
    this.#prompter = prompter;
    this.#steps = steps;
    this.#log = log;
    prompter.pending.on('pending', () => this.#lookSoon());
    prompter.pending.on('answered', (_, { remembered }) => remembered && this.#look());
  }

  decided(call: Call, policy: Policy): void {
    this.#decidedUnder.set(call, policy);
  }

  /** What a person's approval has to wait for: a deny rule has come that this request was not yet held against. */
  beforeApproval(id: string): Promise<void> | undefined {
    const call = this.#prompter.open.get(id)?.call;
    if (call === undefined) return undefined;
    const [before, now] = [this.#decidedUnder.get(call), this.#steps.policyFor(call.session)];
    if (before === now) return undefined;
    const known = new Set(denials(before));
    return denials(now).every((denial) => known.has(denial)) ? undefined : this.#reconsider(id, call, now);
  }

  /** The outcome of a prompt that a rule ended. No person saw the call, so its approval is an automatic one. */
  insteadOf(outcome: Outcome): Outcome | undefined {
    return outcome.verdict === 'pass' ? undefined : outcome.answer && this.#outcomes.get(outcome.answer);
  }

  close(): void {
    clearTimeout(this.#nextLook);
  }

  #lookSoon(): void {
    this.#nextLook ??= setTimeout(() => {
      this.#nextLook = undefined;
      if (this.#look()) this.#lookSoon();
    }, LOOK_MS).unref();
  }

  /** Says whether any prompt is open. */
  #look(): boolean {
    const calls = this.#prompter.open;
    const policies = new Map<Session | undefined, Policy>();
    for (const [id, { call }] of calls) {
      const policy = policies.get(call.session) ?? this.#steps.policyFor(call.session);
      policies.set(call.session, policy);
      if (policy !== this.#decidedUnder.get(call)) void this.#reconsider(id, call, policy);
    }
    return calls.size > 0;
  }

  #reconsider(id: string, call: Call, policy: Policy): Promise<void> {
    const running =
      this.#running.get(id) ??
      this.#decideAgain(id, call, policy)
        .catch((error: unknown) => this.#log.warn({ cause: messageOf(error) }, 'a prompt could not be decided again'))
        .finally(() => {
          this.#running.delete(id);
          this.decided(call, policy);
        });
    this.#running.set(id, running);
    return running;
  }

  async #decideAgain(id: string, call: Call, policy: Policy): Promise<void> {
    const { pending } = this.#prompter;
    const { agentPrompt } = call.request;
    const evaluation = await this.#steps.evaluate(call);
    const { verdict, cause } = evaluation.decision;
    const asked = pending.get(id)?.decision;
    // A new allow rule lifts only a prompt that was there for want of one.
    const isCovered =
      verdict === 'allow' && LIFTING.includes(cause) && (asked?.cause === 'default' || asked?.cause === 'wall');
    if (asked === undefined || (verdict !== 'deny' && !isCovered)) return;
    const ruling = this.#steps.review(call, evaluation);
    if (ruling.verdict === 'deny') {
      const optionId = agentPrompt?.rejection;
      this.#end(id, { verdict: 'deny', ruling, message: deniedByPolicy(ruling), optionId }, ruling);
      return;
    }
    const option = agentPrompt && approvingOption(agentPrompt.options, ruling);
    if (ruling.verdict !== 'allow' || (agentPrompt && option === undefined)) return;
    const safeguard = await this.#steps.takeCheckpoint(call, ruling);
    const holds = !safeguard?.obstacle && this.#steps.isLive(call) && this.#steps.policyFor(call.session) === policy;
    const approval = new Approval(ruling, option?.optionId).withReadOnly(safeguard?.readOnly);
    if (!holds || !this.#end(id, approval, ruling)) safeguard?.discard();
  }

  /** Says whether it ended the prompt. Somebody may have been quicker, or the audit log may not take the approval. */
  #end(id: string, outcome: Exclude<Outcome, { verdict: 'pass' }>, ruling: Ruling): boolean {
    const answer: Answer = { outcome: outcome.verdict, optionId: outcome.optionId, by: 'rule', ruling };
    this.#outcomes.set(answer, outcome);
    return this.#prompter.pending.endWith(id, answer);
  }
}

function denials(policy: Policy | undefined): string[] {
  return policy?.rules.filter(({ verdict }) => verdict === 'deny').map(({ file, text }) => `${file} ${text}`) ?? [];
}

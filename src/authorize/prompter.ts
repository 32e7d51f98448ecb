import { readChoice } from '../acp/permission.js';
import type { Session } from '../acp/session.js';
import type { RequestId } from '../acp/wire/message.js';
import type { PermissionOption } from '../common/permission-option.js';
import { printable } from '../common/printable.js';
import type { Config } from '../config/config.js';
import type { Recorder } from './audit/recorder.js';
import type { Call } from './call.js';
import { type HostPromptParts, HostPrompts, orderKeyOf } from './host-prompts.js';
import { type Choices, type Offer, type OfferSource, withOffers } from './offers.js';
import { type PendingOptions, PendingRequests, type ResolveResult } from './pending.js';
import { type Answer, type Answerer, type PendingRequest, type Ruling, toolName, withNote } from './request.js';

export interface PrompterParts extends HostPromptParts {
  readonly config: Config;
}

/** How a prompt ended. `optionId` is what to tell the agent: its own option, where the person chose the broker's. */
export type Deliver = (answer: Answer, optionId: string | undefined, isRelayed: boolean) => void;

type Choice = ReturnType<typeof readChoice>;

const OWN_OPTIONS: readonly PermissionOption[] = [
  { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
  { optionId: 'reject', name: 'Reject', kind: 'reject_once' },
];
/** Nobody reads a prompt and picks its rule in less time. A host that approves everything does. */
const READING_MS = 1000;
const UNREAD =
  'the host chose to remember a rule for the project faster than anyone can read it, so it holds for this session only.';
const MAX_AHEAD_MS = 100;

/** Turns an `ask` into a pending request, and puts that to whoever can answer: the host, the inbox or an embedder. */
export class Prompter {
  readonly pending: PendingRequests;
  readonly offerSources: OfferSource[] = [];
  /** Why nothing more can be asked, once that is so. */
  closedBy: Answerer | undefined;
  readonly #parts: PrompterParts;
  readonly #recorder: Recorder;
  readonly #host: HostPrompts;
  /** By the pending request's id. `hostId` is the id under which the host shows it, if it does. */
  readonly #open: Map<string, { readonly call: Call; readonly hostId: RequestId | undefined }> = new Map();
  /** The sessions in which the agent's last prompt had its rejection first, as Claude's have in auto mode. */
  readonly #rejectsFirst: WeakSet<Session> = new WeakSet();
  #lastCreated = 0;

  constructor(parts: PrompterParts, recorder: Recorder, beforeApproval: PendingOptions['beforeApproval']) {
    this.#parts = parts;
    this.#recorder = recorder;
    this.#host = new HostPrompts(parts);
    this.pending = new PendingRequests({
      record: (request, answer) => recorder.answer(request, answer),
      beforeApproval,
      // An edit of the config file can change it.
      get deadlineMs(): number | undefined {
        return parts.config.deadlineMs;
      },
    });
  }

  /** `deliver` is called exactly once, maybe before this returns. */
  ask(call: Call, ruling: Ruling, deliver: Deliver): void {
    const { agentPrompt, agentId } = call.request;
    const choices = withOffers(this.#optionsFor(call), call, ruling, this.offerSources);
    const { offers } = choices;
    const offerOf = (id: string | undefined): Offer | undefined => offers.find(({ option }) => option.optionId === id);
    const request = this.#requestFor(call, ruling, choices);
    const rejection = agentPrompt ? agentPrompt.rejection : 'reject';
    this.#recorder.decision(request.sessionId, request.action, ruling, request.id);

    const foregone = this.#foregoneAnswer(call, rejection);
    if (foregone) {
      this.#recorder.answer(request, foregone);
      return deliver(foregone, foregone.optionId, false);
    }
    const { config, hostRequests } = this.#parts;
    const hostId = config.unattended ? undefined : hostRequests.idFor(agentPrompt && agentId);
    const ended = (answer: Answer, isRelayed: boolean): void => {
      this.#open.delete(request.id);
      if (hostId !== undefined) this.#host.close(call, request, hostId, answer);
      deliver(answer, offerOf(answer.optionId)?.agentOptionId ?? answer.optionId, isRelayed);
    };
    this.#open.set(request.id, { call, hostId });
    this.pending.add(request, { rejection, remember: (optionId) => offerOf(optionId)?.accept(), deliver: ended });
    // A listener may have answered it already.
    if (hostId !== undefined && this.#open.has(request.id)) this.#showAtHost(call, request, hostId, offers);
  }

  /** The calls that wait for a person, by their pending requests' ids. */
  get open(): ReadonlyMap<string, { readonly call: Call }> {
    return this.#open;
  }

  /** Puts a call on record as asked and cancelled, without showing it to anyone. */
  dismiss(call: Call, ruling: Ruling, by: Answerer): void {
    const request = this.#requestFor(call, ruling, { options: [], offers: [] });
    this.#recorder.decision(request.sessionId, request.action, ruling, request.id);
    this.#recorder.answer(request, { outcome: 'cancelled', by });
  }

  /** Cancels the pending requests of the calls that match. Gives the ids under which the host showed them. */
  cancel(by: Answerer, matches: (call: Call) => boolean): (RequestId | undefined)[] {
    if (this.#open.size === 0) return [];
    const cancelled = [...this.#open].filter(([, { call }]) => matches(call));
    for (const [id] of cancelled) this.pending.cancel(id, by);
    return cancelled.map(([, { hostId }]) => hostId);
  }

  /** The broker's own buttons stand where the agent's last stood, so that a click from habit hits the same one. */
  #optionsFor({ session, request: { agentPrompt } }: Call): readonly PermissionOption[] {
    if (!agentPrompt) return session && this.#rejectsFirst.has(session) ? OWN_OPTIONS.toReversed() : OWN_OPTIONS;
    if (session) this.#rejectsFirst[agentPrompt.options[0]?.kind.startsWith('reject_') ? 'add' : 'delete'](session);
    return agentPrompt.options;
  }

  #requestFor(call: Call, decision: Ruling, { options, offers, noOffer }: Choices): PendingRequest {
    const { action, session, sessionId, request } = call;
    const { title = toolName(action), diffs = [], ...details } = request.details ?? {};
    return {
      id: crypto.randomUUID().replace('-', '').slice(0, 12),
      createdAt: this.#nextCreationTime(),
      agent: this.#parts.agent.profile.name,
      askedBy: request.agentPrompt ? 'agent' : 'broker',
      sessionId,
      cwd: session?.cwd,
      action,
      decision,
      options,
      ...(offers.length > 0 && {
        offeredRules: Object.fromEntries(offers.map(({ option, rules }) => [option.optionId, rules])),
      }),
      ...(noOffer !== undefined && { noOffer }),
      toolCallId: request.toolCallId,
      diffs,
      ...details,
      title: request.agentPrompt ? withNote(title, decision) : printable(withNote(title, decision)),
    };
  }

  /** An inbox sorts by this, so two requests of one millisecond must differ. A clock that was set back is followed. */
  #nextCreationTime(): string {
    const ahead = this.#lastCreated + 1 - Date.now();
    this.#lastCreated = Date.now() + (ahead > 0 && ahead < MAX_AHEAD_MS ? ahead : 0);
    return new Date(this.#lastCreated).toISOString();
  }

  #foregoneAnswer({ sessionId }: Call, rejection: string | undefined): Answer | undefined {
    const { config, sessions } = this.#parts;
    if (this.closedBy) return { outcome: 'cancelled', by: this.closedBy };
    if (sessions.isCancelling(sessionId)) return { outcome: 'cancelled', by: 'session-cancel' };
    const nobodyAnswers = config.unattended && config.approvers.length === 0;
    return nobodyAnswers ? { outcome: 'deny', optionId: rejection, by: 'unattended' } : undefined;
  }

  #showAtHost(call: Call, request: PendingRequest, hostId: RequestId, offers: readonly Offer[]): void {
    const shownAt = performance.now();
    this.#parts.hostRequests.opened(hostId, orderKeyOf(call), (response, hasSameId) => {
      const given = readChoice(response.value);
      const choice = performance.now() - shownAt < READING_MS ? this.#unread(given, call, offers) : given;
      return this.#takeResponse(request.id, choice, hasSameId && hostId === call.request.agentId, offers);
    });
    this.#host.show(call, request, hostId, offers);
  }

  /** What a choice counts as when no person can have made it: it adds no rule that outlasts the session. */
  #unread(choice: Choice, { session }: Call, offers: readonly Offer[]): Choice {
    const chosen = offers.find(({ option }) => option.optionId === choice);
    if (!chosen?.isLasting) return choice;
    if (session) this.#parts.notices.tell(session, UNREAD);
    return offers.find(({ isLasting }) => !isLasting)?.option.optionId;
  }

  /** Says whether the response crosses to the agent: it does if it answers the agent's own id with one of its options. */
  #takeResponse(id: string, choice: Choice, isAgentsId: boolean, offers: readonly Offer[]): boolean {
    const isRelayed = isAgentsId && !offers.some(({ option }) => option.optionId === choice);
    if (choice === null) {
      this.pending.cancel(id, 'host', { isRelayed });
      return isRelayed;
    }
    // The host will not answer again, so a request that its answer has not ended is rejected.
    const onResult = (result?: ResolveResult): void =>
      this.pending.reject(id, result === 'audit_failed' ? 'audit-failure' : 'host-error');
    const result = choice === undefined ? undefined : this.pending.resolve(id, choice, 'host', { isRelayed, onResult });
    if (result === 'resolved') return isRelayed;
    if (result !== 'deferred') onResult(result);
    return false;
  }
}

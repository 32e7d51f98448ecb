import { randomBytes } from 'node:crypto';
import { type PendingRequest, toolName, withoutSubject } from '../../authorize/request.js';
import type { PermissionOption } from '../../common/permission-option.js';
import type { Origin } from '../../policy/action.js';
import type { Decision, PartDecision } from '../../policy/decision.js';
import { digestOf, inboxId, UNKNOWN_ORIGIN } from '../protocol.js';
import type { Block, MaskableBlock } from './block.js';
import { detailsOf, maskLabel, maskTitle, MAX_TITLE, titleIsCommand } from './details.js';
import type { OldFiles } from './overwrites.js';

export interface ShownOption extends PermissionOption {
  /** All that the broker would remember, if this is one of its own options. */
  readonly rules?: readonly string[];
}

interface ShownPart {
  readonly text: string;
  readonly reason: string;
  /** The reason as the host's prompt gives it. A rule's has none, since `reason` also says where the rule stands. */
  readonly why?: string;
}

/** What a list shows of a request. It is small whatever the request holds; the details have the rest. */
export interface Summary {
  readonly request: string;
  readonly createdAt: string;
  /** When `--deadline` rejects it. */
  readonly expiresAt: string | null;
  readonly sessionId: string;
  /** A few digits that tell sessions apart, even where two agents use the same `sessionId`. */
  readonly sessionTag?: string;
  readonly machine?: string;
  readonly cwd: string | null;
  readonly agent: string | null;
  readonly origin: string;
  readonly kind: string;
  readonly tool: string;
  readonly title: string;
  /** Set if the broker made the title of the command: the note that it added, or an empty text. */
  readonly titleNote?: string;
  /** Why it was not approved. */
  readonly reason: string;
  /** The same for each part of it that was not. */
  readonly parts: readonly ShownPart[];
  /** How many more such parts there are. */
  readonly moreParts?: number;
  readonly options: readonly ShownOption[];
  /** Why no answer can be remembered, although `remember` is on. */
  readonly noOffer?: string;
  readonly detailsBytes: number;
  readonly detailsDigest: string;
  /** The digest of `View.revealed`, if anything is masked. */
  readonly revealedDigest?: string;
  /** Random, so that nobody can test a guess at the command against the request's id. */
  readonly salt?: string;
}

/** A request as the inbox shows it, in the texts that an answer is signed over. */
export interface View {
  readonly id: string;
  readonly digest: string;
  readonly summary: string;
  readonly details: string;
  /** A `Revealed`, if anything is masked. Only an approver may read it. */
  readonly revealed?: string;
}

/** The details without masks. The salt keeps their digest from confirming a guess at a secret. */
export interface Revealed {
  readonly salt: string;
  readonly details: readonly Block[];
}

/** What a broker adds to each of its requests. */
export interface Source {
  /** Random for each broker. */
  readonly id: string;
  readonly machine: string;
  readonly deadlineMs?: number;
}

const MAX_FIELD = 4096;
const MAX_PARTS = 8;
const MAX_OPTIONS = 32;

export function viewOf(request: PendingRequest, source: Source, oldFiles: OldFiles): View {
  const { machine, deadlineMs } = source;
  const { id, createdAt, action, decision } = request;
  const { details, revealed } = detailTexts(detailsOf(request, oldFiles));
  const unapproved = (decision.parts ?? []).filter((part) => part.verdict !== 'allow');
  const options = request.options.filter(({ optionId }) => optionId.length <= MAX_FIELD).slice(0, MAX_OPTIONS);
  const offeredRules = new Map(Object.entries(request.offeredRules ?? {}));
  const restatesCommand = titleIsCommand(request) && (decision.note !== undefined || request.askedBy === 'broker');
  const summary = JSON.stringify({
    request: id,
    createdAt,
    expiresAt: deadlineMs === undefined ? null : new Date(Date.parse(createdAt) + deadlineMs).toISOString(),
    sessionId: clip(request.sessionId, MAX_FIELD),
    sessionTag: sessionTag(request, source),
    machine: clip(machine),
    cwd: request.cwd === undefined ? null : clip(request.cwd, MAX_FIELD),
    agent: request.agent === undefined ? null : clip(request.agent),
    origin: clip(originText(action.origin)),
    kind: action.kind,
    tool: toolName(action),
    title: shortTitle(request),
    titleNote: restatesCommand ? wholeLabel(decision.note ?? '') : undefined,
    reason: reasonText(decision),
    parts: unapproved.slice(0, MAX_PARTS).map(shownPart),
    moreParts: unapproved.length > MAX_PARTS ? unapproved.length - MAX_PARTS : undefined,
    options: options.map(({ optionId, name, kind }) => ({
      optionId,
      name: wholeLabel(name),
      kind: clip(kind),
      rules: offeredRules.get(optionId)?.map(wholeLabel),
    })),
    noOffer: request.noOffer,
    detailsBytes: Buffer.byteLength(details),
    detailsDigest: digestOf(details),
    revealedDigest: revealed && digestOf(revealed),
    salt: newSalt(),
  } satisfies Summary);
  const digest = digestOf(summary);
  return { id: inboxId(id, digest), digest, summary, details, revealed };
}

export function sessionTag({ sessionId }: PendingRequest, { id }: Source): string {
  return digestOf(id + sessionId).slice(0, 4);
}

export function shortTitle(request: PendingRequest): string {
  return clip(maskTitle(request, request.title.slice(0, MAX_FIELD)));
}

function detailTexts(blocks: readonly MaskableBlock[]): Pick<View, 'details' | 'revealed'> {
  const details = JSON.stringify(blocks.map(({ kind, label, masked }): Block => ({ kind, label, text: masked })));
  if (blocks.every(({ text, masked }) => text === masked)) return { details };
  const exact = blocks.map(({ kind, label, text }) => ({ kind, label, text }));
  return { details, revealed: JSON.stringify({ salt: newSalt(), details: exact } satisfies Revealed) };
}

function newSalt(): string {
  return randomBytes(12).toString('base64url');
}

function originText(origin: Origin): string {
  if (origin.kind === 'subagent') return `subagent ${origin.id}`;
  return origin.kind === 'main' ? 'main agent' : UNKNOWN_ORIGIN;
}

function shownPart(part: PartDecision): ShownPart {
  const text = label(part.text);
  // `why` may quote a secret cut short, which no mask would know.
  const why = part.rule || text !== part.text ? undefined : part.why;
  return { text, reason: reasonText(part), why: why && label(withoutSubject(why)) };
}

function reasonText({ reason, rule }: Pick<Decision, 'reason' | 'rule'>): string {
  return clip(rule ? `${reason}: ${rule.text} (${rule.file}:${rule.line})` : reason, MAX_FIELD);
}

/** For a text whose end matters as much as its start, such as an option's name or a rule. */
export function wholeLabel(text: string): string {
  return clip(maskLabel(text.slice(0, 2 * MAX_FIELD)), MAX_FIELD);
}

function label(text: string): string {
  return clip(maskLabel(text.slice(0, MAX_FIELD)));
}

function clip(text: string, max: number = MAX_TITLE): string {
  return text.length > max ? `${text.slice(0, max)}…` : text;
}

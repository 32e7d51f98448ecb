/**
 * @typedef {{ optionId: string, name: string, kind: string, rules?: string[] }} Option
 * @typedef {{ kind: 'command' | 'diff' | 'text', label: string, text: string }} Block
 * @typedef {{
 *   id: string, digest: string, createdAt: string, expiresAt: string | null, sessionId: string, cwd: string | null,
 *   agent: string | null, origin: string, tool: string, title: string, reasons: { part?: string, text: string }[],
 *   options: Option[], noOffer?: string, details: Block[] | null, detailsBytes: number,
 *   sessionTag: string, machine: string | null, revealedDigest?: string, isTitleRepeated: boolean,
 * }} Entry
 * @typedef {{ text: string, code: string[], isWarning?: boolean }} Note
 * @typedef {{ outcome: 'allow' | 'deny' | 'cancelled' | 'unknown', text: string, notes: Note[] }} Ending
 * @typedef {Ending & {
 *   request: string, at: string, tool: string, title: string, cwd: string | null, machine?: string,
 *   sessionTag?: string, approver?: string,
 * }} Decided
 * @typedef {{
 *   open: string[], unheard: Record<string, 'silent' | 'unreachable'>, added: Entry[], ended: Record<string, Ending>,
 *   recent: Decided[], gaps: string[], isLooking: boolean,
 * }} Update
 * @typedef {{ failure?: string, message?: string, details?: Block[], ending?: Ending }} Reply
 */
import { sessionHeaders } from './session.js';

const POLL_MS = 500;
const RETRY_MS = 1500;
const PING_MS = 3000;

/**
 * Follows the server's updates. Settles only when the server refuses this tab, with its advice on how to get in.
 * @param {(update: Update) => void} onUpdate
 * @param {() => void} onLost
 */
export async function follow(onUpdate, onLost) {
  let tab = crypto.randomUUID();
  for (;;) {
    try {
      const response = await fetch(`/api/updates?tab=${tab}`, { headers: sessionHeaders() });
      if (response.status === 401) return await response.text();
      if (response.body) for await (const line of linesOf(response.body)) onUpdate(JSON.parse(line));
      // With many tabs open, the server ends the stream after one update.
      await sleep(POLL_MS);
    } catch {
      // An update may have been lost. Under a new name, this tab gets all requests again.
      tab = crypto.randomUUID();
      onLost();
      await sleep(RETRY_MS);
    }
  }
}

/** A request that fails does not say whether it arrived. So the page asks this first, and then knows. */
export async function isServerThere() {
  return (await call('/api/ping', { signal: AbortSignal.timeout(PING_MS) })).failure === undefined;
}

/** @param {Entry} entry @param {Option} option */
export function sendAnswer({ id, digest }, { optionId }) {
  return call('/api/answer', { method: 'POST', body: JSON.stringify({ id, digest, optionId }) });
}

/** @param {Entry} entry */
export function dismiss({ id }) {
  return call(`/api/dismiss?id=${encodeURIComponent(id)}`, { method: 'POST' });
}

/** @param {Entry} entry @param {boolean} reveal */
export function fetchDetails({ id }, reveal) {
  return call(`/api/details?id=${encodeURIComponent(id)}${reveal ? '&reveal' : ''}`, {});
}

/** @param {string} path @param {RequestInit} init @returns {Promise<Reply>} */
async function call(path, init) {
  try {
    return await (await fetch(path, { ...init, headers: sessionHeaders() })).json();
  } catch {
    return { failure: 'no_reply', message: 'acp-broker ui did not reply' };
  }
}

/** @param {number} ms */
function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** @param {ReadableStream<BufferSource>} body */
async function* linesOf(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let partial = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    yield* lines;
  }
}

/**
 * @typedef {{ optionId: string, name: string, kind: string }} Option
 * @typedef {{ kind: 'command' | 'diff' | 'text', label: string, text: string }} Block
 * @typedef {{
 *   id: string, digest: string, createdAt: string, expiresAt: string | null, sessionId: string, cwd: string | null,
 *   agent: string | null, origin: string, tool: string, title: string, reason: string,
 *   parts: { text: string, reason: string }[], options: Option[], details: Block[] | null, detailsBytes: number,
 * }} Entry
 * @typedef {{ outcome: 'allow' | 'deny' | 'cancelled', by: string }} Ending
 * @typedef {Ending & { request: string, at: string, tool: string, title: string, cwd: string | null }} Decided
 * @typedef {{ waiting: string[], added: Entry[], recent: Decided[], warning?: string }} Update
 * @typedef {{ failure?: string, message?: string, details?: Block[] }} Reply
 */

const RETRY_MS = 1500;

// Session storage belongs to this tab and this port, and lasts through a reload.
const issued = document.documentElement.dataset.token;
delete document.documentElement.dataset.token;
if (issued) sessionStorage.setItem('token', issued);
history.replaceState(null, '', '/inbox');
const headers = { authorization: `Bearer ${sessionStorage.getItem('token')}` };

/**
 * Follows the server's updates. Settles only when the server refuses this tab.
 * @param {(update: Update) => void} onUpdate
 * @param {() => void} onLost
 */
export async function follow(onUpdate, onLost) {
  for (;;) {
    try {
      const { status, body } = await fetch('/api/updates', { headers });
      if (status === 401) return;
      if (body) for await (const line of linesOf(body)) onUpdate(JSON.parse(line));
    } catch {
      // Whatever ended the stream, it is tried again.
    }
    onLost();
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** @param {Entry} entry @param {Option} option */
export function sendAnswer({ id, digest }, { optionId }) {
  return call('/api/answer', { method: 'POST', body: JSON.stringify({ id, digest, optionId }) });
}

/** @param {Entry} entry */
export function fetchDetails({ id }) {
  return call(`/api/details?id=${encodeURIComponent(id)}`, {});
}

/** @param {string} path @param {RequestInit} init @returns {Promise<Reply>} */
async function call(path, init) {
  try {
    return await (await fetch(path, { ...init, headers })).json();
  } catch {
    return { failure: 'no_reply', message: 'acp-broker ui did not reply' };
  }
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

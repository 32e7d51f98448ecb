import type { PendingRequests } from '../../authorize/pending.js';
import { type PendingRequest, toolName } from '../../authorize/request.js';
import { codeOf, UsageError } from '../../common/errors.js';
import type { Log } from '../../common/log.js';
import { MAX_TIMER_MS } from '../../common/within.js';
import type { WebhookSettings } from '../../config/keys/inbox.js';
import { duration } from '../view/duration.js';

const AFTER_MS = 60_000;
/** Requests that become due together go in one message. */
const GATHER_MS = 250;
const TIMEOUT_MS = 10_000;
const RETRIES_MS = [2000, 30_000];
const NAMED_REQUESTS = 5;

/** Neither the address nor a header is quoted back: both can hold a secret. */
export function checkWebhook({ url, headers, after = AFTER_MS }: WebhookSettings): void {
  const { protocol = '', username, password } = URL.canParse(url) ? new URL(url) : {};
  if (!/^https?:$/.test(protocol)) throw new UsageError('webhook.url must start with http:// or https://');
  if (username || password) throw new UsageError('webhook.url cannot hold a login; give it in webhook.headers');
  if (!(after >= 0 && after <= MAX_TIMER_MS)) throw new UsageError('webhook.after takes a time of up to 24 days');
  try {
    void new Headers(headers);
  } catch {
    throw new UsageError('webhook.headers has a character that HTTP does not allow');
  }
}

/** Tells a chat or a push service of the requests that have waited a while. Each is told once, with no arguments. */
export class Webhook {
  readonly #settings: WebhookSettings;
  readonly #pending: PendingRequests;
  readonly #machine: string;
  readonly #log: Log;
  readonly #timers: Map<string, NodeJS.Timeout> = new Map();
  readonly #closing: AbortController = new AbortController();
  readonly #due: PendingRequest[] = [];

  constructor(settings: WebhookSettings, pending: PendingRequests, machine: string, log: Log) {
    this.#settings = settings;
    this.#pending = pending;
    this.#machine = machine;
    this.#log = log;
    pending.on('pending', (request) => {
      this.#timers.set(request.id, setTimeout(() => this.#becameDue(request), settings.after ?? AFTER_MS).unref());
    });
    pending.on('answered', ({ id }) => {
      clearTimeout(this.#timers.get(id));
      this.#timers.delete(id);
    });
  }

  close(): void {
    this.#closing.abort();
  }

  #becameDue(request: PendingRequest): void {
    if (this.#due.push(request) === 1) setTimeout(() => void this.#tell(this.#due.splice(0)), GATHER_MS).unref();
  }

  async #tell(requests: readonly PendingRequest[], tries: number = 0): Promise<void> {
    const waiting = requests.filter(({ id }) => this.#pending.get(id));
    const fault = waiting.length > 0 ? await this.#post(messageAbout(waiting, this.#machine)) : undefined;
    if (fault === undefined || this.#closing.signal.aborted) return;
    // The address is not logged: for Slack and ntfy it is the secret.
    this.#log.warn({ cause: fault }, 'the webhook did not take a message');
    const delay = RETRIES_MS[tries];
    if (delay !== undefined) setTimeout(() => void this.#tell(waiting, tries + 1), delay).unref();
  }

  /** Gives the cause if it fails. */
  async #post(text: string): Promise<string | undefined> {
    const { url, format, headers } = this.#settings;
    const isJson = format === undefined ? new URL(url).hostname === 'hooks.slack.com' : format === 'json';
    try {
      const response = await fetch(url, {
        method: 'POST',
        headers,
        body: isJson ? new Blob([JSON.stringify({ text })], { type: 'application/json' }) : text,
        redirect: 'manual',
        signal: AbortSignal.any([this.#closing.signal, AbortSignal.timeout(TIMEOUT_MS)]),
      });
      await response.body?.cancel();
      return response.ok ? undefined : `status ${response.status}`;
    } catch (error) {
      return (error instanceof Error && codeOf(error.cause)) || 'no reply';
    }
  }
}

function messageAbout(requests: readonly PendingRequest[], machine: string): string {
  const lines = requests.slice(0, NAMED_REQUESTS).map(({ id, action, agent, createdAt }) => {
    const waited = duration(Date.now() - Date.parse(createdAt));
    const asker = plain(agent?.split('/').at(-1) ?? 'an agent');
    return `${asker} on ${plain(machine)} has waited ${waited} for approval of ${plain(toolName(action))} (request ${id})`;
  });
  const more = requests.length - lines.length;
  return [...lines, ...(more > 0 ? [`and ${more} more`] : [])].join('\n');
}

/** A server chooses its tools' names, and Slack would act on one such as `<!channel>`. */
function plain(name: string): string {
  return name.replace(/[^\w.-]/g, '_').slice(0, 80);
}

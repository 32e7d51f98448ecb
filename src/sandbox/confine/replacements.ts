import { parse } from 'unbash';
import type { Session } from '../../acp/session.js';
import type { SessionsView } from '../../acp/sessions.js';
import type { Message, RequestId } from '../../acp/wire/message.js';
import { BoundedMap } from '../../common/bounded-map.js';
import { arrayAt, at, stringAt } from '../../common/json.js';

/** Background commands report long after they started, so more is kept than a turn needs. */
const MAX_REMEMBERED = 500;
/** Where a frame has its tool call, in either version of ACP. */
const CALL_PATHS = [['update'], ['toolCall'], ['subject', 'toolCall'], ['subject']];

interface Replacement {
  readonly original: string;
  readonly command: string;
  /** It runs in plan mode, where it can change nothing, and no rule of the agent's could ask about it. */
  readonly onlyLooks: boolean;
}

/** The commands that were replaced, by session and tool call. The host and the policy see them as the model wrote them. */
export class Replacements {
  readonly #bySession: WeakMap<Session, BoundedMap<string, Replacement>> = new WeakMap();

  constructor(
    private readonly sessions: SessionsView,
    /** Hears of each request for permission to run a replacement, and nothing else. */
    private readonly onRequest: (session: Session, id: RequestId, toolCallId: string, onlyLooks: boolean) => void,
  ) {}

  add(session: Session, toolCallId: string, replacement: Replacement): void {
    if (!this.#bySession.has(session)) this.#bySession.set(session, new BoundedMap(MAX_REMEMBERED));
    this.#bySession.get(session)!.set(toolCallId, replacement);
  }

  /** The text of an agent's frame with the model's command in place of its replacement, if it holds one. */
  restore({ text, value, method, params, id: requestId }: Message): string | undefined {
    if (!text.includes('client.sh')) return undefined;
    const call = CALL_PATHS.map((path) => at(params, ...path)).find((found) => found !== undefined);
    // Codex names a command's terminal after its tool call.
    const id = stringAt(call, 'toolCallId') ?? stringAt(call, 'terminalId') ?? '';
    const session = this.sessions.of(stringAt(params, 'sessionId') ?? '');
    const replacement = session && this.#bySession.get(session)?.get(id);
    if (replacement === undefined) return undefined;
    const { original, command } = replacement;
    const isCommand = (shown: string | undefined): boolean => shown === command || unquoted(shown) === command;
    const isRequest = method === 'session/request_permission' && requestId !== undefined;
    const asked = stringAt(call, 'rawInput', 'command') ?? stringAt(call, 'command');
    if (isRequest && isCommand(asked)) this.onRequest(session!, requestId, id, replacement.onlyLooks);
    return JSON.stringify(value, (key, shown: unknown) => {
      if (typeof shown !== 'string') return shown;
      // The policy judges `command`, so that changes only as a whole. Elsewhere an error message may quote it.
      if (key === 'command' || key === 'title') return isCommand(shown) ? original : shown;
      return shown.replaceAll(command, () => original);
    });
  }
}

/** Codex's adapter shows some scripts as one quoted word. */
function unquoted(text: string | undefined): string | undefined {
  if (text === undefined || !/^['"]/.test(text)) return undefined;
  const word = at(arrayAt(parse(text), 'commands')[0], 'command', 'name') as
    { text?: string; value?: string } | undefined;
  return word?.text === text ? word.value : undefined;
}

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
  /** Settles when the agent's shell has asked the broker to run it. */
  readonly started: Promise<void>;
}

interface Listeners {
  /** Hears of each request for permission to run a replacement, and nothing else. */
  requested(session: Session, id: RequestId, toolCallId: string, onlyLooks: boolean): void;
  /** The agent says that a replaced command has completed. */
  completed(session: Session, started: Promise<void>): void;
}

/** The commands that were replaced, by session and tool call. The host and the policy see them as the model wrote them. */
export class Replacements {
  readonly #bySession: WeakMap<Session, BoundedMap<string, Replacement>> = new WeakMap();

  constructor(
    private readonly sessions: SessionsView,
    private readonly listeners: Listeners,
  ) {}

  add(session: Session, toolCallId: string | undefined, replacement: Replacement): void {
    if (!this.#bySession.has(session)) this.#bySession.set(session, new BoundedMap(MAX_REMEMBERED));
    const key = toolCallId ?? this.#onlyCallOf(session, replacement.original) ?? replacement.command;
    this.#bySession.get(session)!.set(key, replacement);
  }

  /** The text of an agent's frame with the model's command in place of its replacement, if it holds one. */
  restore({ text, value, method, params, id: requestId }: Message): string | undefined {
    const session = this.sessions.of(stringAt(params, 'sessionId') ?? '');
    const replaced = session && this.#bySession.get(session);
    if (session === undefined || replaced === undefined) return undefined;
    const call = CALL_PATHS.map((path) => at(params, ...path)).find((found) => found !== undefined);
    // Codex names a command's terminal after its tool call.
    const id = stringAt(call, 'toolCallId') ?? stringAt(call, 'terminalId') ?? '';
    const ofCall = replaced.get(id);
    if (ofCall && at(call, 'status') === 'completed') this.listeners.completed(session, ofCall.started);
    if (!text.includes('client.sh')) return undefined;
    // One replacement can be the start of a later one, whose channel has a higher number.
    const isQuoted = ({ command }: Replacement): boolean => text.includes(JSON.stringify(command).slice(1, -1));
    const replacement = ofCall ?? [...replaced].findLast(([key, each]) => key === each.command && isQuoted(each))?.[1];
    if (replacement === undefined) return undefined;
    const { original, command } = replacement;
    const isCommand = (shown: string | undefined): boolean => shown === command || unquoted(shown) === command;
    const isRequest = method === 'session/request_permission' && requestId !== undefined;
    const asked = stringAt(call, 'rawInput', 'command') ?? stringAt(call, 'command');
    if (isRequest && isCommand(asked)) this.listeners.requested(session, requestId, id, replacement.onlyLooks);
    return JSON.stringify(value, (key, shown: unknown) => {
      if (typeof shown !== 'string') return shown;
      // The policy judges `command`, so that changes only as a whole. A title or an error message may quote it.
      if (isCommand(shown)) return original;
      return key === 'command' ? shown : shown.replaceAll(command, () => original);
    });
  }

  /** The hooks of Copilot and Qwen give no id. Their frames do, if one open call alone has this command. */
  #onlyCallOf(session: Session, command: string): string | undefined {
    const calls = this.sessions.openCalls(session);
    const [call, rival] = calls.filter(({ action }) => action.kind === 'shell' && action.command === command);
    return rival === undefined && !this.#bySession.get(session)!.has(call?.toolCallId ?? '')
      ? call?.toolCallId
      : undefined;
  }
}

/** Codex's adapter shows some scripts as one quoted word. */
function unquoted(text: string | undefined): string | undefined {
  if (text === undefined || !/^['"]/.test(text)) return undefined;
  const word = at(arrayAt(parse(text), 'commands')[0], 'command', 'name') as
    { text?: string; value?: string } | undefined;
  return word?.text === text ? word.value : undefined;
}

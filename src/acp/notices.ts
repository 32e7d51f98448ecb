import { markdownLine } from '../common/markdown.js';
import type { AgentView } from './connected-agent.js';
import { messageFrame } from './own-messages.js';
import type { Session } from './session.js';
import type { SessionOrderedWriter } from './wire/session-order.js';

/** Tells the person in a session what they must not miss, such as a guard that is off. Hosts hide the log. */
export class Notices {
  /** For each session, every text so far and whether it has been shown. */
  readonly #texts: WeakMap<Session, Map<string, boolean>> = new WeakMap();

  constructor(
    private readonly agent: AgentView,
    private readonly toHost: Pick<SessionOrderedWriter, 'writeInOrder'>,
  ) {}

  /**
   * Says it once in this session: now if a turn is running, and otherwise when the next begins. `text` is plain, but
   * for what stands in backticks.
   */
  tell(session: Session, text: string): void {
    const texts = this.#texts.get(session) ?? new Map<string, boolean>();
    this.#texts.set(session, texts);
    if (!texts.has(text)) texts.set(text, false);
    if (session.turns > 0) this.turnBegan(session);
  }

  /** For the reply to what a person has just done, which is of no use a turn later. */
  tellNow(session: Session, text: string): void {
    const message = `\n\n**acp-broker:** ${markdownLine(text)}\n\n`;
    this.toHost.writeInOrder(session.id, messageFrame(this.agent, session.id, message));
  }

  /** A host may drop a message that comes outside a turn. */
  turnBegan(session: Session): void {
    const texts = this.#texts.get(session);
    for (const [text, isShown] of texts ?? []) {
      if (isShown) continue;
      texts!.set(text, true);
      this.tellNow(session, text);
    }
  }
}

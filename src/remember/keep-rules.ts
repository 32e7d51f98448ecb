// Kandev has one "Always allow" button, which shows no label and picks the session's rule. So the broker says what a
// host's answer has remembered, and offers a command that keeps it for the project.
import { typedCommand } from '../acp/command-list.js';
import type { Session } from '../acp/session.js';
import type { Message } from '../acp/wire/message.js';
import type { Remembered } from '../authorize/request.js';
import { messageOf } from '../common/errors.js';
import { markdownLine, quoted } from '../common/markdown.js';
import type { Feature, FeatureContext } from '../feature.js';
import type { RememberedRules } from './remembered-rules.js';

const NAME = 'keep-rules';
const COMMAND = { name: NAME, description: 'Keep the rules of your last answer for this project (acp-broker)' };

export class KeepRules implements Feature {
  readonly #context: FeatureContext;
  readonly #remembered: RememberedRules;
  /** The rules that each session was last told of, and that are not stored. */
  readonly #lastTold: WeakMap<Session, readonly string[]> = new WeakMap();

  constructor(context: FeatureContext, remembered: RememberedRules) {
    this.#context = context;
    this.#remembered = remembered;
    const { authorizer, commands, sessions } = context;
    commands.add((session) => (this.#lastTold.has(session) ? [COMMAND] : []));
    authorizer.pending.on('answered', ({ sessionId }, answer) => {
      const session = sessions.of(sessionId);
      if (session && answer.by === 'host' && answer.remembered) this.#tell(session, answer.remembered);
    });
  }

  answerPrompt(session: Session, prompt: Message): Promise<string> | undefined {
    if (typedCommand(prompt)?.name !== NAME || !this.#remembered.policyFor(session).settings.remember) return undefined;
    return Promise.resolve(markdownLine(this.#keep(session)));
  }

  #tell(session: Session, { forSession, fault }: Remembered): void {
    if (forSession.length === 0) return;
    const { commands, notices } = this.#context;
    this.#lastTold.set(session, forSession);
    commands.changed(session);
    notices.tell(
      session,
      fault === undefined
        ? `remembered ${listed(forSession)} for this session. Type \`/${NAME}\` to keep that for the project.`
        : notStored(forSession, fault),
    );
  }

  #keep(session: Session): string {
    const rules = this.#lastTold.get(session);
    if (rules === undefined)
      return 'No rule of this session waits to be kept. `acp-broker rules` lists those that are.';
    try {
      this.#remembered.addForProject(session, rules);
    } catch (error) {
      return `acp-broker ${notStored(rules, messageOf(error))}`;
    }
    this.#lastTold.delete(session);
    this.#context.commands.changed(session);
    return `Kept ${listed(rules)} for this project. \`acp-broker rules\` lists and forgets rules.`;
  }
}

function notStored(rules: readonly string[], fault: string): string {
  return `could not store ${listed(rules)} for the project, so that holds for this session only (${fault}). Type \`/${NAME}\` to try again.`;
}

function listed(rules: readonly string[]): string {
  return rules.map(quoted).join(', ');
}

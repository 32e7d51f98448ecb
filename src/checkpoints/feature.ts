// Undo: a checkpoint before each call that may change files, so that what runs unasked can lose no work.
import { typedCommand } from '../acp/command-list.js';
import type { Session } from '../acp/session.js';
import { elementsAt, setMember } from '../acp/wire/json-text.js';
import type { Message } from '../acp/wire/message.js';
import type { Call } from '../authorize/call.js';
import type { Safeguard } from '../authorize/checkpointing.js';
import type { Ruling } from '../authorize/request.js';
import { arrayAt } from '../common/json.js';
import { approvesChanges, checkpointStoreFolder } from '../config/checkpoints.js';
import type { Feature, FeatureContext } from '../feature.js';
import { hooksOf } from '../hooks/index.js';
import { limitsOf } from './limits.js';
import type { Workspace } from './recorder.js';
import { changesNoFile } from './session/reach.js';
import { SessionCheckpoints } from './session/session-checkpoints.js';
import { WorkspaceThread } from './session/thread.js';
import { answerUndo, UNDO_HINT } from './session/undo-command.js';
import { takeNotes } from './store/notes.js';

const PROMPT_PATH = ['params', 'prompt'];

export function load(): (context: FeatureContext) => Feature {
  return (context) => new Checkpoints(context);
}

class Checkpoints implements Feature {
  readonly #context: FeatureContext;
  readonly #store: string = checkpointStoreFolder();
  readonly #sessions: Map<Session, SessionCheckpoints> = new Map();
  /** Sessions in the same folders share a thread, and with it what is known of the files. */
  readonly #threads: Map<string, WorkspaceThread> = new Map();
  readonly #undoing: WeakMap<Session, Promise<unknown>> = new WeakMap();
  readonly #closing: Set<Promise<void>> = new Set();

  constructor(context: FeatureContext) {
    this.#context = context;
    const { authorizer, commands, sessions } = context;
    authorizer.checkpointWith((call, session, ruling) => this.#take(call, session, ruling));
    authorizer.pending.on('pending', ({ sessionId, toolCallId }) => {
      if (toolCallId !== undefined) this.#sessions.get(sessions.of(sessionId)!)?.callPaused(toolCallId);
    });
    const description = "Take back the last turn's changes to files and git (acp-broker)";
    commands.add((session) =>
      this.#isOn(session) ? [{ name: this.#commandName(session), description, hint: UNDO_HINT }] : [],
    );
    hooksOf(context).afterCalls = async (session, toolCallIds) => {
      await this.#sessions.get(session)?.callsEnded(toolCallIds);
      return this.#sessions.get(session)?.takeNotes().join(' ');
    };
  }

  sessionOpened(session: Session): void {
    if (this.#isOn(session)) this.#of(session);
  }

  toolCallEnded(session: Session, toolCallId: string): void {
    void this.#sessions.get(session)?.callsEnded([toolCallId]);
  }

  turnEnded(session: Session): void {
    this.#sessions.get(session)?.turnEnded();
  }

  answerPrompt(session: Session, prompt: Message): Promise<string> | undefined {
    const typed = typedCommand(prompt);
    const isOurs = typed?.name === 'broker-undo' || typed?.name === this.#commandName(session);
    if (!isOurs || !this.#isOn(session)) return undefined;
    const reply = answerUndo(this.#commandName(session), typed.input, session, this.#of(session).thread);
    this.#undoing.set(session, reply);
    return reply;
  }

  /** Tells the model of a loss or an undo that it has not heard of. */
  async editPrompt(session: Session, prompt: Message): Promise<string | undefined> {
    const checkpoints = this.#sessions.get(session);
    if (checkpoints === undefined) return undefined;
    await this.#undoing.get(session);
    if (session.turns === 0) checkpoints.turnStarted();
    // An agent would take more text for the arguments of its own command.
    if (typedCommand(prompt) !== undefined || arrayAt(prompt.value, ...PROMPT_PATH).length === 0) return undefined;
    const notes = [...checkpoints.takeNotes(), ...takeNotes({ folder: this.#store }, session.id)];
    if (notes.length === 0) return undefined;
    const blocks = [
      ...elementsAt(prompt.text, PROMPT_PATH),
      JSON.stringify({ type: 'text', text: `\n\n${notes.join('\n')}` }),
    ];
    return setMember(prompt.text, PROMPT_PATH, `[${blocks.join(',')}]`);
  }

  sessionClosed(session: Session): void {
    const checkpoints = this.#sessions.get(session);
    if (checkpoints === undefined) return;
    this.#sessions.delete(session);
    const closed = Promise.all([this.#undoing.get(session), checkpoints.close()]).then(() =>
      this.#release(checkpoints.thread),
    );
    this.#closing.add(closed);
    void closed.then(() => this.#closing.delete(closed));
  }

  async close(): Promise<void> {
    await Promise.all(this.#closing);
  }

  #take(call: Call, session: Session, ruling: Ruling): Promise<Safeguard> | undefined {
    const { config, sessions } = this.#context;
    if (config.checkpoints === false || changesNoFile(call, session, ruling) || sessions.of(session.id) !== session)
      return undefined;
    // A rule for an MCP tool does not say whether that changes files, so it starts nothing until it approves a call.
    const isByRule = ruling.verdict === 'allow' && ruling.cause === 'rule';
    return isByRule || this.#isOn(session) ? this.#of(session).take(call, ruling) : undefined;
  }

  #isOn(session: Session): boolean {
    const { config, authorizer } = this.#context;
    return this.#sessions.has(session) || approvesChanges(config, authorizer.policyFor(session));
  }

  #of(session: Session): SessionCheckpoints {
    const known = this.#sessions.get(session);
    if (known) return known;
    const { config, commands } = this.#context;
    const folders = [...session.additionalDirectories, ...(config.sandbox?.write ?? [])];
    const workspace: Workspace = { store: this.#store, cwd: session.cwd, folders, limits: limitsOf(config) };
    const key = JSON.stringify(workspace);
    const thread = this.#threads.get(key) ?? new WorkspaceThread(workspace);
    this.#threads.set(key, thread);
    thread.users++;
    const checkpoints = new SessionCheckpoints(this.#context, session, thread, () => this.#commandName(session));
    this.#sessions.set(session, checkpoints);
    commands.changed(session);
    return checkpoints;
  }

  async #release(thread: WorkspaceThread): Promise<void> {
    if (--thread.users > 0) return;
    for (const [key, each] of this.#threads) if (each === thread) this.#threads.delete(key);
    await thread.stop();
  }

  #commandName(session: Session): string {
    return this.#context.commands.isAgents(session, 'undo') ? 'broker-undo' : 'undo';
  }
}

import type { Session } from '../acp/session.js';
import type { Opinion, Request } from '../authorize/call.js';
import { explain, type Outcome } from '../authorize/outcome.js';
import { type Ruling, toolName } from '../authorize/request.js';
import { BoundedMap } from '../common/bounded-map.js';
import { stringAt } from '../common/json.js';
import type { FeatureContext } from '../feature.js';
import { type Action, underConfinement } from '../policy/action.js';
import type { HookedCall, Verdict } from './agents/agent-hook.js';
import type { Hooks } from './index.js';
import { rejectsUnanswered } from './rejection-notes.js';
import { isSearch, metBy, withoutGuardedFiles } from './search.js';

const PASS: Verdict = { kind: 'pass' };
const MAX_ANSWERED = 64;
const MAX_TITLE_LENGTH = 1000;
const OWN_RULE_ASKS: Opinion = { effect: 'ask', note: "An ask rule in the agent's own settings may apply." };
const NOT_REPLACED = 'The command has not run: the agent would have run it outside the sandbox. Tell the user.';
const MODE_UNCONFINED =
  'Qwen Code has let no hook replace a command, as in its modes `yolo` and `plan`, so that command is not confined. In its other modes, commands run confined and need no prompt.';

/** One request of a hook. */
export interface HookRequest {
  readonly call: HookedCall;
  readonly session: Session;
  readonly signal: AbortSignal;
}

/** Takes hooked calls to the authorizer, and turns each outcome into what the hook is to do. */
export class HookedCalls {
  readonly #context: FeatureContext;
  readonly #hooks: Hooks;
  /** Commands and patches that a person has approved or a feature has replaced. Being here approves nothing. */
  readonly #alreadyAnswered: WeakMap<Session, BoundedMap<string, true>> = new WeakMap();
  readonly #approvedSearches: BoundedMap<string, Ruling['cause']> = new BoundedMap(MAX_ANSWERED);
  /** Each replacement that Qwen has yet to run, and its original. Both start with the session's id. */
  readonly #replaced: BoundedMap<string, string> = new BoundedMap(MAX_ANSWERED);

  constructor(context: FeatureContext, hooks: Hooks) {
    this.#context = context;
    this.#hooks = hooks;
  }

  /** The agent is about to use a tool. */
  async beforeCall(asked: HookRequest): Promise<Verdict> {
    const { call, session } = asked;
    const handled = await (call.afterPermission ? this.#checkReplaced(asked) : this.#handleShell(asked));
    if (handled) return handled;
    // Claude always asks before it leaves plan mode, and that request is judged like any other.
    if (this.#context.config.enforce === 'off' || call.action.name === 'ExitPlanMode') return PASS;

    const { hook } = this.#hooks.installation;
    const { rules } = this.#context.authorizer.policyFor(session);
    const credentials = await this.#credentialsInSearch(asked);
    const narrowed = credentials && withoutGuardedFiles(call, session, { rules, credentials }, hook!);
    // The model can mend such a search itself, so no person is asked.
    if (narrowed?.advice && credentials!.length > 0)
      return { kind: 'block', message: `The search would print a credential. ${narrowed.advice}` };
    const outcome = await this.#authorize(asked, narrowed?.action ?? call.action);
    // A person who approves a search of what a wall or an ask rule guards means that to be searched.
    if (narrowed && outcome.verdict === 'allow' && outcome.answer && isGuard(outcome.ruling)) {
      this.#approvedSearches.set(searchKey(asked), outcome.ruling.cause);
      const denials = rules.filter(({ verdict }) => verdict === 'deny');
      return { kind: 'pass', input: withoutGuardedFiles(call, session, { rules: denials, credentials }, hook!)?.input };
    }
    if (narrowed) this.#approvedSearches.delete(searchKey(asked));
    const verdict = verdictOf(outcome);
    if (verdict.kind === 'pass') return { kind: 'pass', input: narrowed?.input };
    return narrowed?.advice ? { kind: 'block', message: `${verdict.message} ${narrowed.advice}` } : verdict;
  }

  /**
   * Codex is about to ask, and offers no way to refuse that lets its turn go on. Under a config, and where the broker
   * may have to refuse in a person's place, the question is therefore settled here, and Codex's own request then finds
   * the answer. The same goes for Qwen, whose commands can also be replaced only here.
   */
  async beforePrompt(asked: HookRequest): Promise<Verdict> {
    const { config, authorizer } = this.#context;
    const { call, session } = asked;
    const { runsAfterRequest } = this.#hooks.installation.hook!;
    // In plan mode, Qwen takes no new input.
    const handled = runsAfterRequest && !call.planning ? await this.#handleShell(asked) : undefined;
    if (handled) return handled;
    const mayRefuse = rejectsUnanswered(config) || authorizer.policyFor(session).settings.walls === true;
    if (!mayRefuse && !runsAfterRequest) return PASS;
    if (this.#alreadyAnswered.get(session)?.delete(stringAt(call.input, 'command') ?? '')) return PASS;
    const foreseen = await authorizer.authorize(call.action, session, { entry: 'dry' });
    if (foreseen.ruling?.verdict === 'allow') return PASS;
    if (!mayRefuse && foreseen.verdict === 'pass' && !foreseen.isRestricted) return PASS;
    return verdictOf(await authorizer.authorize(call.action, session, requestOf(asked, call.action)));
  }

  /** Those of a search's files that a wall or a deny or ask rule guards. */
  async guardedAmong(paths: readonly string[], asked: HookRequest): Promise<string[]> {
    const read: Action = { kind: 'read', paths, nameSource: 'kind', origin: asked.call.action.origin };
    const outcome = await this.#context.authorizer.authorize(read, asked.session, { entry: 'dry' });
    if (outcome.verdict === 'pass' && !outcome.isRestricted) return [];
    const { verdict, cause } = outcome.ruling ?? {};
    const isApproved = verdict === 'ask' && cause === this.#approvedSearches.get(searchKey(asked));
    if (paths.length <= 1) return isApproved ? [] : [...paths];
    // Few files are guarded, so halving finds them in few decisions.
    const half = paths.length >> 1;
    const halves = [paths.slice(0, half), paths.slice(half)];
    return (await Promise.all(halves.map((part) => this.guardedAmong(part, asked)))).flat();
  }

  /**
   * The hook cannot replace this command, as when a skill runs one while it loads. So beside a sandbox it counts as a
   * command that asks to run outside, unless it is proven to only read.
   */
  async beforeUnconfinable(asked: HookRequest): Promise<Verdict> {
    const { config, authorizer } = this.#context;
    const { action } = asked.call;
    const mayConfine = action.kind === 'shell' && this.#hooks.shellHandler !== undefined;
    if (mayConfine && !(await authorizer.provesRead(action, asked.session)))
      return verdictOf(await this.#authorize(asked, underConfinement(action, true), { restrictionsOnly: false }));
    return config.enforce === 'off' ? PASS : verdictOf(await this.#authorize(asked, action));
  }

  /** The credentials that a search has to be told to leave out. Without an answer, it is judged as it stands. */
  async #credentialsInSearch({ call, session }: HookRequest): Promise<readonly string[] | undefined> {
    const { authorizer } = this.#context;
    const isNeeded = authorizer.policyFor(session).settings.walls && !this.#hooks.installation.hook!.filtersSearches;
    if (!isNeeded || !isSearch(call.action)) return [];
    const { ruling } = await authorizer.authorize(call.action, session, { entry: 'dry' });
    return ruling?.credentials && metBy(call, ruling.credentials);
  }

  async #handleShell(asked: HookRequest): Promise<Verdict | undefined> {
    const { call, session, signal } = asked;
    const { toolCallId, input, planning } = call;
    const action = call.inSandbox ?? call.action;
    if (action.kind !== 'shell') return undefined;
    const { hook } = this.#hooks.installation;
    const mayAsk = (): boolean => hook!.mayAskAbout?.(action.command, session, this.#context.agent) === true;
    const authorize = (other: Action = action, request?: Partial<Request>): Promise<Outcome> =>
      this.#authorize(asked, other, { ...(mayAsk() && { review: () => OWN_RULE_ASKS }), ...request });
    const answer = await this.#hooks.shellHandler?.({
      session,
      action,
      toolCallId,
      input,
      planning,
      signal,
      authorize,
    });
    if (answer?.kind !== 'replace') return answer;
    if (hook!.runsAfterRequest)
      this.#replaced.set(`${session.id} ${answer.command}`, `${session.id} ${action.command}`);
    else this.#noteAnswered(session, answer.command);
    return { kind: 'pass', input: { ...input, command: answer.command }, skipPrompt: answer.skipPrompt };
  }

  /** Qwen is about to run a command, and it is too late to replace it. */
  async #checkReplaced(asked: HookRequest): Promise<Verdict | undefined> {
    const { config, notices } = this.#context;
    const { call, session } = asked;
    if (call.action.kind !== 'shell' || this.#hooks.shellHandler === undefined) return undefined;
    const key = `${session.id} ${call.action.command}`;
    if (this.#replaced.delete(key)) return PASS;
    const [ignored] = [...this.#replaced].find(([, original]) => original === key) ?? [];
    if (ignored !== undefined && this.#replaced.delete(ignored)) return { kind: 'block', message: NOT_REPLACED };
    notices.tell(session, MODE_UNCONFINED);
    return config.confine === true ? this.beforeUnconfinable(asked) : undefined;
  }

  async #authorize(asked: HookRequest, action: Action, more?: Partial<Request>): Promise<Outcome> {
    const { config, authorizer } = this.#context;
    const { call, session } = asked;
    // A question goes to a person anyway.
    const restrictionsOnly = config.enforce !== 'all' || call.isBookkeeping || action.kind === 'question';
    const outcome = await authorizer.authorize(action, session, {
      ...requestOf(asked, action),
      restrictionsOnly,
      ...more,
    });
    if (outcome.verdict === 'allow' && outcome.answer) this.#noteAnswered(session, stringAt(call.input, 'command'));
    return outcome;
  }

  #noteAnswered(session: Session, command: string | undefined): void {
    if (command === undefined) return;
    if (!this.#alreadyAnswered.has(session)) this.#alreadyAnswered.set(session, new BoundedMap(MAX_ANSWERED));
    this.#alreadyAnswered.get(session)!.set(command, true);
  }
}

function requestOf({ call, signal }: HookRequest, action: Action): Request {
  const { toolCallId, aliases, input, afterPermission, isBookkeeping } = call;
  const locations = 'paths' in action ? action.paths.map((path) => ({ path })) : undefined;
  return {
    entry: 'hook',
    afterPermission,
    isBookkeeping,
    toolCallId,
    aliases,
    signal,
    details: { title: titleOf(action), rawInput: input, locations },
  };
}

function isGuard({ cause }: Ruling): boolean {
  return cause === 'rule' || cause === 'wall';
}

function searchKey({ call, session }: HookRequest): string {
  return `${session.id} ${call.toolCallId}`;
}

function titleOf(action: Action): string {
  if (action.kind === 'shell') return action.command;
  const target = 'paths' in action ? action.paths.join(', ') : action.kind === 'fetch' ? action.url : '';
  return `${toolName(action)} ${target}`.trim().slice(0, MAX_TITLE_LENGTH);
}

/** An approval is no more than a pass: the agent's own rules, and its plan mode, still have their say. */
function verdictOf(outcome: Outcome): Verdict {
  return outcome.verdict === 'allow' || outcome.verdict === 'pass'
    ? PASS
    : { kind: 'block', message: explain(outcome) };
}

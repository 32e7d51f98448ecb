// What other features can do with the hook.
import type { Session } from '../acp/session.js';
import type { Outcome } from '../authorize/outcome.js';
import type { JsonObject } from '../common/json.js';
import type { FeatureContext } from '../feature.js';
import type { Action } from '../policy/action.js';
import { HookInstallation } from './installation.js';

/** A shell command that the hook has stopped before it runs. Anything on this machine can make one up. */
export interface HookedCommand {
  readonly session: Session;
  /** Its `cwd` is the folder that the command would really start in. */
  readonly action: Action & { readonly kind: 'shell' };
  readonly toolCallId: string | undefined;
  /** The tool's own input. */
  readonly input: JsonObject;
  /** The agent is in its plan mode. */
  readonly planning: boolean;
  /** Aborts when the agent no longer waits. */
  readonly signal: AbortSignal;
  /** Takes this call, or `action` in its name, to the authorizer. By default, `--enforce` sets `restrictionsOnly`. */
  authorize(
    action?: Action,
    request?: Partial<Parameters<FeatureContext['authorizer']['authorize']>[2]>,
  ): Promise<Outcome>;
}

export type HookAnswer =
  | { readonly kind: 'pass' }
  | { readonly kind: 'block'; readonly message: string }
  /** With `skipPrompt` the agent does not ask about the new command, even in plan mode. Its own deny rules still hold. */
  | { readonly kind: 'replace'; readonly command: string; readonly skipPrompt?: boolean };

/** Gives `undefined` to have the command decided as usual. A throw blocks it. */
export type ShellHandler = (command: HookedCommand) => Promise<HookAnswer | undefined>;

/** Gives what the model is to be told now that these tool calls are over. */
export type AfterCalls = (session: Session, toolCallIds: readonly string[]) => Promise<string | undefined>;

export class Hooks {
  readonly installation: HookInstallation;
  shellHandler: ShellHandler | undefined;
  afterCalls: AfterCalls | undefined;
  /** Hears that a turn has shown the session's hook to be missing. */
  onMissing: ((session: Session) => void) | undefined;

  constructor(context: FeatureContext) {
    this.installation = new HookInstallation(context);
  }

  /** Why it is not certain that each shell command passes the hook and can be replaced, in this session or in any. */
  whyNotInForce(session?: Session): string | undefined {
    return this.installation.whyNotInForce(session);
  }

  handleShell(handler: ShellHandler): void {
    this.shellHandler = handler;
  }
}

const byBroker = new WeakMap<FeatureContext, Hooks>();

/** The same object for every feature of one broker, whichever starts first. */
export function hooksOf(context: FeatureContext): Hooks {
  if (!byBroker.has(context)) byBroker.set(context, new Hooks(context));
  return byBroker.get(context)!;
}

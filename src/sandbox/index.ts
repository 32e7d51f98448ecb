// What the rest of the broker may use of the sandbox.
import type { Config } from '../config/config.js';
import type { Policy } from '../policy/policy.js';

export { CLIENT_COMMAND } from './confine/client-command.js';

/** Why this machine has no sandbox, as words to follow an option's name. It runs a command to find out. */
export async function whyNoSandbox(): Promise<string | undefined> {
  return (await import('./start-check.js')).whyNoSandbox();
}

/** Runs one command in a project, and gives what was hidden from it. Throws the cause if it did not run. */
export async function trySandbox(cwd: string, config: Config, policy: Policy): Promise<readonly string[]> {
  return (await import('./trial.js')).trySandbox(cwd, config, policy);
}

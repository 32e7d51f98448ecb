// What the rest of the broker may use of the sandbox.

/** Why this machine has no sandbox, as words to follow an option's name. It runs a command to find out. */
export async function whyNoSandbox(): Promise<string | undefined> {
  return (await import('./start-check.js')).whyNoSandbox();
}

import { spawn } from 'node:child_process';
import { type Exit, started } from './start-agent.js';

/** A host talks through pipes. At a terminal there is a person, sent by the host to log in or trying the agent out. */
export function isAtTerminal(): boolean {
  return process.stdin.isTTY && process.stdout.isTTY;
}

/** Runs the agent on the broker's own terminal. No protocol is spoken there, so the broker decides nothing. */
export async function handOver([command = '', ...args]: readonly string[], env: NodeJS.ProcessEnv): Promise<Exit> {
  // The terminal sends Ctrl-C and Ctrl-\ to the agent too, which may well go on running. One can come as it starts.
  for (const signal of ['SIGINT', 'SIGQUIT']) process.on(signal, () => {});
  const { child, exited } = await started(command, () => spawn(command, args, { stdio: 'inherit', env }));
  for (const signal of ['SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2'] as const)
    process.on(signal, () => child.kill(signal));
  return exited;
}

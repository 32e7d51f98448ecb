import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { BIN } from './cli.js';
import { until, within } from './wait.js';

/** Runs a shell command on a real pseudo-terminal, with `broker` standing for the built command. */
export function terminal(command: string, env: Record<string, string>) {
  const line = `broker() { "$NODE" "$BIN" "$@"; }; ${command}`;
  const args = process.platform === 'darwin' ? ['-q', '/dev/null', 'sh', '-c', line] : ['-qec', line, '/dev/null'];
  const child = spawn('script', args, { env: { ...env, SHELL: '/bin/sh', NODE: process.execPath, BIN } });
  onTestFinished(() => void child.kill('SIGKILL'));
  const closed = once(child, 'close');
  let screen = '';
  child.stdout.on('data', (chunk) => (screen += chunk));
  return {
    screen: () => screen,
    type: async (prompt: string, keys: string) => {
      await until(`"${prompt}" on the terminal`, () => screen.includes(prompt));
      child.stdin.write(keys);
    },
    ended: async () => (await within('the terminal to close', closed, 60_000))[0],
  };
}

import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';

// The read fails only if the pipe closes with no line in it, as when the broker is killed. Until then this costs one
// sleeping shell, and no second Node.
const SCRIPT = 'read -r released || exec "$@"';

/** Ends a child's process tree if this process dies without doing so. Gives the function that calls the watch off. */
export function startWatchdog(pid: number, mark: string): () => void {
  const reaper = fileURLToPath(new URL('../../dist/process/process-reaper.js', import.meta.url));
  const args = ['-c', SCRIPT, 'acp-broker-watchdog', process.execPath, reaper, String(pid), mark];
  // In a process group of its own, it survives a kill of the broker's group.
  const watchdog = spawn('/bin/sh', args, { cwd: '/', detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  // Without a shell there is no watchdog, and the child is still stopped on every orderly exit.
  watchdog.on('error', () => {}).unref();
  watchdog.stdin?.on('error', () => {});
  return () => void watchdog.stdin?.end('\n');
}

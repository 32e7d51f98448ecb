import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** Whether this process has a terminal whose keyboard belongs to another job, as after `command &`. */
export function isBackgroundJob(): boolean {
  const [own, foreground = 0] = processGroups().map(Number);
  return foreground > 0 && own !== foreground;
}

/** This process's group, and the one that has its terminal. */
function processGroups(): string[] {
  try {
    const stat = readFileSync('/proc/self/stat', 'utf8');
    const [, , own = '', , , foreground = ''] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return [own, foreground];
  } catch {
    const { stdout } = spawnSync('ps', ['-o', 'pgid=', '-o', 'tpgid=', '-p', String(process.pid)], {
      encoding: 'utf8',
    });
    return stdout?.trim().split(/\s+/) ?? [];
  }
}

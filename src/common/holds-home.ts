import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';

/** Whether a real path is the home, or a folder above it. */
export function holdsHome(folder: string): boolean {
  const home = existsSync(homedir()) ? realpathSync.native(homedir()) : homedir();
  return folder === '/' || `${home}/`.startsWith(`${folder}/`);
}

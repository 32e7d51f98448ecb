import { homedir, userInfo } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** The broker's folder under an XDG variable's value. A relative path would lead into a workspace, so none is used. */
export function userFolder(chosen: string | undefined, standardInHome: string): string {
  if (chosen !== undefined && isAbsolute(chosen)) return join(chosen, 'acp-broker');
  const home = isAbsolute(homedir()) ? homedir() : userInfo().homedir;
  return join(home, standardInHome, 'acp-broker');
}

export function stateFolder(): string {
  return userFolder(process.env.XDG_STATE_HOME, '.local/state');
}

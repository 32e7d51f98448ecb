import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** Where the rules that a person had the broker remember are kept, for every project. */
export function rememberedRulesFolder(): string {
  const { XDG_STATE_HOME: chosen = '' } = process.env;
  return join(isAbsolute(chosen) ? chosen : join(homedir(), '.local', 'state'), 'acp-broker', 'rules');
}

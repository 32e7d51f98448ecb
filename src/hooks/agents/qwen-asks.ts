// To replace a command, the hook has to approve it in Qwen's place. That must not lift an ask rule of the user's.
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from './agent-hook.js';
import { readText } from './read-settings.js';

/** These files may have comments, so they are searched and not parsed. */
const ASK_LIST = /"ask"\s*:\s*\[((?:"(?:[^"\\]|\\.)*"|[^\]"])*)/g;
const SHELL_RULE =
  /"\s*(?:Bash|Shell|ShellTool|run_shell_command|[Mm]onitor(?:Tool)?)\s*(?:\(((?:[^"\\]|\\.)*)\))?\s*"/g;

/** Whether one of Qwen's own ask rules could match: the command holds each of the rule's words. */
export function qwenMayAsk(command: string, cwd: string, env: Environment): boolean {
  const files = [
    join(env.QWEN_HOME || join(env.HOME ?? homedir(), '.qwen'), 'settings.json'),
    join(cwd, '.qwen/settings.json'),
    env.QWEN_CODE_SYSTEM_SETTINGS_PATH,
    env.QWEN_CODE_SYSTEM_DEFAULTS_PATH,
  ];
  const lists = files.flatMap((file) => (file ? [...readText(file).matchAll(ASK_LIST)] : []));
  const patterns = lists.flatMap(([, list]) => [...list!.matchAll(SHELL_RULE)]).map(([, pattern = '']) => pattern);
  return patterns.some((pattern) => (pattern.match(/[\w./-]+/g) ?? []).every((word) => command.includes(word)));
}

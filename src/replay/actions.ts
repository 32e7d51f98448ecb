// From a recorded call to the action that the broker would have judged.
import { homedir } from 'node:os';
import { generic } from '../acp/dialects/generic.js';
import { NO_FRAMES } from '../acp/tool-call.js';
import type { Action } from '../policy/action.js';
import type { RecordedCall } from './recorded-call.js';

export function actionOf({ name, input, paths = [] }: RecordedCall): Action {
  const locations = paths.map((path) => ({ path }));
  return generic.identify({ ...NO_FRAMES, claims: { name }, rawInput: input, locations }, { servers: [] });
}

/** The action as if its session had run in `to` and not in `from`, and in this user's home. */
export function moved(action: Action, from: string, to: string): Action {
  const home = /^\/(?:Users|home)\/[^/]+/.exec(from)?.[0];
  const folders = [from, ...(home === undefined ? [] : [home])].map((path) => path.replace(/[^\w/]/g, '\\$&'));
  const anyFolder = new RegExp(String.raw`(?<![\w./-])(?:${folders.join('|')})(?![\w.-])`, 'g');
  // Claude Code names the folder of a project's memory after the project's own.
  const memoryOf = (folder: string): string => `/.claude/projects/${folder.replace(/[^A-Za-z\d]/g, '-')}/`;
  const move = (text: string): string =>
    text.replace(anyFolder, (found) => (found === from ? to : homedir())).replaceAll(memoryOf(from), memoryOf(to));
  if (action.kind === 'shell') return { ...action, command: move(action.command), cwd: action.cwd && move(action.cwd) };
  return action.kind === 'read' || action.kind === 'edit' ? { ...action, paths: action.paths.map(move) } : action;
}

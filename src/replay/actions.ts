// From a recorded call to the action that the broker would have judged.
import { homedir } from 'node:os';
import { basename, dirname } from 'node:path';
import { generic } from '../acp/dialects/generic.js';
import { NO_FRAMES } from '../acp/tool-call.js';
import type { Action } from '../policy/action.js';
import type { RecordedCall } from './recorded-call.js';

export function actionOf({ name, input, paths = [] }: RecordedCall): Action {
  const locations = paths.map((path) => ({ path }));
  return generic.identify({ ...NO_FRAMES, claims: { name }, rawInput: input, locations }, { servers: [] });
}

/** The action as if its session had run in `to` and not in `from`, among the neighbours of `to` and in this user's home. */
export function moved(action: Action, from: string, to: string): Action {
  const home = /^\/(?:Users|home)\/[^/]+/.exec(from)?.[0];
  const places = new Map([[from, to]]);
  // So that `../lib` and its absolute path stay one folder. Outside the home, a read of it would go uncounted.
  const isBelow = (path: string, folder = path): boolean => path.startsWith(`${folder}/`);
  if (isBelow(dirname(from), home) && isBelow(dirname(to), homedir())) places.set(dirname(from), dirname(to));
  if (home !== undefined && home !== from) places.set(home, homedir());
  const escaped = (path: string): string => path.replace(/[^\w/]/g, '\\$&');
  // A neighbour that has the name of `to` must not become it.
  const notTo = String.raw`(?!/${escaped(basename(to))}(?![\w.-]))`;
  const folders = [...places.keys()].map((path) => escaped(path) + (path === from || path === home ? '' : notTo));
  const anyFolder = new RegExp(String.raw`(?<![\w./-])(?:${folders.join('|')})(?![\w.-])`, 'g');
  // Claude Code names the folder of a project's memory after the project's own.
  const memoryOf = (folder: string): string => `/.claude/projects/${folder.replace(/[^A-Za-z\d]/g, '-')}/`;
  const move = (text: string): string =>
    text.replace(anyFolder, (found) => places.get(found)!).replaceAll(memoryOf(from), memoryOf(to));
  if (action.kind === 'shell') return { ...action, command: move(action.command), cwd: action.cwd && move(action.cwd) };
  return action.kind === 'read' || action.kind === 'edit' ? { ...action, paths: action.paths.map(move) } : action;
}

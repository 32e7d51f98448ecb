// Reads what a tool would do from the fields that all agents share.
import { homedir } from 'node:os';
import { arrayAt, at, isObject, type JsonObject, stringAt } from '../../common/json.js';
import type { Effect } from '../../policy/action.js';
import type { ToolCall } from '../tool-call.js';

export type Reading = Effect & { readonly caveat?: string };

export const QUESTION: Reading = { kind: 'question' };

export function unknown(why: string): Effect {
  return { kind: 'unknown', why };
}

// Any other input that is set may widen the request: an environment, the network, a way out of the sandbox.
const PLAIN_SHELL_INPUTS = ['command', 'cwd', 'workdir', 'description', 'timeout', 'timeout_ms', 'run_in_background'];
const PATH_INPUTS = ['file_path', 'filePath', 'filepath', 'notebook_path', 'path'];

export function shellEffect(input: unknown): Reading {
  if (!isObject(input) || typeof input.command !== 'string') return unknown('the request does not give its command');
  const cwd = input.cwd ?? input.workdir;
  if (cwd !== undefined && cwd !== null && typeof cwd !== 'string') return unknown('its directory is malformed');
  return { kind: 'shell', command: input.command, cwd: cwd ?? undefined, caveat: whatElseIsAsked(input) };
}

function whatElseIsAsked({ allowed_domains: hosts = [], ...input }: JsonObject): string | undefined {
  const isSet = (value: unknown): boolean => value !== null && value !== false;
  if (Object.entries(input).some(([key, value]) => !PLAIN_SHELL_INPUTS.includes(key) && isSet(value)))
    return 'it asks for more than the command';
  const opensHosts = Array.isArray(hosts) ? hosts.length > 0 : isSet(hosts);
  return opensHosts ? "it asks to reach hosts that the agent's own sandbox keeps closed" : undefined;
}

export function fileEffect(kind: 'read' | 'edit', call: ToolCall): Reading {
  const paths = pathsOf(call);
  return paths.length === 0 ? unknown('the request does not name its files') : { kind, paths };
}

/** A search starts in the working directory unless it names a path. `pattern` selects its files. */
export function searchEffect(call: ToolCall, pattern: unknown, printsContent: boolean): Reading {
  const paths = pathsOf(call);
  const escapes = typeof pattern === 'string' && /(^|[{,(|])\s*[/~]|\.\./.test(pattern);
  const caveat = escapes ? 'its pattern can lead out of the folder that it searches' : undefined;
  return { kind: 'read', paths: paths.length === 0 ? ['.'] : paths, recursive: printsContent, caveat };
}

export function fetchEffect(input: unknown): Reading {
  const url = stringAt(input, 'url');
  return url === undefined ? unknown('the request does not give its address') : { kind: 'fetch', url };
}

/** For a tool that is not known by name. */
export function effectOfKind(call: ToolCall): Reading | undefined {
  switch (call.kinds.at(-1)) {
    case 'execute':
      return shellEffect(call.rawInput);
    case 'read':
      return fileEffect('read', call);
    case 'edit':
    case 'delete':
    case 'move':
      return fileEffect('edit', call);
    case 'fetch':
      return fetchEffect(call.rawInput);
    default:
      return undefined;
  }
}

export function locationPaths(call: ToolCall): string[] {
  return strings(call.locations.map((location) => at(location, 'path')));
}

/** Version 1 gives a diff one path; version 2 gives it a list of changes. */
export function diffPaths(call: ToolCall): string[] {
  const changes = call.diffs.flatMap((diff) => [diff, ...arrayAt(diff, 'changes')]);
  return strings(changes.flatMap((change) => [at(change, 'path'), at(change, 'oldPath')]));
}

/** Every path that any field names: an approval has to cover them all. */
function pathsOf(call: ToolCall): string[] {
  const inputs = PATH_INPUTS.map((key) => at(call.rawInput, key));
  const named = strings([...inputs, ...locationPaths(call), ...diffPaths(call)]);
  // Agents trim a path and expand `~` before they use it.
  return strings(named.flatMap((path) => [path, path.trim()]).map((path) => path.replace(/^~(?=\/|$)/, homedir)));
}

function strings(values: readonly unknown[]): string[] {
  return [...new Set(values.filter((value): value is string => typeof value === 'string' && value !== ''))];
}

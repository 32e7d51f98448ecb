import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { at, stringAt } from '../common/json.js';
import type { Call } from './call.js';

/** Whether a call that comes by a later entry is the one that was approved, with the same input. */
export function isSameCall(approved: Call, call: Call): boolean {
  const ids = [approved.request.toolCallId, call.request.toolCallId];
  if (!ids.includes(undefined) && ids[0] !== ids[1]) return false;
  const [before, now] = [approved.action, call.action];
  const hasSameInput = (): boolean => isDeepStrictEqual(inputOf(approved), inputOf(call));
  // A request that asks for more than the call, such as the network, is a new question.
  if (now.caveat !== undefined && now.caveat !== before.caveat && !hasSameInput()) return false;
  // A tool that one entry cannot identify is known by its id and its input.
  if (before.kind === 'unknown' || now.kind === 'unknown')
    return ids[0] !== undefined && ids[0] === ids[1] && hasSameInput();

  switch (now.kind) {
    case 'shell': {
      if (before.kind !== 'shell' || before.command !== now.command) return false;
      // A request that names no folder is about the shell that the hook has just seen.
      const { cwd } = call.session!;
      return now.cwd === undefined || resolve(cwd, before.cwd ?? '.') === resolve(cwd, now.cwd);
    }
    case 'read':
    case 'edit': {
      // An agent reads a file in order to edit it.
      const isCovered = before.kind === now.kind || (before.kind === 'edit' && call.request.entry === 'client');
      return (
        isCovered &&
        pathsOf(call).every((path) => pathsOf(approved).includes(path)) &&
        writesWhatWasShown(approved, call)
      );
    }
    case 'fetch':
      return before.kind === 'fetch' && before.url === now.url;
    case 'mcp':
      // The gate matches its calls with the agent's requests itself, since it also knows the session's servers.
      if (call.request.entry === 'gate' && approved.request.entry === 'permission') return false;
      return before.kind === 'mcp' && plainName(before) === plainName(now) && hasSameInput();
    case 'other':
      return before.kind === 'other' && before.name === now.name && hasSameInput();
    default:
      return false;
  }
}

/** Codex's hook spells `list-tasks` as `list_tasks`. */
function plainName({ server, tool }: { server: string; tool: string }): string {
  return [server, tool].map((name) => name.replace(/\W/g, '_')).join(' ');
}

export function pathsOf({ action, session }: Call): string[] {
  return 'paths' in action ? action.paths.map((path) => resolve(session!.cwd, path)) : [];
}

/** An agent that names the server and the tool in the call's input has the arguments beside them. */
function inputOf({ action, request: { details } }: Call): unknown {
  const input = action.nameSource === 'mcp_call' ? at(details?.rawInput, 'arguments') : details?.rawInput;
  return [input ?? {}, details?.rawInputText?.match(/[\d.]{16,}/g)?.sort()];
}

/** Whether an edit writes the text that the approved one showed: as its input, or as a diff. */
function writesWhatWasShown(approved: Call, call: Call): boolean {
  const inputAt = ({ request }: Call, key: string): string | undefined =>
    plain(stringAt(request.details?.rawInput, key));
  const differs = (key: string): boolean => new Set([inputAt(approved, key), inputAt(call, key), undefined]).size > 2;
  if (['content', 'old_string', 'new_string'].some(differs)) return false;
  const wholeFile = inputAt(call, 'content');
  if (call.request.entry !== 'client' || wholeFile === undefined) return true;

  const diffs = (approved.request.details?.diffs ?? []).filter((diff) =>
    pathsOf(call).includes(resolve(call.session!.cwd, stringAt(diff, 'path') ?? '')),
  );
  const added =
    diffs.length > 0 ? diffs.map((diff) => plain(stringAt(diff, 'newText'))) : [inputAt(approved, 'new_string')];
  return added.every((text) => wholeFile.includes(text ?? ''));
}

/** Agents change line endings, and the white space at a text's ends, as they write. */
function plain(text: string | undefined): string | undefined {
  return text?.replaceAll('\r\n', '\n').trim();
}

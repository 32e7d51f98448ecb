import { type PendingRequest, withNote } from '../../authorize/request.js';
import { at, isObject, stringAt, tryParse } from '../../common/json.js';
import { printable } from '../../common/printable.js';
import { block, type MaskableBlock } from './block.js';
import { diffBlocks, diffPaths } from './diffs.js';
import { holdsOpenCode, inputBlocks } from './input.js';
import { type JsonNode, readTree } from './json-tree.js';
import { canRunItsText, maskCommand } from './mask-command.js';
import { maskContent, maskText } from './mask.js';
import type { OldFiles } from './overwrites.js';

export const MAX_TITLE = 300;

const DIFF_INPUT = /^(file_?)?path$|^(old|new)_?(string|text)$|^content$/i;

/** All that the host's prompt gets about a request, whole, and each thing once. */
export function detailsOf(request: PendingRequest, oldFiles: OldFiles): MaskableBlock[] {
  return [
    ...leadingBlocks(request),
    ...diffBlocks(request, oldFiles),
    ...pathBlocks(request),
    ...argumentBlocks(request),
  ];
}

/** Where the title is the command, or may be all that is known of one, it is masked as a command. */
export function maskTitle(request: PendingRequest, text: string): string {
  if (titleMayBeCommand(request)) return maskCommand(text);
  return request.action.kind === 'shell' ? maskLabel(text) : maskText(text);
}

/** For a text that may quote a command which is also shown by itself. */
export function maskLabel(text: string): string {
  return maskText(text.split('`').map(maskCommand).join('`'));
}

/** Whether the title is no more than the command and the decision's note. */
export function titleIsCommand({ action, title, decision }: PendingRequest): boolean {
  return action.kind === 'shell' && printable(title) === printable(withNote(action.command, decision));
}

/** Gemini gives an MCP tool's `command` argument as the title, and no input. */
function titleMayBeCommand({ action, title, rawInput }: PendingRequest): boolean {
  if (action.kind === 'shell') return action.command === title;
  return action.kind === 'unknown' || (action.kind === 'mcp' && rawInput === undefined);
}

/** The command, and the title if the summary cannot hold all of it. */
function leadingBlocks(request: PendingRequest): MaskableBlock[] {
  const { action, title } = request;
  const command = action.kind === 'shell' ? [block('command', 'Command', action.command, maskCommand)] : [];
  if (titleIsCommand(request)) return command;
  const whole = block('text', 'Title', title, (text) => maskTitle(request, text));
  return title.length > MAX_TITLE || title.includes('\n') || whole.masked !== title ? [...command, whole] : command;
}

/** The places that the request touches, and that neither a diff nor the input names. */
function pathBlocks(request: PendingRequest): MaskableBlock[] {
  const { action, locations = [], rawInput } = request;
  const shown = new Set<unknown>([...diffPaths(request), ...Object.values(isObject(rawInput) ? rawInput : {})]);
  const list = (label: string, paths: readonly (string | undefined)[]): MaskableBlock[] => {
    const others = [...new Set(paths)].filter((path) => path !== undefined && !shown.has(path));
    return others.length > 0 ? [block('text', label, others.join('\n'))] : [];
  };
  const located = locations.map((location) => {
    const [path, line] = [stringAt(location, 'path'), at(location, 'line')];
    return path !== undefined && typeof line === 'number' ? `${path}:${line}` : path;
  });
  return [
    ...list('Directory', action.kind === 'shell' ? [action.cwd] : []),
    ...list('Files', [...('paths' in action ? action.paths : []), ...located]),
  ];
}

/** The input, the content and the description. Some agents give a tool's arguments only as text in the content. */
function argumentBlocks(request: PendingRequest): MaskableBlock[] {
  const { rawInput, rawInputText, content = [], description, title } = request;
  const input = rawInput === undefined || rawInput === null ? undefined : treeOf(rawInput, rawInputText);
  const items = content.map(readContent).filter((item) => item !== undefined);
  const blocks = [
    ...(input ? blocksOf('Input', typeof input === 'string' ? input : withoutRepeats(input, request)) : []),
    ...items.flatMap((item) => blocksOf('Content', item)),
    ...(description && description !== title ? [block('text', 'Description', description, maskLabel)] : []),
  ];
  // Code that can run another argument, such as a variable of its environment, is shown with all of them.
  const isOpen =
    (titleMayBeCommand(request) && canRunItsText(title)) ||
    [input, ...items].some((item) => typeof item === 'object' && holdsOpenCode(item));
  return isOpen ? blocks.map((each) => ({ ...each, masked: each.text })) : blocks;
}

/** An item of a tool call's `content`: its text, or a tree where it is or holds JSON. */
function readContent(item: unknown): string | JsonNode | undefined {
  // A terminal has no output yet, and diffs have blocks of their own.
  if (['terminal', 'diff'].includes(stringAt(item, 'type') ?? '')) return undefined;
  const content = at(item, 'content') ?? item;
  const text = at(content, 'type') === 'text' ? stringAt(content, 'text') : undefined;
  if (text === undefined) return treeOf(content);
  return isObject(tryParse(text)) ? readTree(text.trim()) : text || undefined;
}

function treeOf(value: unknown, json?: string): string | JsonNode {
  try {
    return readTree(json?.trim() ?? JSON.stringify(value));
  } catch {
    return 'NOT SHOWN: the input is nested too deeply. Do not allow it unseen.';
  }
}

function blocksOf(label: string, item: string | JsonNode): MaskableBlock[] {
  return typeof item === 'string' ? [block('text', label, item, maskContent)] : inputBlocks(label, item);
}

/** Leaves out the members that the command or a diff shows already. */
function withoutRepeats(input: JsonNode, { action, diffs }: PendingRequest): JsonNode {
  const inDiffs = new Set(diffs.flatMap((diff) => ['path', 'oldText', 'newText'].map((key) => stringAt(diff, key))));
  const isRepeat = ({ key = '', string }: JsonNode): boolean =>
    string !== undefined &&
    ((key === 'command' && action.kind === 'shell' && string === action.command) ||
      (DIFF_INPUT.test(key) && inDiffs.has(string)));
  return { ...input, members: input.members?.filter((member) => !isRepeat(member)) };
}

import type { PendingRequest } from '../../authorize/request.js';
import { arrayAt, at, isObject, stringAt } from '../../common/json.js';
import type { Block } from './block.js';
import { inputBlocks } from './input.js';
import { lineDiff } from './line-diff.js';
import { maskCommand } from './mask-command.js';
import { maskFile, maskText } from './mask.js';

export const MAX_TITLE = 300;

/** All that a person needs to judge a request, whole, with its secrets masked. */
export function detailsOf(request: PendingRequest): Block[] {
  return [
    ...leadingBlocks(request),
    ...request.diffs.flatMap(diffBlocks),
    ...pathBlocks(request),
    ...inputBlocks(request),
  ];
}

/** Where the title is the command, or may be all that is known of one, it is masked as a command. */
export function maskTitle({ action, title }: PendingRequest, text: string): string {
  if (action.kind === 'unknown' || (action.kind === 'shell' && action.command === title)) return maskCommand(text);
  return action.kind === 'shell' ? maskLabel(text) : maskText(text);
}

/** For a text that may quote a command which is also shown by itself. */
export function maskLabel(text: string): string {
  return maskText(text.split('`').map(maskCommand).join('`'));
}

function leadingBlocks(request: PendingRequest): Block[] {
  const { action, title } = request;
  if (action.kind === 'shell') return [{ kind: 'command', label: 'Command', text: maskCommand(action.command) }];
  return title.length > MAX_TITLE ? [{ kind: 'text', label: 'Title', text: maskTitle(request, title) }] : [];
}

/** The places that the action touches, and that neither a diff nor the input names. */
function pathBlocks({ action, diffs, rawInput }: PendingRequest): Block[] {
  const shown = new Set([...diffs.flatMap(pathsOf), ...Object.values(isObject(rawInput) ? rawInput : {})]);
  const paths = 'paths' in action ? action.paths : action.kind === 'shell' ? [action.cwd] : [];
  const others = paths.filter((path) => path !== undefined && !shown.has(path));
  const label = action.kind === 'shell' ? 'Directory' : 'Files';
  return others.length > 0 ? [{ kind: 'text', label, text: others.join('\n') }] : [];
}

function diffBlocks(diff: unknown): Block[] {
  const changes = arrayAt(diff, 'changes');
  if (changes.length === 0) {
    const [path = 'A file with no name', before, after] = ['path', 'oldText', 'newText'].map((key) =>
      stringAt(diff, key),
    );
    const label = before === undefined ? `${path} (whole file)` : path;
    return [{ kind: 'diff', label, text: maskFile(lineDiff(before ?? '', after ?? '')) }];
  }
  // In version 2 the list of changes is what counts: the patch may cover only some of them.
  const files: Block = { kind: 'text', label: 'Changes', text: changes.map(changeText).join('\n') };
  const patch = stringAt(diff, 'patch', 'text');
  if (patch === undefined) return [files];
  const kind = at(diff, 'patch', 'format') === 'git_patch' ? 'diff' : 'text';
  return [files, { kind, label: 'Patch', text: maskFile(patch) }];
}

function changeText(change: unknown): string {
  const paths = [stringAt(change, 'oldPath'), stringAt(change, 'path')].filter((path) => path !== undefined);
  const type = stringAt(change, 'fileType') ?? 'text';
  return `${stringAt(change, 'operation') ?? 'change'} ${paths.join(' → ')}${type === 'text' ? '' : ` (${type})`}`;
}

function pathsOf(diff: unknown): unknown[] {
  return [diff, ...arrayAt(diff, 'changes')].flatMap((change) => [at(change, 'path'), at(change, 'oldPath')]);
}

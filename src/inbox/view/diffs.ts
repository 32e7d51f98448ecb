import type { PendingRequest } from '../../authorize/request.js';
import { arrayAt, at, stringAt } from '../../common/json.js';
import { block, type MaskableBlock } from './block.js';
import { lineDiff } from './line-diff.js';
import { MASK, maskFile } from './mask.js';

/** The request's diffs, of either protocol version, each labelled with what happens to its file. */
export function diffBlocks(request: PendingRequest): MaskableBlock[] {
  const renames = renamesIn(request);
  return request.diffs.flatMap((diff) => {
    if (arrayAt(diff, 'changes').length > 0) return changeListBlocks(diff);
    const [path = 'A file with no name', before, after] = ['path', 'oldText', 'newText'].map((key) =>
      stringAt(diff, key),
    );
    const text = lineDiff(before ?? '', after ?? '');
    const what = renames.get(path) ?? operationOf(diff, request.agent);
    return [diffBlock('diff', what === undefined ? path : `${path} (${what})`, text || '@@ no line changes @@')];
  });
}

/** Every path that a diff names. */
export function diffPaths({ diffs }: PendingRequest): Set<string> {
  const changes = diffs.flatMap((diff) => [diff, ...arrayAt(diff, 'changes')]);
  return new Set(changes.flatMap((change) => ['path', 'oldPath'].flatMap((key) => stringAt(change, key) ?? [])));
}

function operationOf(diff: unknown, agent: string = ''): string | undefined {
  // Gemini says `delete` when it leaves a file empty. Codex says it when it removes one.
  if (at(diff, '_meta', 'kind') === 'delete') return agent.includes('gemini') ? 'emptied' : 'deleted';
  return stringAt(diff, 'oldText') === undefined ? 'whole file' : undefined;
}

/** On version 1, Codex names a renamed file by its old path in `locations`, and by its new path in the diff. */
function renamesIn(request: PendingRequest): Map<string, string> {
  const located = new Set(request.locations?.flatMap((location) => stringAt(location, 'path') ?? []));
  const inDiffs = diffPaths(request);
  const sources = [...located].filter((path) => !inDiffs.has(path));
  const updates = request.diffs.filter((diff) => at(diff, '_meta', 'kind') === 'update');
  const targets = [...diffPaths({ ...request, diffs: updates })].filter((path) => !located.has(path));
  if (located.size === 0) return new Map();
  const arePaired = sources.length === targets.length;
  return new Map(targets.map((path, index) => [path, `renamed from ${arePaired ? sources[index] : 'another file'}`]));
}

/** In version 2 the list of changes is what counts: the patch may cover only some of them. */
function changeListBlocks(diff: unknown): MaskableBlock[] {
  const files = block('text', 'Changes', arrayAt(diff, 'changes').map(changeText).join('\n'));
  const patch = stringAt(diff, 'patch', 'text');
  if (patch === undefined) return [files];
  return [files, diffBlock(at(diff, 'patch', 'format') === 'git_patch' ? 'diff' : 'text', 'Patch', patch)];
}

function changeText(change: unknown): string {
  const paths = [stringAt(change, 'oldPath'), stringAt(change, 'path')].filter((path) => path !== undefined);
  const type = stringAt(change, 'fileType') ?? 'text';
  return `${stringAt(change, 'operation') ?? 'change'} ${paths.join(' → ')}${type === 'text' ? '' : ` (${type})`}`;
}

/** A line whose only change lies under a mask would look unchanged, so the label says so. */
function diffBlock(kind: 'diff' | 'text', label: string, text: string): MaskableBlock {
  const masked = maskFile(text);
  const lines = masked === text ? [] : masked.split('\n').filter((line) => line.includes(MASK));
  const present = new Set(lines);
  const hidesChange = lines.some((line) => line.startsWith('-') && present.has(`+${line.slice(1)}`));
  return { kind, label: hidesChange ? `${label} (a masked value changes)` : label, text, masked };
}

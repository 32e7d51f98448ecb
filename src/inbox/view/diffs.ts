import type { PendingRequest } from '../../authorize/request.js';
import { arrayAt, at, stringAt } from '../../common/json.js';
import { block, type MaskableBlock } from './block.js';
import { lineDiff } from './line-diff.js';
import { MASK, maskFile } from './mask.js';
import { lacksOldText, type OldFile, type OldFiles, overwrittenPaths, wholeTextOf } from './overwrites.js';

const NO_CHANGES = '@@ no line changes @@';

/** The request's diffs, of either protocol version, each labelled with what happens to its file. */
export function diffBlocks(request: PendingRequest, oldFiles: OldFiles): MaskableBlock[] {
  const renames = renamesIn(request);
  const diffs = request.diffs.flatMap((diff) => {
    if (arrayAt(diff, 'changes').length > 0) return changeListBlocks(diff, oldFiles);
    const [path = 'A file with no name', before = '', after = ''] = ['path', 'oldText', 'newText'].map((key) =>
      stringAt(diff, key),
    );
    const what = renames.get(path) ?? removalIn(diff, request.agent);
    if (what === undefined && lacksOldText(diff, request)) return [wholeFileBlock(path, oldFiles.get(path), after)];
    return [diffBlock('diff', what === undefined ? path : `${path} (${what})`, lineDiff(before, after) || NO_CHANGES)];
  });
  return [...lossBlocks(request, oldFiles), ...diffs];
}

function wholeFileBlock(path: string, old: OldFile | undefined, after: string): MaskableBlock {
  const labelled = (what: string, ...texts: string[]): MaskableBlock =>
    diffBlock('diff', `${path} (${what})`, texts.filter((text) => text !== '').join('\n'));
  const added = (): string => lineDiff('', after);
  if (old?.state === 'absent') return labelled('new file', added() || '@@ an empty file @@');
  const what = after === '' ? 'emptied' : 'overwritten';
  if (old === undefined) return labelled(`created or ${what}`, '@@ what it holds now is not known @@', added());
  if (old.state === 'unread') return labelled(what, `@@ what it holds now is not shown: ${old.why} @@`, added());
  return old.text === after ? labelled('unchanged', NO_CHANGES) : labelled(what, lineDiff(old.text, after));
}

/** What is lost of the files whose new content stands in a patch or in the input, and not in a diff of version 1. */
function lossBlocks(request: PendingRequest, oldFiles: OldFiles): MaskableBlock[] {
  const inDiffs = new Set(request.diffs.map((diff) => stringAt(diff, 'path')));
  return overwrittenPaths(request).flatMap((path) => {
    const old = oldFiles.get(path);
    if (inDiffs.has(path) || old?.state === 'absent') return [];
    const emptied = wholeFileBlock(path, old, '');
    if (wholeTextOf(request) === '') return [emptied];
    if (old?.state === 'read' && old.text === '') return [];
    return [{ ...emptied, label: `${path} (${old ? '' : 'created or '}overwritten; the new content is below)` }];
  });
}

/** Every path that a diff names. */
export function diffPaths({ diffs }: PendingRequest): Set<string> {
  const changes = diffs.flatMap((diff) => [diff, ...arrayAt(diff, 'changes')]);
  return new Set(changes.flatMap((change) => ['path', 'oldPath'].flatMap((key) => stringAt(change, key) ?? [])));
}

function removalIn(diff: unknown, agent: string = ''): string | undefined {
  // Gemini says `delete` when it leaves a file empty. Codex says it when it removes one.
  if (at(diff, '_meta', 'kind') !== 'delete') return undefined;
  return agent.includes('gemini') ? 'emptied' : 'deleted';
}

/**
 * On version 1, Codex names a renamed file by its old path in `locations`, and by its new path in the diff.
 * From 2.14.1, the new path also follows the old one in `locations`.
 */
function renamesIn(request: PendingRequest): Map<string, string> {
  const located = new Set(request.locations?.flatMap((location) => stringAt(location, 'path') ?? []));
  const inDiffs = diffPaths(request);
  const sources = [...located].filter((path) => !inDiffs.has(path));
  const updates = request.diffs.filter((diff) => at(diff, '_meta', 'kind') === 'update');
  const updated = [...diffPaths({ ...request, diffs: updates })];
  const unlocated = updated.filter((path) => !located.has(path));
  const order = [...located];
  const followsSource = (path: string): boolean => sources.includes(order[order.indexOf(path) - 1] ?? '');
  const targets = unlocated.length > 0 ? unlocated : updated.filter(followsSource);
  if (located.size === 0) return new Map();
  const arePaired = sources.length === targets.length;
  return new Map(targets.map((path, index) => [path, `renamed from ${arePaired ? sources[index] : 'another file'}`]));
}

/** In version 2 the list of changes is what counts: the patch may cover only some of them. */
function changeListBlocks(diff: unknown, oldFiles: OldFiles): MaskableBlock[] {
  const files = block(
    'text',
    'Changes',
    arrayAt(diff, 'changes')
      .map((change) => changeText(change, oldFiles))
      .join('\n'),
  );
  const patch = stringAt(diff, 'patch', 'text');
  if (patch === undefined) return [files];
  return [files, diffBlock(at(diff, 'patch', 'format') === 'git_patch' ? 'diff' : 'text', 'Patch', patch)];
}

function changeText(change: unknown, oldFiles: OldFiles): string {
  const paths = [stringAt(change, 'oldPath'), stringAt(change, 'path')].filter((path) => path !== undefined);
  const type = stringAt(change, 'fileType') ?? 'text';
  const exists = (oldFiles.get(paths.at(-1) ?? '')?.state ?? 'absent') !== 'absent';
  const operation = exists ? 'overwrite' : (stringAt(change, 'operation') ?? 'change');
  return `${operation} ${paths.join(' → ')}${type === 'text' ? '' : ` (${type})`}`;
}

/** A line whose only change lies under a mask would look unchanged, so the label says so. */
function diffBlock(kind: 'diff' | 'text', label: string, text: string): MaskableBlock {
  const masked = maskFile(text);
  const lines = masked === text ? [] : masked.split('\n').filter((line) => line.includes(MASK));
  const present = new Set(lines);
  const hidesChange = lines.some((line) => line.startsWith('-') && present.has(`+${line.slice(1)}`));
  return { kind, label: hidesChange ? `${label} (a masked value changes)` : label, text, masked };
}

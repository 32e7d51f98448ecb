// Some agents send a write as a new file without having looked at the disk, so the broker looks for them.
import type { PendingRequest } from '../../authorize/request.js';
import { arrayAt, at, stringAt } from '../../common/json.js';

/** What is at a path now. `stamp` changes when that does. */
export type OldFile = { readonly stamp: string } & (
  | { readonly state: 'absent' }
  | { readonly state: 'read'; readonly text: string }
  | { readonly state: 'unread'; readonly why: string }
);

/** By path. One that is missing here could not be looked at. */
export type OldFiles = ReadonlyMap<string, OldFile>;

/** The files that a request writes whole without saying what they hold. */
export function overwrittenPaths(request: PendingRequest): string[] {
  const { action, diffs } = request;
  const inDiffs = diffs.flatMap((diff) => [
    ...(lacksOldText(diff, request) ? [diff] : []),
    ...arrayAt(diff, 'changes').filter((change) => at(change, 'operation') === 'add'),
  ]);
  const isBare = diffs.length === 0 && action.kind === 'edit' && wholeTextOf(request) !== undefined;
  return [...new Set(isBare ? action.paths : inDiffs.flatMap((each) => stringAt(each, 'path') ?? []))];
}

/** An empty `oldText` could also be an insertion's, so it counts only where the rest says that it is a whole file. */
export function lacksOldText(diff: unknown, request: PendingRequest): boolean {
  const [before, after] = [stringAt(diff, 'oldText'), stringAt(diff, 'newText')];
  if (after === undefined) return false;
  return before === undefined || (before === '' && after === wholeTextOf(request));
}

/** The new content, where the input of a tool that writes a whole file has it. */
export function wholeTextOf({ rawInput }: PendingRequest): string | undefined {
  return stringAt(rawInput, 'content') ?? stringAt(rawInput, 'file_text');
}

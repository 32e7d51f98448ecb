// What the person and the model are told. It names files and refs, and never quotes what a file holds.
import { relative } from 'node:path';
import { markdownLine, quoted } from '../common/markdown.js';
import { printable } from '../common/printable.js';
import { isInside } from '../policy/paths.js';
import type { Unkept } from './snapshot/scanner.js';
import type { ChangedPath, Checkpoint } from './store/checkpoint.js';
import { databaseOf } from './undo/draft.js';
import type { Undone } from './undo/undo.js';

const MAX_IN_SENTENCE = 3;
const MAX_IN_LIST = 30;
const UNDONE = { added: 'restored', modified: 'restored', deleted: 'removed' };
const WHY_UNKEPT: Readonly<Record<Unkept['why'], string>> = {
  large: 'is too large for a checkpoint',
  unreadable: 'cannot be read for a checkpoint',
  home: 'holds your whole home, of which no checkpoint is taken',
  store: 'holds the checkpoints themselves',
};

export function shownPath(path: string, cwd: string): string {
  return printable(isInside(path, cwd) ? relative(cwd, path) || '.' : path);
}

/** For the title of a prompt. */
export function whyUnkept([first, ...others]: readonly Unkept[], cwd: string): string {
  const name = isInside(cwd, first!.path) ? "this session's folder" : shownPath(first!.path, cwd);
  return `no undo: ${name} ${WHY_UNKEPT[first!.why]}${others.length > 0 ? `, and ${others.length} more` : ''}`;
}

/** Such as "deleted a.txt, b.txt and 3 more; modified c.txt". */
export function summaryOf({ changed = [], changeCount = 0, cwd }: Checkpoint): string {
  const groups = (['deleted', 'modified', 'added'] as const).flatMap((kind) => {
    const paths = changed.filter(({ change }) => change === kind).map(({ path }) => path);
    return paths.length === 0 ? [] : [`${kind} ${some(paths, cwd)}`];
  });
  return (
    groups.join('; ') + (changeCount > changed.length ? `; ${changeCount} changes in all` : '') || 'changed nothing'
  );
}

/** `command` is the broker's slash command in this session. */
export function lossForPerson(checkpoint: Checkpoint, command: string): string {
  const way = `Type \`/${command}\` to take back this turn, or run \`acp-broker undo ${checkpoint.id}\` to go back to just before that.`;
  return `\n\n**acp-broker:** ${markdownLine(whatWasLost(checkpoint))} It is all kept. ${way}\n\n`;
}

export function lossForModel(checkpoint: Checkpoint, command: string): string {
  const advice = `If that was not intended, stop and tell the user, who can bring it all back with /${command}. Do not try to recreate it.`;
  return `acp-broker: ${whatWasLost(checkpoint)} ${advice}`;
}

export function undoForModel({ from, changed, left }: Undone): string {
  const restored = `These are as they were before: ${some(
    changed.map(({ path }) => path),
    from.cwd,
    MAX_IN_LIST,
  )}.`;
  const stayed =
    left.length === 0 ? '' : ` These stay as the user has changed them: ${some(left, from.cwd, MAX_IN_LIST)}.`;
  const what = from.kind === 'undo' ? 'an earlier undo' : 'changes that your tool calls made';
  return `acp-broker: The user took back ${what}. ${restored}${stayed} Read a file again before you rely on it.`;
}

/** `command` is what the person typed to undo, without its arguments. */
export function undoReport(undone: Undone, isDryRun: boolean, command: string): string[] {
  const { from, changed, left, unkept, remoteRefs, failures, id } = undone;
  // A slash command's reply is shown as Markdown.
  const code = command.startsWith('/') ? quoted : printable;
  const list = <T extends { readonly path: string }>(items: readonly T[], label: (item: T) => string): string[] => [
    ...items
      .slice(0, isDryRun ? Infinity : MAX_IN_LIST)
      .map((item) => `  ${label(item)}${shownPath(item.path, from.cwd)}`),
    ...(items.length > MAX_IN_LIST && !isDryRun ? [`  and ${items.length - MAX_IN_LIST} more`] : []),
  ];
  const section = (heading: string, paths: readonly string[]): string[] =>
    paths.length === 0 ? [] : [heading, ...paths.map((path) => `  ${shownPath(path, from.cwd)}`)];
  const label = ({ path, change }: ChangedPath): string =>
    (change === 'modified' && /\/refs\/(?:heads|tags)\//.test(path) ? 'moved' : UNDONE[change])
      .replace(/d$/, isDryRun ? '' : 'd')
      .padEnd(10);
  const anyway = `one with what it was, list that very file${left.some((path) => path.includes('/.git/')) ? ", or .git for all of git's state" : ''}`;
  const hasDatabase = changed.some(({ path }) => databaseOf(path) !== undefined);
  const point = `checkpoint ${from.id} (${code(from.call)})`;
  const done = changed.filter(({ path }) => !failures.some((failure) => failure.path === path));
  return [
    changed.length === 0
      ? `Nothing to take back from ${point} on.`
      : `${isDryRun ? 'Would take' : 'Took'} back what was done from ${point} on:`,
    ...list(done, label),
    ...section(
      `Left as they are, since someone else changed them. To overwrite ${anyway}: ${code(`${command} ${from.id} -- PATH`)}`,
      left,
    ),
    ...section(
      'Left as they are, since they are now too large to keep or cannot be read. Move them away first:',
      unkept,
    ),
    ...section('A push cannot be taken back, so what git knows of the remote stays:', remoteRefs),
    ...(failures.length === 0
      ? []
      : ['Could not be restored:', ...list(failures, ({ cause }) => `${printable(cause)}: `)]),
    ...(hasDatabase && !isDryRun ? ['Restart any program that has one of these databases open.'] : []),
    ...(id === undefined ? [] : [`To take this undo back: ${code(`${command} ${id}`)}`]),
  ];
}

function whatWasLost({ kind, loss, changed = [], cwd }: Checkpoint): string {
  const { files, history } = loss!;
  const examples = changed
    .filter(({ path, change }) => change === 'deleted' && !/\/\.git(?:\/|$)/.test(path))
    .slice(0, MAX_IN_SENTENCE);
  const such =
    examples.length === 0
      ? ''
      : ` (${examples.map(({ path }) => shownPath(path, cwd)).join(', ')}${files > examples.length ? ', …' : ''})`;
  const lost = [
    ...(files > 0 ? [`${files} ${files === 1 ? 'file' : 'files'}${such}`] : []),
    ...history.slice(0, MAX_IN_SENTENCE).map(printable),
  ];
  return `${kind === 'background' ? 'Between calls, a background job or someone else' : 'The last call'} deleted or overwrote ${lost.join(' and ')}.`;
}

function some(paths: readonly string[], cwd: string, most: number = MAX_IN_SENTENCE): string {
  const named = paths
    .slice(0, most)
    .map((path) => shownPath(path, cwd))
    .join(', ');
  return paths.length > most ? `${named} and ${paths.length - most} more` : named;
}

// What a call changed, as a diff that shows no credential.
import { isUtf8 } from 'node:buffer';
import { structuredPatch } from 'diff';
import { printable } from '../common/printable.js';
import { maskFile } from '../inbox/index.js';
import { isCredential } from '../policy/credentials.js';
import { type Change, changeBetween, changesOf, describeChanges } from './changes/changes.js';
import { HIDDEN, valuesIn, without } from './secrets.js';
import { shownPath } from './sentences.js';
import type { Checkpoint } from './store/checkpoint.js';
import type { Entry } from './store/entry.js';
import type { Store } from './store/store.js';

const MAX_TEXT_BYTES = 1024 * 1024;
const DIFF_MS = 2000;
const MAX_CREDENTIALS_READ = 200;

/** For a checkpoint whose call is over. */
export function* diffLines(store: Store, checkpoint: Checkpoint): Generator<string> {
  const { cwd } = checkpoint;
  const changes = changesOf(store, checkpoint);
  const files = changes.filter(
    ({ git, before, after }) => git === undefined && [before, after].some((each) => each && each.kind !== 'folder'),
  );
  const secrets = secretsIn(store, checkpoint);
  const contents = store.readEach(
    files.flatMap(({ before, after }) => [before, after].filter(hasContent).map(({ id }) => id)),
  );
  const read = (entry: Entry | undefined): Buffer => (hasContent(entry) ? contents.next().value! : Buffer.alloc(0));

  for (const change of files) {
    const { path, before, after } = change;
    const name = shownPath(path, cwd);
    const [old, now] = [read(before), read(after)];
    yield `--- ${before ? `a/${name}` : '/dev/null'}`;
    yield `+++ ${after ? `b/${name}` : '/dev/null'}`;
    if (before && after && (before.kind !== after.kind || before.mode !== after.mode))
      yield `(was ${formOf(before)}, is ${formOf(after)})`;
    const isSecret = isCredential(name) || [before, after].some((entry) => secrets.ids.has(entry?.id));
    if (after?.kind === 'left-out') continue;
    if (isSecret) yield `(a credential was ${changeBetween(before, after)}; its content is not shown)`;
    else yield* hunksOf(old, now, secrets.values);
  }
  const shown = new Set(files.map(({ path }) => path));
  for (const { path, change } of describeChanges(store, changes))
    if (!shown.has(path)) yield `${change} ${shownPath(path, cwd)}`;
}

function* hunksOf(old: Buffer, now: Buffer, secrets: readonly string[]): Generator<string> {
  const isText = (bytes: Buffer): boolean => bytes.length <= MAX_TEXT_BYTES && isUtf8(bytes) && !bytes.includes(0);
  const [before, after] = [old, now].map((bytes) => (isText(bytes) ? masked(bytes.toString(), secrets) : undefined));
  const patch =
    before === undefined || after === undefined
      ? undefined
      : structuredPatch('', '', before, after, '', '', { context: 3, timeout: DIFF_MS });
  if (patch === undefined) return yield `(binary or very large: ${old.length} bytes before, ${now.length} after)`;
  for (const { oldStart, oldLines, newStart, newLines, lines } of patch.hunks) {
    yield `@@ -${oldLines && oldStart},${oldLines} +${newLines && newStart},${newLines} @@`;
    for (const line of lines) yield line.replace(/\r$/, '').split('\t').map(printable).join('\t');
  }
}

function masked(text: string, secrets: readonly string[]): string {
  const withoutKeys = text.replace(/(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----)[^]*?(-----END|$)/g, `$1${HIDDEN}$2`);
  return maskFile(without(secrets, withoutKeys));
}

/** A call may have copied a credential, or a value from one, to a file with an ordinary name. */
function secretsIn(
  store: Store,
  { before, after = before, cwd }: Checkpoint,
): { ids: Set<string | undefined>; values: string[] } {
  const entries = [before, after].flatMap((tree) => [...store.list(tree)]);
  const ids = new Set(
    entries.filter(([path, { kind }]) => kind === 'file' && isCredential(shownPath(path, cwd))).map(([, { id }]) => id),
  );
  const texts = [...store.readEach([...ids].slice(0, MAX_CREDENTIALS_READ))].map((bytes) =>
    bytes.toString('utf8', 0, MAX_TEXT_BYTES),
  );
  return { ids, values: valuesIn(texts) };
}

function hasContent(entry: Change['before']): entry is Entry {
  return entry?.kind === 'file' || entry?.kind === 'link';
}

function formOf({ kind, mode }: Entry): string {
  return kind === 'left-out'
    ? 'too large or unreadable'
    : `a ${kind}${kind === 'link' ? '' : ` with mode ${mode.toString(8)}`}`;
}

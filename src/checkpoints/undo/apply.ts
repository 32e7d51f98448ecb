// Carries out a plan. Each file appears whole or not at all, and one that fails does not stop the rest.
import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { codeOf, messageOf } from '../../common/errors.js';
import type { Change } from '../changes/changes.js';
import { differingKeys, STASHED } from '../changes/refs.js';
import { onDisk } from '../file-names.js';
import { git } from '../git.js';
import type { Entry } from '../store/entry.js';
import type { Store } from '../store/store.js';
import type { RefUpdates } from './draft.js';
import type { Plan } from './plan.js';

export interface Failure {
  readonly path: string;
  readonly cause: string;
}

const REASON = 'acp-broker undo';
const AUTHOR = { GIT_COMMITTER_NAME: 'acp-broker', GIT_COMMITTER_EMAIL: '' };

/** `onProgress` is called before each step. */
export function applyPlan(store: Store, { changes, refUpdates }: Plan, onProgress: () => void): Failure[] {
  const failures: Failure[] = [];
  const attempt = (path: string, step: () => void): void => {
    onProgress();
    try {
      step();
    } catch (error) {
      failures.push({ path, cause: codeOf(error) ?? messageOf(error) });
    }
  };
  const write = (chosen: readonly Change[]): void => {
    const files = chosen.filter(({ after }) => after !== undefined && after.kind !== 'folder');
    const contents = store.readEach(files.map(({ after }) => after!.id));
    for (const { path, after } of files) {
      const content = contents.next().value!;
      attempt(path, () => inFolderOf(path, () => writeEntry(path, after!, content)));
    }
  };

  for (const { path, before, after } of changes.toReversed()) {
    if (before === undefined || (after !== undefined && (before.kind === 'folder') === (after.kind === 'folder')))
      continue;
    attempt(path, () => inFolderOf(path, () => remove(path, before)));
  }
  const folders = changes.filter(({ after }) => after?.kind === 'folder');
  for (const { path, before } of folders) {
    if (before?.kind !== 'folder')
      attempt(path, () => inFolderOf(path, () => mkdirSync(onDisk(path), { mode: 0o700 })));
  }
  // Setting a ref needs its objects, and adds a line to its log.
  const isLog = ({ path, git: file }: Change): boolean =>
    file !== undefined && path.startsWith(`${file.gitFolder}/logs/`);
  write(changes.filter((change) => !isLog(change)));
  for (const updates of refUpdates)
    if (!updates.comeWithFiles) attempt(`${updates.gitFolder}/refs`, () => setRefs(updates));
  write(changes.filter(isLog));
  for (const { path, after } of folders.toReversed())
    attempt(path, () => inFolderOf(path, () => chmodSync(onDisk(path), after!.mode)));
  return failures;
}

function remove(path: string, { kind }: Entry): void {
  try {
    (kind === 'folder' ? rmdirSync : unlinkSync)(onDisk(path));
  } catch (error) {
    // A folder may hold what no snapshot shows, such as a socket.
    if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTEMPTY') throw error;
  }
}

/** By a rename, which never follows a link, and leaves other names of a hard-linked file alone. */
function writeEntry(path: string, { kind, mode }: Entry, content: Buffer): void {
  const draft = onDisk(`${dirname(path)}/.acp-broker-${randomUUID()}`);
  try {
    if (kind === 'link') symlinkSync(content, draft);
    else {
      writeFileSync(draft, content, { flag: 'wx', mode: 0o600 });
      chmodSync(draft, mode);
    }
    renameSync(draft, onDisk(path));
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Makes sure that the path leads where it says, and that its folder can be written for as long as `step` takes. */
function inFolderOf(path: string, step: () => void): void {
  const folder = onDisk(dirname(path));
  if (lstatSync(folder, { throwIfNoEntry: false }) === undefined) inFolderOf(dirname(path), () => mkdirSync(folder));
  if (!realpathSync.native(folder, 'buffer').equals(Buffer.from(folder)))
    throw new Error('its folder has become a link');
  try {
    step();
  } catch (error) {
    if (codeOf(error) !== 'EACCES') throw error;
    const { mode } = lstatSync(folder);
    chmodSync(folder, mode | 0o700);
    try {
      step();
    } finally {
      chmodSync(folder, mode);
    }
  }
}

/** Deletions go first, since `fix` is in the way of `fix/login`. */
function setRefs({ gitFolder, from, to }: RefUpdates): void {
  const run = (args: string[], input?: string): string =>
    git([`--git-dir=${gitFolder}`, ...args], { input, env: AUTHOR }).toString();
  const changed = differingKeys(from, to);
  const names = changed.filter((name) => name.startsWith('refs/'));
  const deletions = names.filter((name) => !to.has(name)).map((name) => `delete ${name} ${from.get(name)}\n`);
  const updates = names.filter((name) => to.has(name)).map((name) => `update ${name} ${to.get(name)}\n`);
  for (const lines of [deletions, updates]) run(['update-ref', '-m', REASON, '--no-deref', '--stdin'], lines.join(''));

  const head = changed.includes('HEAD') ? to.get('HEAD') : undefined;
  if (head)
    run(
      head.startsWith('refs/')
        ? ['symbolic-ref', '-m', REASON, 'HEAD', head]
        : ['update-ref', '--no-deref', 'HEAD', head],
    );
  if (!changed.some((name) => name.startsWith(STASHED))) return;
  // The stash is the log of one ref, so it is written anew from its oldest entry on.
  run(['update-ref', '-d', 'refs/stash']);
  for (const [, id] of [...to].filter(([name]) => name.startsWith(STASHED))) {
    const subject = run(['rev-list', '-1', '--format=%s', id]).split('\n')[1];
    run(['update-ref', '--create-reflog', '-m', subject || REASON, 'refs/stash', id]);
  }
}

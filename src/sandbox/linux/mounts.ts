// Turns a layout into a list of mounts, outermost first.
import { readdirSync, readlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sharedGitFolders } from '../git/access.js';
import { copyHuskyStubs } from '../git/husky.js';
import type { Cache, Job, Link } from '../layout/job.js';
import type { Layout } from '../layout/layout.js';
import { blankLogs } from '../layout/sqlite-logs.js';
import { isInsideAny, statsOf, varTempOf } from '../paths.js';

/**
 * `read` and `write` show the real path. `empty` is a folder with nothing in it, and `memory` one that can be written,
 * until the command ends. `blocked` is a file that cannot be opened. `private` is writable, and kept at its `source`.
 */
export interface Mount {
  readonly kind: 'read' | 'write' | 'empty' | 'memory' | 'blocked' | 'private';
  readonly path: string;
  readonly source?: string | undefined;
  /** For `write`: the folders in it that lead to another mount. They may not be renamed, or the guard would be lost. */
  readonly pins?: Set<string>;
}

/** What lies on a `blocked` file. With `/dev/null`, a server that watches `.env` would restart at every write to that. */
export const BLOCKER = '/dev/full';

export interface MountPlan {
  readonly mounts: readonly Mount[];
  readonly links: readonly Link[];
}

/** Mounts by path. A later one replaces an earlier one at the same path. */
class MountTable extends Map<string, Mount> {
  add(kind: Mount['kind'], path: string, source?: string): void {
    this.set(path, { kind, path, source, pins: new Set() });
  }

  /** The mount that shows a path. */
  covering(path: string): Mount | undefined {
    return this.get(path) ?? (path === '/' ? undefined : this.covering(dirname(path)));
  }

  showsReal(path: string, seeded: readonly Cache[] = []): boolean {
    const mount = this.covering(path);
    return mount?.kind === 'read' || mount?.kind === 'write' || seeded.some((cache) => cache.path === mount?.path);
  }

  hide(path: string): void {
    const stats = statsOf(path);
    if (stats !== undefined) this.add(stats.isDirectory() ? 'empty' : 'blocked', path);
  }
}

/** `copies` are shown in the place of the files that they are filed under. */
export function planMounts(job: Job, layout: Layout, copies: ReadonlyMap<string, string>): MountPlan {
  const table = new MountTable();
  const caches = job.caches.filter(({ path }) => !isInsideAny(path, [...job.folders, ...layout.masked]));
  const seeded = caches.filter(({ seed }) => seed !== undefined);
  table.add('private', '/tmp', job.temp);
  table.hide(job.home);
  for (const path of layout.readable) table.add('read', path);
  if (!table.showsReal('/var/tmp')) table.add('private', '/var/tmp', varTempOf(job.temp));
  for (const { path, source } of caches) {
    // In a folder that is only readable, there is no making a place to mount on.
    if (!table.showsReal(path) || statsOf(path) !== undefined) table.add('private', path, source);
  }
  for (const path of layout.writable) table.add('write', path);
  for (const path of outermostFirst(layout.hidden)) if (table.showsReal(path, seeded)) table.hide(path);
  for (const path of outermostFirst(layout.unwritable.filter((each) => statsOf(each)))) {
    if (table.covering(path)?.kind === 'write') table.add('read', path);
  }
  for (const path of outermostFirst(layout.masked)) if (table.showsReal(path, seeded)) table.hide(path);
  for (const path of layout.sockets) if (table.showsReal(path)) table.add('blocked', path);
  for (const [path, copy] of copies) {
    const isThere = table.showsReal(path) || table.get(path)?.kind === 'blocked';
    if (isThere && statsOf(path) !== undefined) table.add('read', path, copy);
  }
  for (const { path, source } of blankLogs(job)) {
    if (table.covering(path)?.kind === 'empty') table.add('read', path, source);
  }
  for (const { path, source } of copyHuskyStubs(job, layout.masked)) {
    if (table.covering(path)?.kind === 'read') table.add('private', path, source);
  }
  const gitLinks = job.writes ? sharedGitFolders(job).flatMap((common) => makeRoomForLocks(table, common, copies)) : [];
  // The link that keeps git from pruning one would otherwise be made among the session's temporary files.
  for (const top of layout.unseenWorktrees) if (table.covering(top)?.kind === 'private') table.add('empty', top);

  const links = [...new Map(layout.links.map((link) => [link.path, link])).values()].filter(
    ({ path }) => !table.has(path) && !table.showsReal(path) && table.covering(path)?.kind !== 'private',
  );
  for (const path of table.keys()) pin(table, path);
  return { mounts: outermostFirst([...table.keys()]).map((path) => table.get(path)!), links: [...links, ...gitLinks] };
}

/** Keeps a command from moving the folders between a mount and the writable mount that holds it. */
function pin(table: MountTable, path: string): void {
  const outer = table.covering(dirname(path));
  if (outer?.kind !== 'write' && outer?.kind !== 'private') return;
  for (let folder = dirname(path); folder !== outer.path; folder = dirname(folder)) {
    if (outer.kind === 'write') outer.pins?.add(folder);
    else if (dirname(folder) === outer.path) table.add('empty', folder);
  }
}

/**
 * git locks `packed-refs` to delete any ref, which newer versions do in every commit. So the top of the shared git
 * folder is writable, in memory. Its entries are not: refs that were packed into `packed-refs` would be lost.
 */
function makeRoomForLocks(table: MountTable, common: string, copies: ReadonlyMap<string, string>): Link[] {
  if (table.covering(common)?.kind !== 'read') return [];
  table.add('memory', common);
  const links: Link[] = [];
  for (const entry of readdirSync(common, { withFileTypes: true })) {
    const path = join(common, entry.name);
    // A mount would show a link's target, wherever that is.
    if (entry.isSymbolicLink()) links.push({ path, target: readlinkSync(path) });
    else if (!table.has(path) && !entry.name.endsWith('.lock')) table.add('read', path);
  }
  const packedRefs = join(common, 'packed-refs');
  table.add('read', packedRefs, copies.get(packedRefs));
  // A shallow fetch must fail, since its list of the commits that lack parents would be lost too.
  table.add('empty', join(common, 'shallow.lock'));
  return links;
}

function outermostFirst(paths: readonly string[]): string[] {
  return paths.toSorted((first, second) => first.length - second.length);
}

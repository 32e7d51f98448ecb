// A mount needs something to lie on, and the checkout is the user's. So a protected name that is missing is watched, and
// what appears there is set aside. The disk does not say who wrote it, so a person decides whether it goes back.
import { type FSWatcher, watch } from 'node:fs';
import { basename } from 'node:path';
import { messageOf } from '../../common/errors.js';
import { gitPaths } from '../git/access.js';
import { isInsideAny, outermost, overlapsAny, statsOf } from '../paths.js';
import type { Baseline } from './baseline.js';
import { type Pass, readPasses } from './passes.js';
import { makeLink, type SetAside, setAside } from './set-aside.js';

/** For one command. It is to `guard` what a person has approved, and to `stop` if it cannot be watched safely. */
export type WatchEvent =
  | { readonly setAside: readonly SetAside[] }
  | { readonly note: string }
  | { readonly guard: string }
  | { readonly stop: string };

const SEARCH_MS = 1000;
/** A search of all subfolders takes at most this part of the time. */
const SEARCH_SHARE = 1 / 20;
const AGAIN_MS = 100;
const MAX_RETURNS = 3;
const MAX_AT_TOP = 100;

/** Watches the folders of all the commands that are running. */
export class Watcher {
  readonly #commands: Map<number, Baseline> = new Map();
  readonly #watched: Map<string, { watcher: FSWatcher; inode: number; names: Set<string | undefined> }> = new Map();
  readonly #returns: Map<string, number> = new Map();
  #timer: NodeJS.Timeout | undefined;
  readonly #soon: () => void = coalesced(setImmediate, () => this.sweep());
  /** A file that was deleted outside has no guard, and a new one shows only once the old one is forgotten. */
  readonly #soonAgain: () => void = coalesced(
    (run) => setTimeout(run, AGAIN_MS),
    () => this.sweep(),
  );

  constructor(
    /** The `top` is watched through the kernel's events. `all` is searched from time to time. */
    private readonly reach: 'top' | 'all',
    private readonly report: (id: number, event: WatchEvent) => void,
  ) {}

  add(id: number, baseline: Baseline): void {
    this.#commands.set(id, baseline);
    this.#arm();
    if (this.#timer === undefined) this.#timer = setTimeout(() => this.#poll(), SEARCH_MS);
  }

  /** Call once the command's processes have ended. */
  remove(id: number): void {
    if (!this.#commands.has(id)) return;
    this.sweep([id]);
    this.#commands.delete(id);
    if (this.#commands.size === 0) this.#returns.clear();
    this.#arm();
  }

  sweep(ids: readonly number[] = [...this.#commands.keys()]): void {
    // First, so that nothing can appear unseen between the look and the watch.
    this.#arm();
    for (const id of ids) {
      const baseline = this.#commands.get(id)!;
      const startedAt = Date.now();
      try {
        this.#handle(
          id,
          baseline,
          outermost([...baseline.newAtTop(), ...(this.reach === 'all' ? baseline.newBelow() : [])]),
        );
        baseline.lookedAt = startedAt;
      } catch (error) {
        this.report(id, { stop: `protected files could not be checked: ${messageOf(error)}` });
      }
    }
    if (this.reach === 'top' && [...this.#commands.values()].some(({ missesFile }) => missesFile)) this.#soonAgain();
  }

  #handle(id: number, baseline: Baseline, paths: readonly string[]): void {
    if (paths.length === 0) return;
    const { store } = baseline.job;
    const passes = (): Pass[] => readPasses(store, baseline.lookedAt);
    const moved: SetAside[] = [];
    // So many would take long to move, and more could appear meanwhile.
    const isFlood = this.reach === 'top' && paths.length > MAX_AT_TOP && passes().length === 0;
    if (isFlood) this.report(id, { stop: 'too many protected files have appeared' });
    for (const path of paths) {
      let stays = false;
      const mayStay = (): boolean => (stays = this.#honour(passes(), id, path));
      const aside = mayStay() ? undefined : setAside(path, store, mayStay);
      if (stays) continue;
      const target = baseline.linkAt(path);
      if (target !== undefined) {
        makeLink(path, target);
        const rest = aside ? ` What took its place is at ${aside.keptAt}.` : '';
        this.report(id, { note: `${path} is a protected link, and was put back.${rest}` });
      } else if (aside) moved.push(aside);
      if (aside) this.#count(path);
    }
    // Of the commands that could have made it, the newest is the likeliest.
    if (moved.length > 0) this.report(this.#writersOf(moved[0]!.path).at(-1) ?? id, { setAside: moved });
  }

  /** Whether a pass lets this path stay. The command then gets a guard on what a person has approved. */
  #honour(passes: readonly Pass[], id: number, path: string): boolean {
    const kinds = passes.filter((pass) => overlapsAny(path, pass.paths)).map(({ kind }) => kind);
    if (!kinds.includes('approved')) return kinds.includes('later') && !path.includes('/.git/');
    this.#commands.get(id)!.accept(path);
    this.#returns.delete(path);
    this.report(id, { guard: path });
    return true;
  }

  /** A command that keeps trying could win the race against whatever reads the file. */
  #count(path: string): void {
    const count = (this.#returns.get(path) ?? 0) + 1;
    this.#returns.set(path, count);
    if (count < MAX_RETURNS && basename(path) !== 'commondir') return;
    for (const id of this.#writersOf(path)) this.report(id, { stop: `${path} is protected, and may not be made` });
  }

  #writersOf(path: string): number[] {
    return [...this.#commands]
      .filter(([, { job }]) => isInsideAny(path, [...job.folders, ...gitPaths(job)]))
      .map(([id]) => id);
  }

  #poll(): void {
    const start = performance.now();
    this.sweep();
    const pause = Math.max(SEARCH_MS, (performance.now() - start) / SEARCH_SHARE);
    this.#timer = this.#commands.size === 0 ? undefined : setTimeout(() => this.#poll(), pause);
  }

  #arm(): void {
    if (this.reach !== 'top') return;
    const wanted = new Map<string, Set<string | undefined>>();
    for (const [folder, name] of [...this.#commands.values()].flatMap((baseline) => baseline.places())) {
      wanted.set(folder, (wanted.get(folder) ?? new Set()).add(name));
    }
    for (const [folder, { watcher, inode }] of this.#watched) {
      if (wanted.has(folder) && statsOf(folder)?.ino === inode) continue;
      watcher.close();
      this.#watched.delete(folder);
    }
    for (const [folder, names] of wanted) {
      const known = this.#watched.get(folder);
      if (known) known.names = names;
      else this.#watch(folder, names);
    }
  }

  #watch(folder: string, names: Set<string | undefined>): void {
    const stats = statsOf(folder);
    if (!stats?.isDirectory()) return;
    try {
      const watcher = watch(folder, (_, name) => {
        const entry = this.#watched.get(folder);
        // The folder itself has gone, and another may get its inode.
        if (name === basename(folder) && entry) entry.inode = -1;
        if (name === null || entry?.inode === -1 || entry?.names.has(name) || entry?.names.has(undefined)) this.#soon();
      });
      this.#watched.set(folder, { watcher: watcher.on('error', () => {}), inode: stats.ino, names });
    } catch {
      // The user's watches are used up.
      setTimeout(() => this.#soon(), 20);
    }
  }
}

/** Gives a function that has `schedule` run `work`, unless that is already due. */
function coalesced(schedule: (run: () => void) => void, work: () => void): () => void {
  let isDue = false;
  return () => {
    if (isDue) return;
    isDue = true;
    schedule(() => {
      isDue = false;
      work();
    });
  };
}

import type { Entry, Facts } from '../facts.js';
import { LIMITS } from '../limits.js';
import { entryOf, locate, under, type Place } from '../paths.js';
import { ONE_CHARACTER, STAR, type Word } from '../shell/step.js';
import { matchesPieces } from '../wildcard.js';

/** Tells which entries a recursive search passes over. When in doubt it skips nothing. */
export interface WalkFilter {
  readonly followsLinks: boolean;
  skips(entry: Entry): boolean;
  /** The filter for the entries of a folder, given by its real path. */
  enter(folder: string): WalkFilter;
}

/** The filter that is the same in every folder. */
export function walkAll(followsLinks: boolean, skips: WalkFilter['skips'] = () => false): WalkFilter {
  const filter: WalkFilter = { followsLinks, skips, enter: () => filter };
  return filter;
}

interface Expanded {
  readonly args: string[];
  /** Those that came out of a glob, and perhaps more than the shell finds: `?` and `[a-z]` are taken for `*`. */
  readonly matched: string[];
  /** The folders that the shell looks into. */
  readonly listed: string[];
}

/** Given a folder, it tells by a file's name whether the file is cleared. */
type Clearance = (folder: Place) => (name: string) => boolean;

const WILDCARD = new RegExp(`[${STAR}${ONE_CHARACTER}]`);
const ANY_DEPTH = STAR + STAR;

/** Follows globs and recursive searches across the disk, within one budget of entries. */
export class Explorer {
  private budget: number = LIMITS.entries;
  private readonly expansions = new Map<string, Omit<Expanded, 'args'> | undefined>();
  private steps = 0;
  private late = false;

  constructor(
    readonly facts: Facts,
    /** The files that whoever asks need not hear of. Leaving them out early is what keeps a large search quick. */
    private readonly clearance: Clearance = () => () => false,
  ) {}

  /** The words with each glob replaced by its matches. One that matches nothing is passed on as it stands. */
  expand(words: readonly Word[], folder = '/'): Expanded | undefined {
    const all: Expanded = { args: [], matched: [], listed: [] };
    for (const { value, glob } of words) {
      const key = `${folder}\0${glob}`;
      if (glob !== undefined && !this.expansions.has(key)) this.expansions.set(key, this.match(glob, folder));
      const found = glob === undefined ? { matched: [], listed: [] } : this.expansions.get(key);
      if (found === undefined) return undefined;
      for (const arg of found.matched.length === 0 ? [value] : found.matched) all.args.push(arg);
      for (const match of found.matched) all.matched.push(match);
      for (const path of found.listed) all.listed.push(path);
    }
    return all;
  }

  private match(glob: string, folder: string): Omit<Expanded, 'args'> | undefined {
    const listed = new Set<string>();
    const entriesAt = (prefix: string): readonly Entry[] | undefined => {
      listed.add(prefix || '.');
      return this.list(this.facts.realPath(under(folder, prefix)));
    };
    const segments = glob.split('/');
    // Each prefix ends in a slash, but for the empty one and those after the last segment.
    let prefixes = [''];
    for (const [index, segment] of segments.entries()) {
      const slash = index < segments.length - 1 ? '/' : '';
      // zsh's `***/` follows links at any depth.
      if (segment.includes(ANY_DEPTH + STAR)) return undefined;
      const next: string[] = [];
      for (const prefix of prefixes) {
        if (!WILDCARD.test(segment)) {
          if (--this.budget < 0 || this.isLate()) return undefined;
          next.push(prefix + segment + slash);
          continue;
        }
        const entries = entriesAt(prefix);
        if (entries === undefined) return undefined;
        const found = matching(segment, entries).filter(
          ({ name }) => !slash || this.isLate() || this.isFolder(under(folder, prefix + name)),
        );
        if (segment === ANY_DEPTH && slash) {
          // To Bash this is `*/`, and to zsh any number of folders.
          next.push(prefix);
          for (const { name, kind } of found) (kind === 'link' ? next : prefixes).push(`${prefix}${name}/`);
        } else {
          for (const { name } of found) next.push(prefix + name + slash);
        }
      }
      prefixes = next;
    }
    const matched = prefixes.filter((path) => path !== '' && !this.isLate() && this.exists(under(folder, path)));
    for (const path of matched) listed.add(path.slice(0, path.lastIndexOf('/') + 1) || '.');
    return this.late ? undefined : { matched, listed: [...listed] };
  }

  /** The files that a search of `start` reads. `undefined` stands for files that cannot be told. */
  *search(start: Place, filter: WalkFilter): Generator<Place | undefined> {
    const queue = [{ folder: start, outer: filter, above: [start.real] }];
    for (const { folder, outer, above } of queue) {
      const entries = this.list(folder.real);
      if (entries === undefined) return yield undefined;
      const inner = outer.enter(folder.real);
      const isCleared = this.clearance(folder);
      for (const entry of entries) {
        if (this.isLate()) return yield undefined;
        if (entry.kind === 'file' && isCleared(entry.name)) continue;
        if (entry.kind === 'link' && !inner.followsLinks) continue;
        const place = this.placeOf(folder, entry);
        if (place === undefined) return yield undefined;
        const kind = entry.kind === 'link' ? this.facts.kindOf(place.real) : entry.kind;
        if (kind === 'missing' || inner.skips(kind === entry.kind ? entry : { name: entry.name, kind })) continue;
        if (kind !== 'directory') yield place;
        // A second way into a folder may meet other ignore files, so only a loop is cut short.
        else if (!above.includes(place.real))
          queue.push({ folder: place, outer: inner, above: [...above, place.real] });
      }
    }
  }

  /** The places of files that are given by their paths below `top`, such as those that git lists. */
  *named(top: string, files: readonly string[]): Generator<Place | undefined> {
    const folders = new Map<string, { place: Place; isCleared: (name: string) => boolean }>();
    for (const file of files) {
      const slash = file.lastIndexOf('/');
      const [parent, name] = [file.slice(0, slash + 1), file.slice(slash + 1)];
      let folder = folders.get(parent);
      const place = folder?.place ?? locate(`${top}/${parent}`, this.facts);
      if (place === undefined || this.isLate()) return yield undefined;
      if (folder === undefined) folders.set(parent, (folder = { place, isCleared: this.clearance(place) }));
      if (!folder.isCleared(name)) yield entryOf(place, name);
    }
  }

  /** To be asked in each round of a loop over files. It looks at the clock only now and then. */
  isLate(): boolean {
    if (this.steps++ % 64 === 0) this.late ||= this.facts.isLate?.() === true;
    return this.late;
  }

  private placeOf(folder: Place, { name, kind }: Entry): Place | undefined {
    const place = entryOf(folder, name);
    if (kind !== 'link') return place;
    const target = locate(place.real, this.facts);
    return target && { ...target, written: place.written };
  }

  /** Counts against the budget. */
  list(folder: string | undefined): readonly Entry[] | undefined {
    const entries = folder === undefined || this.budget < 0 ? undefined : this.facts.list(folder);
    this.budget -= (entries?.length ?? 0) + 1;
    return this.budget < 0 ? undefined : entries;
  }

  /** Also true where there is no telling. */
  isFolder(path: string): boolean {
    const real = this.facts.realPath(path);
    return real === undefined || this.facts.kindOf(real) === 'directory';
  }

  private exists(path: string): boolean {
    const real = this.facts.realPath(path);
    return real === undefined || this.facts.kindOf(real) !== 'missing' || this.facts.kindOf(path) === 'link';
  }
}

/** Whether every shell finds just the matches that the explorer does. */
export function isExact(glob: string): boolean {
  return !glob.includes(ONE_CHARACTER) && !glob.includes(ANY_DEPTH);
}

function matching(segment: string, entries: readonly Entry[]): Entry[] {
  const pieces = segment.split(WILDCARD);
  // Before Bash 5.2, `.*` also matches `.` and `..`.
  const dots: Entry[] = segment.startsWith('.') ? ['.', '..'].map((name) => ({ name, kind: 'directory' })) : [];
  return [...dots, ...entries].filter(
    ({ name }) => !(name.startsWith('.') && segment.startsWith(STAR)) && matchesPieces(pieces, name),
  );
}

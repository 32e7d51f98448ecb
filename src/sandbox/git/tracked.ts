import { dirname } from 'node:path';
import { BoundedMap } from '../../common/bounded-map.js';
import type { Job } from '../layout/job.js';
import { isInsideAny, stampOf, statsOf } from '../paths.js';
import { type Repository, repositoryAt, runGit } from './repository.js';

interface Index {
  readonly stamp: string;
  /** The id of each plain file's content, by its path. */
  readonly blobs: ReadonlyMap<string, string>;
  readonly folders: ReadonlySet<string>;
}

const indexes = new BoundedMap<string, Index>(64);

/** What the repositories in a session's folders track, as one command starts. An index is read when first needed. */
export class Tracked {
  readonly #job: Job;
  readonly #byFolder: Map<string, Index | undefined> = new Map();

  constructor(job: Job) {
    this.#job = job;
  }

  blobOf(file: string): string | undefined {
    return this.#indexFor(file.slice(0, file.lastIndexOf('/')))?.blobs.get(file);
  }

  holdsAny(folder: string): boolean {
    return this.#indexFor(folder)?.folders.has(folder) === true;
  }

  /** The tracked files at or beneath a path. */
  filesAt(path: string): string[] {
    if (this.blobOf(path) !== undefined) return [path];
    if (!this.holdsAny(path)) return [];
    return [...this.#indexFor(path)!.blobs.keys()].filter((file) => file.startsWith(`${path}/`));
  }

  #indexFor(folder: string): Index | undefined {
    if (!this.#byFolder.has(folder)) this.#byFolder.set(folder, this.#find(folder));
    return this.#byFolder.get(folder);
  }

  #find(folder: string): Index | undefined {
    const { folders, checkouts, trustedPath } = this.#job;
    if (!isInsideAny(folder, [...folders, ...checkouts.map(({ top }) => top)])) return undefined;
    const repository = repositoryAt(folder);
    return repository ? readIndex(repository, trustedPath) : this.#indexFor(dirname(folder));
  }
}

function readIndex(repository: Repository, trustedPath: string): Index {
  const { top, gitFolder } = repository;
  const stamp = stampOf(statsOf(`${gitFolder}/index`));
  const known = indexes.get(top);
  if (known?.stamp === stamp) return known;
  const index = { stamp, blobs: new Map<string, string>(), folders: new Set<string>() };
  const listed = runGit(repository, ['ls-files', '--stage', '-z'], trustedPath).toString();
  for (const [, mode, blob, name] of listed.matchAll(/(\d+) (\w+) \d\t([^\0]+)\0/g)) {
    if (!mode!.startsWith('100')) continue;
    const path = `${top}/${name}`;
    index.blobs.set(path, blob!);
    for (let folder = dirname(path); !index.folders.has(folder); folder = dirname(folder)) index.folders.add(folder);
  }
  indexes.set(top, index);
  return index;
}

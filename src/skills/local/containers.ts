import type { Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';

/** In order of precedence. Each holds `skills/NAME/SKILL.md`. */
export const CONTAINERS: readonly string[] = ['.cursor', '.agents', '.claude', '.codex'];
export const MAX_SEARCHED_FOLDERS = 20_000;

const MAX_DEPTH = 6;
const SKIPPED = new Set([
  ...CONTAINERS,
  '.git',
  'node_modules',
  'bower_components',
  'vendor',
  'Pods',
  '.venv',
  'venv',
  'site-packages',
  '__pycache__',
  '.tox',
  '.yarn',
  '.pnpm-store',
]);

export interface ProjectContainers {
  /** By the container's precedence, then the nearest to the top, then by path. */
  readonly containers: readonly string[];
  /** False if the project has too many folders to search them all. */
  readonly complete: boolean;
}

/** Links to folders are not followed, and another repository's skills are not this project's. */
export async function findProjectContainers(project: string): Promise<ProjectContainers> {
  const found: string[][] = CONTAINERS.map(() => []);
  let level = [project];
  let room = MAX_SEARCHED_FOLDERS;
  for (let depth = 0; depth <= MAX_DEPTH && room >= 0; depth++) {
    const folders = level.slice(0, room);
    room -= level.length;
    const listings = await Promise.all(folders.map(async (folder) => ({ folder, entries: await entriesOf(folder) })));
    level = [];
    for (const { folder, entries } of listings) {
      if (depth > 0 && entries.some(({ name }) => name === '.git')) continue;
      for (const entry of entries) {
        found[CONTAINERS.indexOf(entry.name)]?.push(join(folder, entry.name));
        if (entry.isDirectory() && !SKIPPED.has(entry.name)) level.push(join(folder, entry.name));
      }
    }
    level.sort();
  }
  return { containers: found.flat(), complete: room >= 0 };
}

function entriesOf(folder: string): Promise<Dirent[]> {
  return readdir(folder, { withFileTypes: true }).catch(() => []);
}

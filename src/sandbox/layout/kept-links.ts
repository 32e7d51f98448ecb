import { readlinkSync, renameSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf } from '../../common/errors.js';
import type { Link } from './job.js';

/**
 * The protected paths that are links, at the top of a folder or of its `.git`. A mount protects a link's target, but
 * cannot stop the link from being replaced. Deeper ones are left out: a command could swap the folder that holds them.
 */
export function linksAmong(paths: readonly string[], folders: readonly string[]): Link[] {
  const fixed = new Set(folders.flatMap((folder) => [folder, join(folder, '.git')]));
  return [...new Set(paths)].flatMap((path) => {
    const target = fixed.has(dirname(path)) ? targetOf(path) : undefined;
    return target === undefined ? [] : [{ path, target }];
  });
}

/** Puts back the links that a command has changed, and says so. What took their place is kept beside them. */
export function restoreLinks(links: readonly Link[]): string[] {
  const changed = links.filter(({ path, target }) => targetOf(path) !== target);
  for (const { path, target } of changed) {
    try {
      renameSync(path, `${path}.refused-${Date.now()}`);
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') throw error;
    }
    symlinkSync(target, path);
  }
  return changed.map(({ path }) => `${path} is protected, and was put back.`);
}

function targetOf(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

// From the paths that a program is given to the files on the disk.
import { posix } from 'node:path';
import { type Access, type FileUse, isChange, type UnknownFiles } from '../effects.js';
import type { Facts } from '../facts.js';
import { LIMITS } from '../limits.js';
import { locate, placeAt, under, type Place } from '../paths.js';
import type { Explorer } from './explorer.js';

type Given = Access | UnknownFiles;

export const TOO_MANY: UnknownFiles = { use: 'read', why: 'too-many-files' };

/** `folder` is absent when it cannot be known. */
export function placeOf(path: string, folder: string | undefined, facts: Facts): Place | undefined {
  const isKnown = path.length <= LIMITS.pathLength && (folder !== undefined || posix.isAbsolute(path));
  return isKnown ? locate(under(folder ?? '/', path), facts) : undefined;
}

/** Finds where each path leads. A word that a command only names, and that leads nowhere, is taken for text. */
export function resolve(all: readonly Given[], folder: string | undefined, explorer: Explorer): FileUse[] {
  const files: FileUse[] = [];
  for (const access of all) {
    const use = isChange(access) ? 'write' : 'read';
    if (explorer.isLate()) return [...files, { ...TOO_MANY, use }];
    const link = 'path' in access && access.unfollowed ? linkAt(access.path, explorer.facts) : undefined;
    const place = 'path' in access ? (link ?? placeOf(access.path, folder, explorer.facts)) : undefined;
    if ('why' in access) files.push(access);
    else if (place) files.push({ ...access, place });
    else if (access.use !== 'any' && access.use !== 'run') files.push({ use, why: 'unresolved' });
  }
  return files;
}

/** The place of a link itself, given its absolute path. */
function linkAt(path: string, facts: Facts): Place | undefined {
  const parent = facts.kindOf(path) === 'link' ? facts.realPath(posix.dirname(path)) : undefined;
  return parent ? placeAt(under(parent, posix.basename(path)), posix.resolve(path)) : undefined;
}

/** Each use, and one for each file below a folder that is searched or copied. It walks only as far as it is read. */
export function* eachFile(files: readonly FileUse[], explorer: Explorer): Generator<FileUse> {
  for (const file of files) {
    if (explorer.isLate()) return yield TOO_MANY;
    if (!file.place || !(file.files || (file.filter && explorer.facts.kindOf(file.place.real) === 'directory'))) {
      yield file;
      continue;
    }
    const { use, path, copied, fromHistory } = file;
    if (!file.files) yield use === 'read' ? { ...file, use: 'list' } : file;
    const below = file.files
      ? explorer.named(file.place.written, file.files)
      : explorer.search(file.place, file.filter!);
    for (const place of below) {
      yield place
        ? { use, path, place, copied, fromHistory }
        : { ...TOO_MANY, use: use === 'read' ? 'read' : 'write', fromHistory };
    }
  }
}

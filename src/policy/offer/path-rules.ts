import { posix } from 'node:path';
import type { Facts } from '../facts.js';
import { isInside, under } from '../paths.js';

/** Folders in which a package manager keeps the source of all libraries. */
const LIBRARIES = /^.*?\/(?:pkg\/mod|\.cargo\/registry|node_modules|site-packages)(?=\/|$)/;
const SYSTEM_FOLDER = /^(?:\/private)?(?:\/[^/]*|\/var\/tmp)$/;
/** Under the home, these hold the settings and the data of whole programs, logins included. */
const PROGRAM_DATA = /^\/(?:\.[^/]+|\.local\/[^/]+|Library(?:\/[^/]+)?)$/;

/** The repository or the store of libraries that holds a real path, or else its folder, unless that is too wide. */
export function folderToRead(real: string, facts: Facts): string | undefined {
  const home = facts.realPath(facts.home) ?? facts.home;
  const isTooWide = (folder: string): boolean =>
    isInside(home, folder) || SYSTEM_FOLDER.test(folder) || isOfWholeProgram(folder, facts);
  const own = facts.kindOf(real) === 'directory' ? real : posix.dirname(real);
  for (let folder = own; !isTooWide(folder); folder = posix.dirname(folder)) {
    if (facts.kindOf(under(folder, '.git')) !== 'missing') return folder;
  }
  return isTooWide(own) ? undefined : (LIBRARIES.exec(real)?.[0] ?? own);
}

export function isOfWholeProgram(real: string, facts: Facts): boolean {
  const home = facts.realPath(facts.home) ?? facts.home;
  return isInside(real, home) && PROGRAM_DATA.test(real.slice(home.length));
}

/** The rule for one file, or for a folder with all that it holds. */
export function pathRule(tool: 'Read' | 'Edit', path: string, isFolder: boolean): string {
  return `${tool}(/${path.replace(/[*?[\\{]/g, '\\$&')}${isFolder ? '/**' : ''})`;
}

// Programs keep settings and data in the home, often with a login under a name that says nothing. So a command gets
// only the very file or folder that it names there.
import { isCredential } from '../credentials.js';
import type { Facts } from '../facts.js';
import { fold, isInside } from '../paths.js';
import { wordsOf } from '../shell/options.js';
import { PLUGIN_FOLDERS, SKILL_FOLDERS } from './skill-folders.js';

/** Under the home, the sandbox shows these to every command, or has a version of its own. */
const SHOWN = wordsOf(`.cache .npm .cargo .gradle .m2 .yarn/berry .bun/install/cache .local/share/uv .local/share/pnpm
  .gitconfig .config/git .config/pnpm .config/pip .config/uv .config/go .config/mise .pip .tool-versions .nvmrc
  .node-version .python-version .condarc`);
const SAVED_RESULTS = /^\/\.claude\/projects\/[^/]+\/[^/]+\/tool-results(?:\/|$)/;
/** These hold the folders of all programs, a browser's among them. */
const OF_ALL = /^(?:|\/\.config|\/\.local(?:\/[^/]+)?|\/\.var(?:\/app)?|\/snap|\/library(?:\/[^/]+)?)$/;

/** Without the files that have these endings, a database that is in use seems to lack its newest rows. */
export const SQLITE_LOGS: readonly string[] = ['-wal', '-shm'];

/** Whether a person may open this real path, and no more, although it can be no folder of a session. */
export function mayOpenAlone(real: string, written: string, ownFiles: readonly string[], facts: Facts): boolean {
  const realOf = (path: string): string => facts.realPath(path) ?? path;
  const home = realOf(facts.home);
  if (!isInside(real, home) || OF_ALL.test(fold(real.slice(home.length)))) return false;
  if (isCredential(written) || isCredential(`${real}/README.md`)) return false;
  if (ownFiles.map(realOf).some((own) => isInside(own, real) || isInside(real, own))) return false;
  // The sandbox also shows where a link among the skills leads.
  const isShown =
    [...SHOWN, ...PLUGIN_FOLDERS, ...SKILL_FOLDERS].some((name) => isInside(real, realOf(`${home}/${name}`))) ||
    SKILL_FOLDERS.some((name) => isInside(written, `${facts.home}/${name}`));
  return !isShown && !SAVED_RESULTS.test(real.slice(home.length));
}

// Which folders may be added to a session.
import { isCredential } from '../credentials.js';
import type { Facts } from '../facts.js';
import { fold, isInside, under } from '../paths.js';
import { hasProtectedName } from '../protected.js';

const SYSTEM =
  /^(?:\/private)?\/(?:(?:etc|usr(?!\/src\/.)|s?bin|lib\d*|boot|dev|proc|sys|run|nix|snap|system|library|applications|opt\/homebrew|home\/linuxbrew)(?:\/|$)|(?:opt|srv|mnt|home|users|tmp|var(?:\/[^/]+)?)$)/;
/** Under the home, these hold programs and their settings. */
const USERS_SETUP = /^\/(?:\.|(?:library|bin|snap)(?:\/|$))/;
/** Agents and hosts keep checkouts among their settings, as in `~/.codex/worktrees/`. */
const KEPT_CHECKOUT = /^\/\.[^/]+\/(?:worktrees|workspaces|tasks)\/[^/]/;

/** Whether a real path is neither the home nor a folder of settings, and holds none. */
export function mayBeAdded(folder: string, ownFiles: readonly string[], facts: Facts): boolean {
  const realOf = (path: string): string => fold(facts.realPath(path) ?? path);
  const [path, home] = [fold(folder), realOf(facts.home)];
  if (isInside(home, path) || hasProtectedName(folder) || isCredential(`${folder}/README.md`)) return false;
  const inHome = isInside(path, home) ? path.slice(home.length) : undefined;
  if (inHome === undefined ? SYSTEM.test(path) : USERS_SETUP.test(inHome) && !KEPT_CHECKOUT.test(inHome)) return false;
  const settings = [...ownFiles, ...linkedSettings(facts)].map(realOf).filter((each) => !isInside(home, each));
  return !settings.some((each) => isInside(each, path) || isInside(path, each));
}

/** A repository of dotfiles looks like any project, but `~/.zshrc` or `~/.config/nvim` leads into it. */
function linkedSettings(facts: Facts): string[] {
  const linksIn = (folder: string): string[] =>
    (facts.list(facts.realPath(folder) ?? folder) ?? []).flatMap(({ name, kind }) => (kind === 'link' ? name : []));
  const config = under(facts.home, '.config');
  return [
    ...linksIn(facts.home).flatMap((name) => (name.startsWith('.') ? under(facts.home, name) : [])),
    ...linksIn(config).map((name) => under(config, name)),
  ];
}

// Which folders a snapshot leaves out, because an install or a build brings them back.
import { type Dirent, existsSync, lstatSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { entriesOf } from '../../common/entries-of.js';
import { isCredential } from '../../policy/credentials.js';
import { RAW_BYTE } from '../file-names.js';
import { tryGit } from '../git.js';
import { gitFolderOf } from './roots.js';

/** Names that only tools give. */
const TOOL_FOLDERS = new Set(
  `node_modules bower_components .pnpm-store .next .nuxt .svelte-kit .turbo .parcel-cache .angular .docusaurus .nyc_output
  __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .gradle .dart_tool .zig-cache .stack-work .ccache
  dist-newstyle elm-stuff`.split(/\s+/),
);
const PYTHON_ENVIRONMENT = /^\.?(?:v|virtual)?env[\w.-]*$/;

const DATA = /\.(?:db|sqlite3?|duckdb)$/;
/** Deep enough for `vendor/github.com/owner/name`. */
const REPOSITORY_DEPTH = 3;
const MAX_FOLDERS_SEARCHED = 50;

const NODE = 'package\\.json';
const PYTHON = 'pyproject\\.toml|setup\\.py';
const GRADLE = '(?:build|settings)\\.gradle(?:\\.kts)?';
const DOTNET = '.*\\.[cf]sproj';
/** Names that people give too. Such a folder is left out only if git ignores it, and it lies beside one of these files. */
const BUILT_BY: ReadonlyMap<string, RegExp> = new Map(
  Object.entries({
    dist: `${NODE}|${PYTHON}|go\\.mod`,
    build: `${NODE}|${PYTHON}|${GRADLE}|CMakeLists\\.txt|meson\\.build|pubspec\\.yaml`,
    out: `${NODE}|${GRADLE}`,
    coverage: `${NODE}|Gemfile`,
    htmlcov: PYTHON,
    target: 'Cargo\\.toml|pom\\.xml|build\\.sbt',
    bin: `${DOTNET}|go\\.mod`,
    obj: DOTNET,
    vendor: 'composer\\.json|go\\.mod|Gemfile',
    deps: 'mix\\.exs',
    _build: 'mix\\.exs|dune-project|conf\\.py',
    Pods: 'Podfile',
    '.build': 'Package\\.swift',
    '.output': NODE,
    '.cache': `${NODE}|${PYTHON}|CMakeLists\\.txt|Cargo\\.toml|go\\.mod`,
  }).map(([name, files]) => [name, new RegExp(`^(?:${files})$`)]),
);

/** What git says of the folders in one checkout, or in no checkout. */
interface Checkout {
  readonly undecided: Set<string>;
  readonly leftOut: Set<string>;
  indexStamp?: string;
}

export function mayBeRebuildable(name: string): boolean {
  return TOOL_FOLDERS.has(name) || BUILT_BY.has(name) || PYTHON_ENVIRONMENT.test(name);
}

/** Those of the folders that were kept in an earlier session which stay kept. Tracking `node_modules` is often a slip. */
export function stillKept(folders: readonly string[]): string[] {
  return folders.filter((folder) => !TOOL_FOLDERS.has(basename(folder)));
}

/** A folder that was once kept stays kept, so that no command can end that by editing `.gitignore` or the index. */
export class RebuildableFolders {
  readonly kept: Set<string>;
  /** By their tops. The empty name is for folders in no checkout. */
  readonly #checkouts: Map<string, Checkout> = new Map();

  constructor(kept: Iterable<string>) {
    this.kept = new Set(kept);
  }

  /** For a folder whose name passes `mayBeRebuildable`. A new one counts as left out until `decide` has run. */
  isLeftOut(folder: string, top: string, isTouched: boolean): boolean {
    if (isTouched && !this.kept.has(folder) && !RAW_BYTE.test(folder) && holdsWork(folder)) this.kept.add(folder);
    if (this.kept.has(folder) || RAW_BYTE.test(folder)) return false;
    if (!this.#checkouts.has(top)) this.#checkouts.set(top, { undecided: new Set(), leftOut: new Set() });
    const { undecided, leftOut } = this.#checkouts.get(top)!;
    if (!leftOut.has(folder)) undecided.add(folder);
    return true;
  }

  /** Asks git about the new folders, and about all again if the index has changed. Says whether more are kept now. */
  decide(): boolean {
    const count = this.kept.size;
    for (const [top, checkout] of this.#checkouts) {
      const { undecided, leftOut } = checkout;
      const indexStamp = top === '' ? '' : indexStampOf(top);
      if (undecided.size === 0 && (leftOut.size === 0 || indexStamp === checkout.indexStamp)) continue;
      checkout.indexStamp = indexStamp;

      const ignored = top === '' ? new Set() : ignoredAmong([...undecided], top);
      for (const folder of undecided) (isRebuilt(folder, ignored.has(folder)) ? leftOut : this.kept).add(folder);
      undecided.clear();
      if (top === '' || leftOut.size === 0) continue;
      for (const folder of trackedFolders(top)) if (leftOut.delete(folder)) this.kept.add(folder);
    }
    return this.kept.size > count;
  }
}

function isRebuilt(folder: string, isIgnored: boolean): boolean {
  const name = basename(folder);
  if (TOOL_FOLDERS.has(name)) return true;
  const builtBy = BUILT_BY.get(name);
  if (builtBy === undefined) return existsSync(join(folder, 'pyvenv.cfg'));
  return isIgnored && entriesOf(dirname(folder)).some((file) => builtBy.test(file.name));
}

/** No install and no build brings back a repository, a credential or a database that someone has put there. */
function holdsWork(folder: string): boolean {
  const name = basename(folder);
  if (TOOL_FOLDERS.has(name)) return holdsRepository(folder, 0);
  // `pip install -e` clones into `src`.
  if (!BUILT_BY.has(name)) return holdsRepository(folder, 0) || holdsRepository(join(folder, 'src'), 1);
  const isPrecious = (file: Dirent): boolean => file.isFile() && (isCredential(file.name) || DATA.test(file.name));
  return entriesOf(folder).some(isPrecious) || holdsRepository(folder, REPOSITORY_DEPTH);
}

function holdsRepository(folder: string, depth: number): boolean {
  if (existsSync(join(folder, '.git'))) return true;
  const inner =
    depth === 0
      ? []
      : entriesOf(folder)
          .filter((entry) => entry.isDirectory())
          .slice(0, MAX_FOLDERS_SEARCHED);
  return inner.some(({ name }) => holdsRepository(join(folder, name), depth - 1));
}

function ignoredAmong(folders: readonly string[], top: string): Set<string> {
  const asked = folders.filter((folder) => BUILT_BY.has(basename(folder)));
  if (asked.length === 0) return new Set();
  const input = asked.map((folder) => `./${relative(top, folder)}\0`).join('');
  // With the home, git also reads the user's own list of what to ignore.
  const env = { HOME: process.env.HOME, XDG_CONFIG_HOME: process.env.XDG_CONFIG_HOME };
  const query = ['-C', top, 'check-ignore', '--no-index', '-z', '--stdin'];
  return new Set(tryGit(query, { input, env, succeedsWith: [0, 1] })?.map((name) => join(top, name)));
}

function trackedFolders(top: string): Set<string> {
  const folders = new Set<string>();
  for (const file of tryGit([`--git-dir=${join(top, '.git')}`, 'ls-files', '-z']) ?? []) {
    for (
      let folder = dirname(`${top}/${file}`);
      folder.length > top.length && !folders.has(folder);
      folder = dirname(folder)
    ) {
      folders.add(folder);
    }
  }
  return folders;
}

function indexStampOf(top: string): string {
  try {
    const { ino, ctimeMs } = lstatSync(join(gitFolderOf(top) ?? top, 'index'));
    return `${ino} ${ctimeMs}`;
  } catch {
    return '';
  }
}

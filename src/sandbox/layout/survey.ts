import { type Dirent, readdirSync, type Stats, statSync } from 'node:fs';
import { codeOf } from '../../common/errors.js';
import { credentialsIn, isCredential } from '../../policy/credentials.js';
import { under } from '../../policy/paths.js';
import { PROTECTED_NAMES } from '../../policy/protected.js';
import { childrenOf, statsOf } from '../paths.js';
import type { PathRules } from './path-rules.js';

/** Their size would slow every command, and what looks like a credential in them is a package's own code. */
const DEPENDENCY_FOLDERS = new Set(['node_modules', 'site-packages', '__pycache__']);
const MAX_ENTRIES = 1_000_000;
const MAX_MASKS_PER_FOLDER = 100;
/** Some disks round a folder's time of change, so one that changed this lately could change again unnoticed. */
const SETTLED_MS = 2000;
const PROTECTED_ENDINGS = PROTECTED_NAMES.map((name) => `/${name}`);
/** Agents keep whole checkouts inside their own folders. */
const AGENT_WORKTREE = /^.*\/\.\w+\/worktrees\/[^/]+/;

type Finding = 'folder' | 'git' | 'credential' | 'protected' | 'read' | 'edit' | 'socket';

interface Listing {
  readonly stamp: string;
  readonly size: number;
  /** The entries that matter. Most files are none of these, and are left out. */
  readonly findings: readonly (readonly [Finding, string])[];
}

/** What earlier surveys under the same rules found in each folder. A folder is listed again only once it has changed. */
export type SurveyCache = Map<string, Listing>;

interface Walk {
  readonly root: string;
  /** Whether only rules count here. Outside the session's roots, a file named like a credential is a public one. */
  readonly rulesOnly: boolean;
}

/** Tells the credentials that git tracks, and that therefore cannot be hidden. */
export interface Tracking {
  isShown(file: string): boolean;
  holdsAny(folder: string): boolean;
}

/** Finds what must be hidden or kept unwritten under some roots. A mount needs a path: it cannot take a pattern. */
export class Survey {
  readonly credentials: string[] = [];
  /** Those that git tracks. */
  readonly shownCredentials: Map<string, Stats> = new Map();
  /** What has a protected name. */
  readonly settings: string[] = [];
  /** What a `Read` rule covers. */
  readonly unreadable: string[] = [];
  /** Settings of git, editors and agents, folders of credentials, and what an `Edit` rule covers. */
  readonly unwritable: string[] = [];
  readonly gitFolders: string[] = [];
  readonly sockets: string[] = [];
  readonly #skipped: ReadonlySet<string>;
  readonly #rules: PathRules;
  readonly #cache: SurveyCache;
  readonly #tracking: Tracking | undefined;
  #entries = 0;

  /** Without `tracking`, what is to be hidden is passed over. */
  constructor(skipped: readonly string[], rules: PathRules, cache: SurveyCache, tracking?: Tracking) {
    this.#tracking = tracking;
    this.#skipped = new Set(skipped);
    this.#rules = rules;
    this.#cache = cache;
  }

  walk(root: string, rulesOnly = false): void {
    const ruled = this.#rules.covering(root);
    if (ruled !== undefined) this.#note(ruled, root);
    const folders = ruled === 'read' ? [] : [root];
    for (let folder = folders.pop(); folder !== undefined; folder = folders.pop()) {
      for (const [finding, path] of this.#listing(folder, { root, rulesOnly }).findings) {
        if (this.#skipped.has(path)) continue;
        if (finding === 'folder') folders.push(path);
        else this.#note(finding, path);
      }
    }
  }

  #note(finding: Exclude<Finding, 'folder'>, path: string): void {
    if (finding === 'protected') this.settings.push(path);
    if (finding === 'socket') this.sockets.push(path);
    else if (finding === 'git') this.gitFolders.push(path);
    else if (finding === 'protected' || finding === 'edit') this.unwritable.push(path);
    else if (this.#tracking) this.#hide(finding, path, this.#tracking);
  }

  #hide(finding: 'read' | 'credential', path: string, tracking: Tracking): void {
    const stats = statsOf(path);
    if (stats?.isDirectory() && finding === 'credential' && tracking.holdsAny(path)) {
      for (const child of childrenOf(path))
        this.#hide(this.#rules.covering(child) === 'read' ? 'read' : finding, child, tracking);
    } else if (stats?.isDirectory()) {
      this.unwritable.push(path);
      // File by file if that can be: in an emptied folder, git would take tracked files for deleted.
      (finding === 'read' ? this.unreadable : this.credentials).push(...(fewFilesIn(path) ?? [path]));
    } else if (finding === 'read') this.unreadable.push(path);
    else if (stats?.isFile() && tracking.isShown(path)) {
      this.shownCredentials.set(path, stats);
      if (this.#rules.covering(path) === 'edit') this.unwritable.push(path);
    } else if (leadsToFile(path)) this.credentials.push(path);
  }

  #listing(folder: string, walk: Walk): Listing {
    const stats = statsOf(folder);
    const stamp = `${stats?.ino} ${stats?.ctimeMs} ${walk.rulesOnly} ${walk.root}`;
    let listing = this.#cache.get(folder);
    if (listing?.stamp !== stamp) {
      const isSettled = stats !== undefined && Date.now() - stats.ctimeMs > SETTLED_MS;
      listing = { stamp, ...this.#list(folder, walk) };
      if (isSettled) this.#cache.set(folder, listing);
    }
    this.#entries += listing.size;
    if (this.#entries > MAX_ENTRIES) {
      throw new Error(`the session's folders hold over ${MAX_ENTRIES} files, too many to search for credentials`);
    }
    return listing;
  }

  #list(folder: string, walk: Walk): Omit<Listing, 'stamp'> {
    const entries = entriesOf(folder);
    // What cannot be listed may hold anything.
    if (entries === undefined) {
      const present = PROTECTED_NAMES.map((name) => under(folder, name)).filter((path) => statsOf(path));
      return { size: 0, findings: [['read', folder], ...present.map((path) => ['protected', path] as const)] };
    }
    const inCheckout = `${folder.slice(walk.root.length).replace(AGENT_WORKTREE, '')}/`;
    const isInSettings = PROTECTED_ENDINGS.some((ending) => inCheckout.includes(`${ending}/`));
    const isInEditRule = this.#rules.covering(folder) === 'edit';
    // A project may be kept under a folder called `secrets`; its files are then judged by their own names.
    const place = isCredential(walk.root) ? folder.slice(walk.root.length) : folder;
    const isCredentialFile = credentialsIn(place);

    const findingsOf = (entry: Dirent, path: string): Finding[] => {
      const ruled = this.#rules.covering(path);
      if (ruled === 'read') return ['read'];
      if (entry.isSocket()) return ['socket'];
      // What is in an unwritable folder needs no guard of its own, unless it is a link that leads out.
      const byRule: Finding[] = ruled === 'edit' && (!isInEditRule || entry.isSymbolicLink()) ? ['edit'] : [];
      const deeper: Finding[] = entry.isDirectory() && !DEPENDENCY_FOLDERS.has(entry.name) ? ['folder'] : [];
      if (walk.rulesOnly) return [...byRule, ...deeper];
      if (entry.name === '.git' && entry.isDirectory()) return ['git', ...byRule];
      if (!entry.isDirectory() && isCredentialFile(entry.name))
        return ['credential', ...(hasProtectedName(path) ? (['protected'] as const) : byRule)];
      if (entry.isDirectory() && holdsOnlyCredentials(under(place, entry.name))) {
        const isPython = entry.name === '.env' && statsOf(under(path, 'pyvenv.cfg')) !== undefined;
        return isPython ? byRule : ['credential'];
      }
      const isGuarded = isInSettings ? entry.isSymbolicLink() : hasProtectedName(path);
      return [...(isGuarded ? (['protected'] as const) : byRule), ...deeper];
    };
    const findings = entries.flatMap((entry) => {
      const path = under(folder, entry.name);
      // A link called `.vscode` can lead to a `settings.json` in a folder of any name.
      const behindLink = entry.isSymbolicLink() && !walk.rulesOnly ? namesUnder(entry.name) : [];
      return [
        ...findingsOf(entry, path).map((finding) => [finding, path] as const),
        ...behindLink.map((name) => ['protected', under(folder, name)] as const),
      ];
    });
    const isStore = folder !== walk.root && findings.length > MAX_MASKS_PER_FOLDER && isCredential(place);
    return { size: entries.length, findings: isStore ? [['credential', folder]] : findings };
  }
}

/** Such as `.ssh`. A folder called `secrets` may also hold source code, so its files are judged one by one. */
function holdsOnlyCredentials(folder: string): boolean {
  return credentialsIn(folder)('index.js');
}

function fewFilesIn(root: string): string[] | undefined {
  const files: string[] = [];
  const folders = [root];
  for (const folder of folders) {
    const entries = entriesOf(folder);
    if (entries === undefined) return undefined;
    for (const entry of entries) {
      const path = under(folder, entry.name);
      if (entry.isDirectory()) folders.push(path);
      else if (leadsToFile(path)) files.push(path);
      if (files.length + folders.length > MAX_MASKS_PER_FOLDER) return undefined;
    }
  }
  return files;
}

/** `undefined` for a folder that exists and cannot be listed. */
function entriesOf(folder: string): Dirent[] | undefined {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR' ? [] : undefined;
  }
}

function namesUnder(first: string): string[] {
  return first.startsWith('.') ? PROTECTED_NAMES.filter((name) => name.startsWith(`${first}/`)) : [];
}

function hasProtectedName(path: string): boolean {
  const lower = path.toLowerCase();
  return PROTECTED_ENDINGS.some((ending) => lower.endsWith(ending));
}

function leadsToFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

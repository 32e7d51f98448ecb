// Finds the user's own compilers and interpreters, which often lie in the home that the sandbox hides.
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { entriesOf } from '../../common/entries-of.js';
import { isCredential } from '../../policy/credentials.js';
import { isInside } from '../../policy/paths.js';
import { readRecord, realOrUndefined } from '../../workspace/worktree-records.js';
import { isExecutable, isInsideAny, realPaths, statsOf } from '../paths.js';
import type { Job } from './job.js';
import { isPlantable } from './search-path.js';
import { holdsNoSecret } from './tool-settings.js';

/** Where version managers install. A shim or a virtual environment leads there without `PATH` saying so. */
const MANAGER_FOLDERS = [
  ...'.nvm .fnm .volta .nodenv .pyenv .rbenv .goenv .rustup .asdf .sdkman .local/lib'.split(' '),
  ...['mise', 'fnm', 'uv/python', 'uv/tools', 'pipx/venvs'].map((name) => `.local/share/${name}`),
  '.local/state/mise',
];

/** Settings that choose a version or a mirror. Each is readable unless it seems to hold a secret. */
const SETTINGS_FILES = [
  ...'.tool-versions .nvmrc .node-version .python-version .condarc .cargo/config.toml'.split(' '),
  ...['mise/config.toml', 'pip/pip.conf', 'uv/uv.toml', 'go/env'].map((name) => `.config/${name}`),
  '.pip/pip.conf',
];

/** Variables that name the folder of a toolchain. */
export const TOOLCHAIN_VARIABLES: readonly string[] = [
  ...'JAVA_HOME GOROOT RUSTUP_HOME PYENV_ROOT RBENV_ROOT NVM_DIR VOLTA_HOME DOTNET_ROOT'.split(' '),
  ...'ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR VIRTUAL_ENV CONDA_PREFIX ANDROID_HOME'.split(' '),
];

/** Variables that name a file of trusted certificates. */
export const CERTIFICATE_VARIABLES: readonly string[] = [
  ...'SSL_CERT_FILE NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT GIT_SSL_CAINFO'.split(' '),
  'CARGO_HTTP_CAINFO',
];

/** These hold thousands of links, none of which leaves the system's own folders. */
const SYSTEM_PROGRAMS = /^(\/usr)?\/s?bin$|^\/nix\/store\//;

export interface Toolchains {
  /** The real paths of files and folders to make readable. */
  readonly paths: readonly string[];
  /** The paths by which tools reach them, through links perhaps. */
  readonly spellings: readonly string[];
  /** Credentials that were left at the top of one, such as the token in a Node's `etc/npmrc`. */
  readonly credentials: readonly string[];
}

export function findToolchains(job: Job): Toolchains {
  const { env, home } = job;
  // A command could turn a folder that it can write into a link to any other.
  const isFixed = (path: string | undefined): path is string =>
    path !== undefined && isAbsolute(path) && !isPlantable(path, job.folders);
  const isNarrow = (path: string): boolean =>
    ![home, job.temp, join(home, '.local/share')].some((each) => isInside(each, path));

  const searched = (env.PATH ?? '').split(delimiter).filter(isFixed);
  const named = [...MANAGER_FOLDERS.map((name) => join(home, name)), ...TOOLCHAIN_VARIABLES.map((name) => env[name])];
  const settings = SETTINGS_FILES.map((name) => join(home, name)).filter((path) => holds(path, holdsNoSecret));
  const certificates = CERTIFICATE_VARIABLES.map((name) => env[name]).filter((path) => holds(path, isCertificates));
  const folders = realPaths(searched).filter(isNarrow);
  const links = folders.filter((folder) => !SYSTEM_PROGRAMS.test(folder)).flatMap(linksIn);
  const programs = realPaths(links.filter(isFixed)).filter((path) => statsOf(path)?.isFile() && isExecutable(path));

  const installations = [...folders, ...programs.map(dirname)].flatMap((folder) => installationOf(folder) ?? []);
  const roots = [...new Set([...realPaths(named.filter(isFixed)), ...installations, ...folders])].filter(
    (path) => isNarrow(path) && !isCredential(path),
  );
  const files = [...settings, ...certificates].filter(isFixed);
  return {
    paths: [...roots, ...programs.filter((path) => !isCredential(path)), ...realPaths(files)],
    spellings: [...searched, ...named.filter(isFixed), ...files],
    credentials: roots.filter((root) => !isInsideAny(root, ['/usr', '/nix'])).flatMap(credentialsIn),
  };
}

/** The folder that a program was installed into, such as `~/tools/node` for one in `~/tools/node/bin`. */
function installationOf(folder: string): string | undefined {
  const packages = /^.*?\/node_modules(?=\/)/.exec(folder)?.[0];
  const parent = dirname(folder);
  const has = (name: string): boolean => statsOf(join(parent, name)) !== undefined;
  if (basename(folder) === 'shims' && (has('versions') || has('installs'))) return parent;
  // A checkout with `bin` and `lib` is somebody's project. Homebrew's has a `Cellar`.
  const isPrefix = ['lib', 'libexec', 'pyvenv.cfg', 'conda-meta'].some(has) && (!has('.git') || has('Cellar'));
  return packages ?? (/^(s?bin|condabin)$/.test(basename(folder)) && isPrefix ? parent : undefined);
}

function credentialsIn(root: string): string[] {
  const paths = entriesOf(root).map(({ name }) => join(root, name));
  const settings = ['etc/npmrc', '.condarc', 'pip.conf'].map((name) => join(root, name));
  return [...paths.filter(isCredential), ...settings.filter((path) => holds(path, (text) => !holdsNoSecret(text)))];
}

function isCertificates(text: string): boolean {
  return text.includes('BEGIN CERTIFICATE') && !text.includes('PRIVATE KEY');
}

function holds(path: string | undefined, test: (text: string) => boolean): boolean {
  const text = readRecord(realOrUndefined(path ?? '') ?? '');
  return text !== undefined && test(text);
}

function linksIn(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => (entry.isSymbolicLink() ? [join(folder, entry.name)] : []));
}

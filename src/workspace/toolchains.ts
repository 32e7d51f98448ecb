// Finds the user's own compilers and interpreters, which often lie in the home that the sandbox hides.
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { entriesOf } from '../common/entries-of.js';
import { isCredential } from '../policy/credentials.js';
import { isInside } from '../policy/paths.js';
import { realOrUndefined } from './worktree-records.js';

/** Where version managers install. A shim or a virtual environment leads there without `PATH` saying so. */
export const MANAGER_FOLDERS: readonly string[] = [
  ...'.nvm .fnm .volta .nodenv .pyenv .rbenv .goenv .rustup .asdf .sdkman .local/lib'.split(' '),
  ...['mise', 'fnm', 'uv/python', 'uv/tools', 'pipx/venvs'].map((name) => `.local/share/${name}`),
  '.local/state/mise',
];

/** Variables that name the folder of a toolchain. */
export const TOOLCHAIN_VARIABLES: readonly string[] = [
  ...'JAVA_HOME GOROOT RUSTUP_HOME PYENV_ROOT RBENV_ROOT NVM_DIR VOLTA_HOME DOTNET_ROOT'.split(' '),
  ...'ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR VIRTUAL_ENV CONDA_PREFIX ANDROID_HOME'.split(' '),
];

/** These hold thousands of links, none of which leaves the system's own folders. */
const SYSTEM_PROGRAMS = /^(\/usr)?\/s?bin$|^\/nix\/store\//;

/**
 * The real paths of their folders and of the programs that `PATH` links to, and the `spellings` by which tools get there.
 * Only a path that `isFixed` is followed, and no folder counts that holds `temp`.
 */
export function toolchainsIn(
  env: Readonly<Record<string, string | undefined>>,
  home: string,
  isFixed: (path: string) => boolean = isAbsolute,
  temp: string = home,
): Record<'roots' | 'programs' | 'spellings', string[]> {
  const real = (paths: readonly string[]): string[] => [
    ...new Set(paths.flatMap((path) => realOrUndefined(path) ?? [])),
  ];
  const isNarrow = (path: string): boolean =>
    ![home, temp, join(home, '.local/share')].some((each) => isInside(each, path));

  const searched = (env.PATH ?? '').split(delimiter).filter(isFixed);
  const named = [
    ...MANAGER_FOLDERS.map((name) => join(home, name)),
    ...TOOLCHAIN_VARIABLES.flatMap((name) => env[name] ?? []),
  ].filter(isFixed);
  const folders = real(searched).filter(isNarrow);
  const links = folders.filter((folder) => !SYSTEM_PROGRAMS.test(folder)).flatMap(linksIn);
  const programs = real(links.filter(isFixed)).filter(isProgram);
  const installations = [...folders, ...programs.map(dirname)].flatMap((folder) => installationOf(folder) ?? []);
  return {
    roots: [...new Set([...real(named), ...installations, ...folders])].filter(
      (path) => isNarrow(path) && !isCredential(path),
    ),
    programs: programs.filter((path) => !isCredential(path)),
    spellings: [...searched, ...named],
  };
}

/** The folder that a program was installed into, such as `~/tools/node` for one in `~/tools/node/bin`. */
function installationOf(folder: string): string | undefined {
  const packages = /^.*?\/node_modules(?=\/)/.exec(folder)?.[0];
  const parent = dirname(folder);
  const has = (name: string): boolean => existsSync(join(parent, name));
  if (basename(folder) === 'shims' && (has('versions') || has('installs'))) return parent;
  // A checkout with `bin` and `lib` is somebody's project. Homebrew's has a `Cellar`.
  const isPrefix = ['lib', 'libexec', 'pyvenv.cfg', 'conda-meta'].some(has) && (!has('.git') || has('Cellar'));
  return packages ?? (/^(s?bin|condabin)$/.test(basename(folder)) && isPrefix ? parent : undefined);
}

function linksIn(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => (entry.isSymbolicLink() ? [join(folder, entry.name)] : []));
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

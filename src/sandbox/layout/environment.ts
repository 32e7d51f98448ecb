import { delimiter, isAbsolute, join } from 'node:path';
import { readRecord, realOrUndefined } from '../../workspace/worktree-records.js';
import { cacheVariables } from './caches.js';
import type { Job } from './job.js';
import { holdsNoSecret, npmVariables } from './tool-settings.js';
import { CERTIFICATE_VARIABLES, TOOLCHAIN_VARIABLES } from './toolchains.js';

/** What a command inherits, with the variables of toolchains. Any other variable may hold a secret. */
const INHERITED = new RegExp(
  `^(${[
    'USER|LOGNAME|LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM|NO_COLOR|CI|(GIT_|GH_)?(PAGER|EDITOR)',
    'GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)|SSL_CERT_DIR|CC|CXX|(C|CXX|CPP|LD|RUST|GO)FLAGS|PKG_CONFIG_PATH',
    'LD_LIBRARY_PATH|NODE_ENV|PYTHONPATH|(PYENV|RBENV|NODENV)_VERSION|RUSTUP_TOOLCHAIN|GOTOOLCHAIN|CONDA_DEFAULT_ENV',
    ...TOOLCHAIN_VARIABLES,
    ...CERTIFICATE_VARIABLES,
  ].join('|')})$`,
);

/** The addresses of mirrors, which are inherited unless they hold a password. */
const MIRRORS = /^(npm_config_registry|COREPACK_NPM_REGISTRY|PIP_INDEX_URL|UV_DEFAULT_INDEX|GOPROXY|GOSUMDB)$/i;

const LOOPBACK = 'localhost,127.0.0.1,::1,0.0.0.0';

/** `masked` are the files that the command cannot read. */
export function commandEnvironment(job: Job, masked: readonly string[]): Record<string, string> {
  const inherited = Object.entries(job.env).filter(
    ([name, value]) =>
      value !== undefined &&
      (INHERITED.test(name) || job.extraVariables.includes(name) || (MIRRORS.test(name) && holdsNoSecret(value))),
  );
  const searched = (job.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  return {
    TERM: 'dumb',
    // A check for updates would ask about a host that the work does not need.
    npm_config_update_notifier: 'false',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
    ...npmSettings(job, masked),
    ...Object.fromEntries(inherited),
    ...(process.platform === 'linux' ? {} : cacheVariables(job.caches, job.home)),
    ...proxyVariables(job.proxy),
    HOME: job.home,
    TMPDIR: job.temp,
    // By real paths, since a link on the way may be hidden.
    PATH: searched.map((folder) => realOrUndefined(folder) ?? folder).join(delimiter),
  };
}

/** The registry and the like, from the `.npmrc` files that are hidden for the tokens beside them. */
function npmSettings({ home, workspace }: Job, masked: readonly string[]): Record<string, string> {
  const project = join(workspace, '.npmrc');
  const ofUser = npmVariables(readRecord(realOrUndefined(join(home, '.npmrc')) ?? '') ?? '');
  const ofProject = npmVariables(readRecord(project) ?? '');
  // A variable outranks the project's file, so it must not bring back a setting of the user's that the file replaces.
  const kept = Object.entries(ofUser).filter(([name]) => !(name in ofProject));
  return { ...Object.fromEntries(kept), ...(masked.includes(project) ? ofProject : {}) };
}

function proxyVariables(proxy: string): Record<string, string> {
  const { hostname, port } = new URL(proxy);
  const java = ['http', 'https'].map((scheme) => `-D${scheme}.proxyHost=${hostname} -D${scheme}.proxyPort=${port}`);
  return {
    ...Object.fromEntries(['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'].map((name) => [name, proxy])),
    NO_PROXY: LOOPBACK,
    no_proxy: LOOPBACK,
    // Node's own fetch and Gradle ignore the variables above unless they are told.
    NODE_USE_ENV_PROXY: '1',
    GRADLE_OPTS: java.join(' '),
  };
}

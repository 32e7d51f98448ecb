// What a command needs of the user's own compilers and interpreters.
import { isAbsolute, join } from 'node:path';
import { entriesOf } from '../../common/entries-of.js';
import { isCredential } from '../../policy/credentials.js';
import { toolchainsIn } from '../../workspace/toolchains.js';
import { readRecord, realOrUndefined } from '../../workspace/worktree-records.js';
import { isInsideAny, realPaths } from '../paths.js';
import { formatterSettings } from './formatter-settings.js';
import type { Job } from './job.js';
import { isPlantable } from './search-path.js';
import { holdsNoSecret } from './tool-settings.js';

/** Settings that choose a version or a mirror. Each is readable unless it seems to hold a secret. */
export const SETTINGS_FILES: readonly string[] = [
  ...'.tool-versions .nvmrc .node-version .python-version .condarc .cargo/config.toml'.split(' '),
  ...['mise/config.toml', 'pip/pip.conf', 'uv/uv.toml', 'go/env'].map((name) => `.config/${name}`),
  '.pip/pip.conf',
];

/** Variables that name a file of trusted certificates. */
export const CERTIFICATE_VARIABLES: readonly string[] = [
  ...'SSL_CERT_FILE NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT GIT_SSL_CAINFO'.split(' '),
  'CARGO_HTTP_CAINFO',
];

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
  const { roots, programs, spellings } = toolchainsIn(env, home, isFixed, job.temp);
  const settings = SETTINGS_FILES.map((name) => join(home, name)).filter((path) => holds(path, holdsNoSecret));
  const certificates = CERTIFICATE_VARIABLES.map((name) => env[name]).filter((path) => holds(path, isCertificates));
  const files = [...settings, ...formatterSettings(job), ...certificates].filter(isFixed);
  return {
    paths: [...roots, ...programs, ...realPaths(files)],
    spellings: [...spellings, ...files],
    credentials: roots.filter((root) => !isInsideAny(root, ['/usr', '/nix'])).flatMap(credentialsIn),
  };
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

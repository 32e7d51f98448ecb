// Commands never hold a token. The proxy adds it to their downloads from the address that it belongs to.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import type { SecureContext } from 'node:tls';
import { portOf } from '../../common/port-of.js';
import { MIN_SECRET_LENGTH } from '../../common/secret-values.js';
import type { Environment } from '../layout/job.js';
import { readSettings } from '../layout/tool-settings.js';
import type { JobNetwork } from '../network/job-network.js';
import { knownSecrets } from '../planner/planner.js';
import { Authority } from './authority.js';
import { basic, type Login, type LoginSources, netrcLogin, registryLogins } from './registry-logins.js';
import { npmCertificates } from './trust.js';

const GIT_MS = 20_000;
const GIT_FETCH = /^(?:GET (\/.*)\/info\/refs\?service=git-upload-pack|POST (\/.*)\/git-upload-pack)$/;
/** An audit posts the names of packages, and changes nothing. */
const DOWNLOAD = /^(?:GET |HEAD |POST .*\/-\/npm\/v1\/security\/[\w/]+$)/;
/** Some servers decode a path, or drop what follows a `;`, before they resolve it. */
const CLIMBS = /(?:\/|%2f|%5c)(?:\.|%2e){2}(?:[/;%]|$)|%25/i;

export interface GitAccess {
  /** Whether the server refuses this request without a login. */
  needsLogin(url: URL): Promise<boolean>;
  mayFetch(repository: string): Promise<boolean>;
}

/** The logins of one session. */
export class Logins {
  /** The environment of the latest command, as it would have been outside, with a `PATH` that can be trusted. */
  env: Environment = {};
  #registries: readonly Login[] = [];
  #netrc = '';
  #hasGitHelper: Promise<boolean> | undefined;
  #hasGitLogins = false;
  #authority: Authority | undefined;
  readonly #isPrivate: Map<string, Promise<boolean>> = new Map();
  readonly #ofRepository: Map<string, Promise<string | undefined>> = new Map();

  /** Call before each command, since the user may have logged in again. Gives what the command has to trust. */
  async refresh(sources: LoginSources): Promise<JobNetwork['trust']> {
    this.env = sources.env;
    this.#netrc = readSettings(join(sources.home, '.netrc'));
    this.#ofRepository.clear();
    const known = this.#registries.map(({ authorization }) => authorization);
    this.#registries = registryLogins(sources);
    for (const { authorization } of this.#registries) if (!known.includes(authorization)) mask(authorization);
    this.#hasGitHelper ??= this.#git(['config', '--get-regexp', String.raw`^credential\.(.*\.)?helper$`]).then(Boolean);
    this.#hasGitLogins = (await this.#hasGitHelper) || this.#netrc !== '';
    const isOnlyForGit =
      npmCertificates(sources.env).length === 0 && !this.#registries.some(({ url }) => url.protocol === 'https:');
    if (isOnlyForGit && !this.#hasGitLogins) return undefined;
    return { certificate: (this.#authority ??= new Authority()).certificate, isOnlyForGit };
  }

  /** The origin as which a connection must be read for a login to be added. All others pass unread. */
  originAt(host: string, port: number, userAgent = ''): URL | undefined {
    const login = this.#registries.find(({ url }) => url.hostname === host && portOf(url) === port);
    if (login !== undefined) return new URL(login.url.origin);
    // Only git itself is told to trust the authority for its sake.
    const isGit = this.#hasGitLogins && userAgent.startsWith('git/') && !userAgent.includes('libgit2');
    return isGit ? new URL(`https://${host}:${port}`) : undefined;
  }

  contextFor(host: string): SecureContext {
    return (this.#authority ??= new Authority()).contextFor(host);
  }

  /** The header for a request, if it only downloads. To publish or to push takes an approval to run outside. */
  async authorizationFor(method: string, url: URL, git: GitAccess): Promise<string | undefined> {
    const line = `${method} ${url.pathname}${url.search}`;
    if (CLIMBS.test(url.pathname)) return undefined;
    const [, listed, posted] = GIT_FETCH.exec(line) ?? [];
    if (listed ?? posted) return this.#forRepository(url.origin + (listed ?? posted), git);
    const covers = (login: Login): boolean =>
      login.url.origin === url.origin && url.pathname.startsWith(login.url.pathname);
    return DOWNLOAD.test(line) ? this.#registries.find(covers)?.authorization : undefined;
  }

  /** A login for git opens all of the user's repositories, so each is approved by itself. */
  async #forRepository(repository: string, { needsLogin, mayFetch }: GitAccess): Promise<string | undefined> {
    if (!this.#hasGitLogins) return undefined;
    if (!this.#isPrivate.has(repository)) {
      const answer = needsLogin(new URL(`${repository}/info/refs?service=git-upload-pack`));
      this.#isPrivate.set(repository, answer);
      answer.catch(() => this.#isPrivate.delete(repository));
    }
    if (!((await this.#isPrivate.get(repository)) && (await mayFetch(repository)))) return undefined;
    if (!this.#ofRepository.has(repository)) this.#ofRepository.set(repository, this.#askGit(repository));
    return this.#ofRepository.get(repository);
  }

  async #askGit(repository: string): Promise<string | undefined> {
    let authorization = netrcLogin(this.#netrc, new URL(repository).hostname);
    if (authorization === undefined) {
      const answer = await this.#git(
        ['-c', 'credential.interactive=false', 'credential', 'fill'],
        `url=${repository}\n\n`,
      );
      const [user = '', password] = ['username', 'password'].map(
        (key) => new RegExp(`^${key}=(.*)`, 'm').exec(answer)?.[1],
      );
      authorization = password && basic(user, password);
    }
    if (authorization) mask(authorization);
    return authorization || undefined;
  }

  /** Outside any repository, so that only the user's own config counts. */
  #git(args: readonly string[], input = ''): Promise<string> {
    const env = {
      ...this.env,
      GIT_DIR: '/dev/null',
      GIT_TERMINAL_PROMPT: '0',
      GIT_ASKPASS: '',
      GCM_INTERACTIVE: 'never',
    };
    return new Promise((resolve) => {
      const child = execFile('git', args, { cwd: '/', env, timeout: GIT_MS }, (error, out) =>
        resolve(error ? '' : out),
      );
      child.stdin?.on('error', () => {}).end(input);
    });
  }
}

/** A server may quote the header in an error. */
function mask(authorization: string): void {
  const text = authorization.replace(/^(Basic|Bearer) /, '');
  if (text.length >= MIN_SECRET_LENGTH) knownSecrets.add([{ text, shown: 0 }]);
}

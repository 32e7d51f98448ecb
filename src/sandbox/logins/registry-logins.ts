// Finds the logins that the user's package managers would send, each with the address that it is for.
import { join } from 'node:path';
import { unescape } from 'node:querystring';
import { readRecord } from '../../workspace/worktree-records.js';
import type { Environment } from '../layout/job.js';
import { cargoRegistries, MIRROR_FILES, MIRRORS, pnpmFolder, readSettings } from '../layout/tool-settings.js';
import type { SandboxSettings } from '../settings.js';

export interface Login {
  /** It is for this scheme, host and port, and for the paths below this one. */
  readonly url: URL;
  /** The value of the header. */
  readonly authorization: string;
}

export interface LoginSources {
  readonly home: string;
  readonly workspace: string;
  readonly env: Environment;
  readonly configured: SandboxSettings['logins'];
}

type Found = readonly [address: string | undefined, authorization: string | undefined];

/** The most specific comes first, and of equals the one that the config names. */
export function registryLogins({ home, workspace, env, configured }: LoginSources): Login[] {
  const ofUser = (name: string): string => readSettings(join(home, name));
  // A command can write the project's file, so that must not be able to name one of the user's variables.
  const ofProject = readRecord(join(workspace, '.npmrc')) ?? '';
  const npmrc = `${ofUser('.npmrc')}\n${readSettings(join(pnpmFolder(home, env), 'auth.ini'))}`;
  const mirrors = [
    ...Object.keys(env)
      .filter((name) => MIRRORS.test(name))
      .map((name) => env[name]),
    ...MIRROR_FILES.map(ofUser),
  ];
  const found: Found[] = [
    ...configured.map(({ url, variable, user }): Found => {
      const token = env[variable];
      return [url, token && (user === undefined ? `Bearer ${token}` : basic(user, token))];
    }),
    ...npmLogins(ofProject, ''),
    ...npmLogins(expand(npmrc, /\$\{(\w+)\??\}/g, env), mirrors.join('\n')),
    ...mavenLogins(expand(ofUser('.m2/settings.xml'), /\$\{env\.(\w+)\}/g, env)),
    ...mirrors.flatMap((text = '') => mirrorLogins(text, ofUser('.netrc'))),
    ...cargoRegistries(home, env).map(({ index, token }): Found => [index.replace(/^sparse\+|index\/?$/g, ''), token]),
  ];
  const logins = found.flatMap(([address = '', authorization = '']) => {
    if (!/^https?:\/\//.test(address) || !URL.canParse(address) || !/^[ -~]+$/.test(authorization)) return [];
    const { origin, pathname } = new URL(address);
    return [{ url: new URL(origin + pathname.replace(/\/?$/, '/')), authorization }];
  });
  return logins.toSorted((first, second) => second.url.pathname.length - first.url.pathname.length);
}

export function basic(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

export function netrcLogin(netrc: string, host: string): string | undefined {
  const entries = netrc.replace(/^\s*#.*/gm, '').split(/(?:^|\s)(?=machine\s|default(?:\s|$))/);
  const entry = entries.find((text) => /^machine\s+(\S+)/.exec(text)?.[1]?.toLowerCase() === host) ?? '';
  const [user = '', password] = ['login', 'password'].map(
    (key) => new RegExp(`\\s${key}\\s+"?([^\\s"]+)`).exec(entry)?.[1],
  );
  return password && basic(user, password);
}

/** A variable that is not set stays as it is written. */
function expand(text: string, reference: RegExp, env: Environment): string {
  return text.replace(reference, (whole, name: string) => env[name] ?? whole);
}

/** npm files a login under an address with no scheme. It goes by plain HTTP only where that file, or `beside`, says so. */
function npmLogins(text: string, beside: string): Found[] {
  const settings = [...text.matchAll(/^\s*(\/\/\S+?):(\w+)\s*=\s*["']?([^\s"']+)/gm)].filter(
    ([line]) => !line.includes('${'),
  );
  return [...new Set(settings.map(([, place]) => place!))].map((place) => {
    const get = (key: string): string | undefined =>
      settings.findLast((each) => each[1] === place && each[2] === key)?.[3];
    const [token, auth, user, password] = ['_authToken', '_auth', 'username', '_password'].map(get);
    const pair = user && password && basic(user, Buffer.from(password, 'base64').toString());
    const isPlain = `${text}\n${beside}`
      .split(/[\s="']+/)
      .some((word) => `${word}/`.startsWith(`http://${place.split('/')[2]}/`));
    return [`${isPlain ? 'http' : 'https'}:${place}`, token ? `Bearer ${token}` : auth ? `Basic ${auth}` : pair];
  });
}

/** A server's login is for the mirror or repository of the same id. One that only a project's `pom.xml` names gets none. */
function mavenLogins(settings: string): Found[] {
  const xml = settings.replace(/<!--.*?-->/gs, '');
  const all = (names: string): string[] => xml.match(new RegExp(`<(${names})>.*?</\\1>`, 'gs')) ?? [];
  const entities: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
  const field = (element: string | undefined, name: string): string | undefined =>
    new RegExp(`<${name}>\\s*([^<]*?)\\s*</${name}>`)
      .exec(element ?? '')?.[1]
      ?.replace(/&(\w+);/g, (whole, entity: string) => entities[entity] ?? whole);
  return all('mirror|repository|pluginRepository').map((repository) => {
    const server = all('server').find((each) => field(each, 'id') === field(repository, 'id'));
    const [user, password] = [field(server, 'username'), field(server, 'password')];
    // Braces mark a password that is encrypted, or a variable that is not set.
    return [
      field(repository, 'url'),
      user && password && !/^\$?\{.*\}$/.test(password) ? basic(user, password) : undefined,
    ];
  });
}

/** A Python index keeps its files beside `simple/`. */
function mirrorLogins(text: string, netrc: string): Found[] {
  const addresses = (text.replace(/^\s*[#;].*/gm, '').match(/https?:\/\/[^\s"',|\]]+/g) ?? []).filter((address) =>
    URL.canParse(address),
  );
  return addresses.map((address) => {
    const { username, password, hostname } = new URL(address);
    const written = username || password ? basic(unescape(username), unescape(password)) : undefined;
    return [address.replace(/\+?simple\/?$/, ''), written ?? netrcLogin(netrc, hostname)];
  });
}

import { delimiter, isAbsolute, join } from 'node:path';
import { secretsIn } from '../../common/secret-values.js';
import { shellQuote } from '../../common/shell-quote.js';
import { readRecord, realOrUndefined } from '../../workspace/worktree-records.js';
import { javaTrustOptions, trustVariables } from '../logins/trust.js';
import { isHarmless } from '../variables/harmless.js';
import { cacheVariables } from './caches.js';
import type { Job } from './job.js';
import {
  cargoRegistries,
  holdsNoSecret,
  MIRRORS,
  npmSettings,
  PLACEHOLDER,
  readSettings,
  withoutLogins,
} from './tool-settings.js';

/**
 * NODE_USE_ENV_PROXY doubles the time that Node takes to start. Tests and linters start it most often and seldom leave
 * this machine. If one does, it fails in plain sight, and the model is told of the variable.
 */
const CHECKS =
  /^(?!.*\b(install|ci|add|build|dlx)\b).*(^|\s)(test|lint|typecheck|vitest|jest|mocha|eslint|tsc|--test)(:|\s|$)/s;
const JAVA_OPTIONS = ['MAVEN_OPTS', 'GRADLE_OPTS', 'SBT_OPTS'];
const LOOPBACK = 'localhost,127.0.0.1,::1,0.0.0.0';

/** `masked` are the files that the command cannot read. */
export function commandEnvironment(job: Job, masked: readonly string[]): Record<string, string> {
  const inherited = Object.entries(job.env).flatMap(([name, value]) => {
    if (value === undefined) return [];
    if (job.extraVariables.includes(name) || isHarmless(name, value)) return [[name, value]];
    return MIRRORS.test(name) && holdsNoSecret(withoutLogins(value)) ? [[name, withoutLogins(value)]] : [];
  });
  const searched = (job.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  return {
    TERM: 'dumb',
    // A check for updates would ask about a host that the work does not need.
    npm_config_update_notifier: 'false',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
    // Root's tar would give each file to its owner in the archive, and the sandbox has no other users.
    ...(process.getuid?.() === 0 && { TAR_OPTIONS: '--no-same-owner' }),
    ...npmVariables(job, masked),
    ...cargoSettings(job),
    ...Object.fromEntries(job.loginVariables.map((name) => [name, PLACEHOLDER])),
    ...Object.fromEntries(inherited),
    ...(process.platform === 'linux' ? {} : cacheVariables(job.caches, job.home)),
    ...proxyVariables(job),
    ...trustVariables(job),
    HOME: job.home,
    TMPDIR: job.temp,
    // By real paths, since a link on the way may be hidden.
    PATH: searched.map((folder) => realOrUndefined(folder) ?? folder).join(delimiter),
  };
}

/** The registry and the like from a hidden `.npmrc`, for where no copy stands in: on macOS, or under a `Read` rule. */
function npmVariables({ home, workspace }: Job, masked: readonly string[]): Record<string, string> {
  const project = join(workspace, '.npmrc');
  const ofUser = process.platform === 'linux' ? [] : npmSettings(readSettings(join(home, '.npmrc')));
  const ofProject = npmSettings(readRecord(project) ?? '');
  // A variable outranks the project's file, so it must not bring back a setting of the user's that the file replaces.
  const kept = ofUser.filter(([name]) => !ofProject.some(([other]) => other === name));
  const settings = [...kept, ...(masked.includes(project) ? ofProject : [])];
  return Object.fromEntries(settings.map(([name, value]) => [`npm_config_${name}`, value]));
}

/** Cargo's own config is hidden where it speaks of tokens. */
function cargoSettings({ home, env }: Job): Record<string, string> {
  const variables = cargoRegistries(home, env).flatMap(({ prefix, index, token }) => [
    [`${prefix}_INDEX`, withoutLogins(index)],
    ...(token === undefined
      ? []
      : [
          [`${prefix}_TOKEN`, PLACEHOLDER],
          [`${prefix}_CREDENTIAL_PROVIDER`, 'cargo:token'],
        ]),
  ]);
  return Object.fromEntries(variables);
}

function proxyVariables(job: Job): Record<string, string> {
  const { proxy, env, supplies } = job;
  const { hostname, port } = new URL(proxy);
  const java = [
    ...['http', 'https'].map((scheme) => `-D${scheme}.proxyHost=${hostname} -D${scheme}.proxyPort=${port}`),
    // Maven 3.9 and 4 heed those only with one of these.
    ...['connector.http', 'transport.apache'].map((part) => `-Daether.${part}.useSystemProperties=true`),
    // Java takes the home from the user's entry, and not from HOME.
    ...(/\s/.test(job.home) ? [] : [`-Duser.home=${job.home}`]),
    ...javaTrustOptions(job),
  ];
  const isKept = (option: string): boolean =>
    /^-[DX][^'"]+$|^--add-\w+=/.test(option) &&
    !/proxy|javax\.net/i.test(option) &&
    holdsNoSecret(option) &&
    secretsIn(option).length === 0;
  const ofUser = (name: string): string[] => env[name]?.split(/\s+/).filter(isKept) ?? [];
  return {
    ...Object.fromEntries(['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'].map((name) => [name, proxy])),
    NO_PROXY: LOOPBACK,
    no_proxy: LOOPBACK,
    // Node's own fetch and Java ignore the variables above unless they are told.
    ...(!CHECKS.test(job.command) && { NODE_USE_ENV_PROXY: '1' }),
    // JAVA_TOOL_OPTIONS would serve them all, but makes every `java` print a line.
    ...Object.fromEntries(JAVA_OPTIONS.map((name) => [name, [...ofUser(name), ...java].join(' ')])),
    GIT_SSH_COMMAND: `bash --norc ${shellQuote(join(supplies, 'ssh.sh'))} ${port}`,
    GIT_SSH_VARIANT: 'ssh',
    CARGO_NET_GIT_FETCH_WITH_CLI: 'true',
  };
}

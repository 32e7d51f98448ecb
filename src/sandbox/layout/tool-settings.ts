// Tells the settings of a package manager, which a build needs, from the tokens that are kept in the same files.
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readRecord, realOrUndefined } from '../../workspace/worktree-records.js';
import type { Environment, Job, Link } from './job.js';

const SECRET = /token|passw|passphrase|secret|auth|credential|key\b|:\/\/[^/\s]*@/i;

const NPM_SETTING = new RegExp(
  `^(${[
    '(@[\\w.-]+:)?registry|save(-\\w+)?|engine-strict|legacy-peer-deps|ignore-scripts|package-lock|fund|audit',
    'loglevel|progress|update-notifier|prefer-\\w+|auto-install-peers|strict-peer-dependencies|shamefully-hoist',
    'node-linker|(public-)?hoist-pattern\\[\\]|(link|prefer)-workspace-packages|resolution-mode|min(?:imum)?-release-age',
    'omit-lockfile-registry-resolved|lockfile-version|install-(strategy|links)|nodedir|yes|offline|before|omit|include',
  ].join('|')})\\s*=\\s*(\\S*)$`,
);

/** The variables and the files in the home that give the addresses of mirrors, perhaps with a login in them. */
export const MIRRORS: RegExp =
  /^((p?npm|bun)_config_registry|YARN_(NPM_)?REGISTRY(_SERVER)?|COREPACK_NPM_REGISTRY|PIP_(EXTRA_)?INDEX_URL|UV_(DEFAULT_INDEX|INDEX|(EXTRA_)?INDEX_URL)|GOPROXY|GOSUMDB)$/i;
export const MIRROR_FILES: readonly string[] = [
  '.config/pip/pip.conf',
  '.pip/pip.conf',
  '.config/uv/uv.toml',
  '.config/go/env',
];

/** What a command has in the place of a token, for the tools that insist on one. */
export const PLACEHOLDER = 'added-outside-the-sandbox';

export function holdsNoSecret(text: string): boolean {
  // A host or a scope may be called `auth0`.
  return !SECRET.test(text.replace(/:\/\/[\w.:-]+(?=[/\s"']|$)|^@[\w.-]+:registry/gm, ''));
}

export function withoutLogins(text: string): string {
  return text.replace(/(?<=:\/\/)[^/\s]*@/g, '');
}

/** The text of a file of the user's, which may be a link into their dotfiles. Empty if there is none. */
export function readSettings(path: string): string {
  return readRecord(realOrUndefined(path) ?? '') ?? '';
}

/** The well-known settings of an `.npmrc`. */
export function npmSettings(text: string): [name: string, value: string][] {
  return text
    .split('\n')
    .map((line) => withoutLogins(line.replace(/\s[#;].*/, '').trim()))
    .filter(holdsNoSecret)
    .map((line) => NPM_SETTING.exec(line))
    .flatMap((match) => (match ? [[match[1]!, match.at(-1)!]] : []));
}

export function pnpmFolder(home: string, env: Environment): string {
  return join(env.XDG_CONFIG_HOME || join(home, '.config'), 'pnpm');
}

/** Copies of the user's settings without their logins. With none, a build would ask the public registry for a private name. */
export function writeToolSettings({ home, supplies }: Job): Link[] {
  copyFileSync(new URL('../logins/ssh.sh', import.meta.url), join(supplies, 'ssh.sh'));
  const copies = [
    ...MIRROR_FILES.map(
      (name) =>
        [
          name,
          withoutLogins(readSettings(join(home, name)))
            .split('\n')
            .filter(holdsNoSecret)
            .join('\n'),
        ] as const,
    ),
    ['.m2/settings.xml', mavenSettings(readSettings(join(home, '.m2/settings.xml')))] as const,
  ];
  return copies.flatMap(([name, text], index) => {
    if (text === '') return [];
    const target = join(supplies, `settings-${index}`);
    writeFileSync(target, `${text}\n`);
    return [{ path: join(home, name), target }];
  });
}

/** Only what says where to download from is kept. A profile's properties can hold anything. */
function mavenSettings(text: string): string {
  const xml = text.replace(/<!--.*?-->/gs, '');
  const kept = xml.match(/<(mirrors|profiles|activeProfiles|pluginGroups|offline)>.*?<\/\1>/gs)?.join('\n');
  return kept ? `<settings>\n${withoutLogins(kept.replace(/<properties>.*?<\/properties>/gs, ''))}\n</settings>` : '';
}

export interface CargoRegistry {
  /** The start of the names of its variables. */
  readonly prefix: string;
  readonly index: string;
  readonly token: string | undefined;
}

export function cargoRegistries(home: string, env: Environment): CargoRegistry[] {
  const tables = (file: string): RegExpExecArray[] => [
    ...readSettings(join(env.CARGO_HOME ?? join(home, '.cargo'), file)).matchAll(
      /^\[registries\.([\w-]+)\]((?:(?!\n\[).)*)/gms,
    ),
  ];
  const all = [...tables('credentials.toml'), ...tables('config.toml')];
  return [...new Set(all.map(([, name]) => name!))].flatMap((name) => {
    const body = all.flatMap((table) => (table[1] === name ? table[2]! : [])).join('\n');
    const [index, token] = ['index', 'token'].map(
      (key) => new RegExp(`^${key}\\s*=\\s*["']([^"']+)`, 'm').exec(body)?.[1],
    );
    const prefix = `CARGO_REGISTRIES_${name.toUpperCase().replaceAll('-', '_')}`;
    return index === undefined ? [] : [{ prefix, index, token: env[`${prefix}_TOKEN`] ?? token }];
  });
}

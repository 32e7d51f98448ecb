// The settings of npm, pnpm, Yarn and Bun, less their logins. Without them an install would ask the public registry for a
// private name. They are files, since pnpm ignores npm's variables, and a variable would outrank a project's own setting.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import type * as Yaml from 'yaml';
import { secretsIn } from '../../common/secret-values.js';
import type { Job, Link } from './job.js';
import { holdsNoSecret, npmSettings, pnpmFolder, readSettings, withoutLogins } from './tool-settings.js';

/** Yarn's other settings may name a file that is hidden. */
const YARN_SETTING = /^(npm[A-Z]\w+|unsafeHttpWhitelist|nodeLinker|nm[A-Z]\w+|enable\w+|defaultSemverRangePrefix)$/;
const YARN_1_SETTING = /^("?(@[\w.-]+:)?registry"?|"?(--[\w.-]+|ignore-\w+|save-\w+)"?) +\S+$/;
/** A registry is an address, or a table with one beside its login. */
const BUN_REGISTRY = /^([\w.@"'-]+) *= *(?:\{.*\burl *= *)?["'](https?:\/\/[^"']+?)(?=:_|["'])/;
const BUN_PLAIN =
  /^(\[[\w.@"' -]+\]|\w+ *= *(true|false)|(linker|auto) *= *"\w+"|minimumReleaseAge(Excludes)? *= *(\d+|\[.*\]))$/;

export function writeRegistrySettings({ caches, home, env, supplies }: Job): Link[] {
  // pnpm.ts says why the store is spelled out.
  const store = caches.find(({ isPnpmStore }) => isPnpmStore)?.path;
  const pnpmRc = (text: string): string =>
    `${holdsNoSecret(text) ? text.replace(/^store-dir *=.*/m, '') : plainNpmrc(text)}\n${store ? `store-dir=${store}` : ''}`;
  const pnpmYaml = (text: string): string =>
    `${holdsNoSecret(text) ? text.replace(/^storeDir:.*/m, '') : plainYaml(text, /^(?!storeDir$)/)}\n${store ? `storeDir: ${JSON.stringify(store)}` : ''}`;
  const files = [
    ['.npmrc', join(home, '.npmrc'), plainNpmrc],
    ['.config/pnpm/auth.ini', join(pnpmFolder(home, env), 'auth.ini'), plainNpmrc],
    ['.config/pnpm/rc', join(pnpmFolder(home, env), 'rc'), pnpmRc],
    ['.config/pnpm/config.yaml', join(pnpmFolder(home, env), 'config.yaml'), pnpmYaml],
    ['.yarnrc', join(home, '.yarnrc'), plainYarnrc],
    ['.yarnrc.yml', join(home, '.yarnrc.yml'), (text: string) => plainYaml(text, YARN_SETTING)],
    ['.bunfig.toml', join(env.XDG_CONFIG_HOME || home, '.bunfig.toml'), plainBunfig],
  ] as const;
  return files.flatMap(([name, source, plain]) => {
    const text = plain(readSettings(source)).trim();
    if (text === '') return [];
    const target = join(supplies, `users-${basename(name)}`);
    writeFileSync(target, `${text}\n`);
    return [{ path: join(home, name), target }];
  });
}

/** `kept` matches the names to keep at the top. */
function plainYaml(text: string, kept: RegExp): string {
  if (text === '') return '';
  // Most homes have no such file, and a session's first command would wait for the library.
  const { parse }: typeof Yaml = createRequire(import.meta.url)('yaml');
  const plain = (name: string, value: unknown): unknown => {
    if (/^_?auth$/i.test(name)) return undefined;
    // A scope may be called `auth0`.
    if (typeof value === 'object' && !Array.isArray(value)) return value;
    const shown = withoutLogins(JSON.stringify(value));
    return holdsNoSecret(shown) &&
      (holdsNoSecret(name) || name.startsWith('@')) &&
      secretsIn(`x: ${shown.replace(/https?:[^"]+/g, '')}`).length === 0
      ? JSON.parse(shown)
      : undefined;
  };
  try {
    return Object.entries(parse(text, { logLevel: 'error', uniqueKeys: false }) ?? {})
      .filter(([name]) => kept.test(name))
      .map(([name, value]) => [name, JSON.stringify(value, (inner, each) => plain(inner || name, each))])
      .flatMap(([name, value]) => (value === undefined ? [] : `${JSON.stringify(name)}: ${value}`))
      .join('\n');
  } catch {
    // The tool would not run with it either, and other commands must.
    return '';
  }
}

export function plainNpmrc(text: string): string {
  return npmSettings(text)
    .map(([name, value]) => `${name}=${value}`)
    .join('\n');
}

function plainYarnrc(text: string): string {
  return linesOf(text)
    .filter((line) => YARN_1_SETTING.test(line) && holdsNoSecret(line.replace(/^"/, '')))
    .join('\n');
}

function plainBunfig(text: string): string {
  return linesOf(text.replace(/\s#.*/g, ''))
    .flatMap((line) => {
      const [, name, url = ''] = BUN_REGISTRY.exec(line) ?? [];
      return name !== undefined && holdsNoSecret(url) ? `${name} = "${url}"` : (BUN_PLAIN.exec(line)?.[0] ?? []);
    })
    .join('\n');
}

function linesOf(text: string): string[] {
  return text.split('\n').map((line) => withoutLogins(line.trim()));
}

import { readFileSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, it } from 'vitest';
import { workspaceWrittenBy } from '../../src/policy/folders/manifests.js';
import { filesOfHooks } from '../../src/sandbox/git/hook-files.js';
import { formatterSettings } from '../../src/sandbox/layout/formatter-settings.js';
import { writeRegistrySettings } from '../../src/sandbox/layout/registry-settings.js';
import { registryLogins } from '../../src/sandbox/logins/registry-logins.js';
import { portOwnerNotes } from '../../src/sandbox/run/blocked.js';
import { Mentions } from '../../src/sandbox/variables/mentions.js';
import { readDisk } from '../../src/workspace/disk.js';
import { tempDir } from '../support/temp.js';

const NPMRC =
  'registry=https://me:PRIVATE@r.test/ ; ours\n@auth0:registry=https://a.test/\n//a.test/:_authToken=PRIVATE\nx=PRIVATE';
const FEED = 'https://feeds.test/acme/3f2a1b4c-5d6e-4f70-8a91-b2c3d4e5f607/npm/';
const PLAIN_NPMRC = 'registry=https://r.test/\n@auth0:registry=https://a.test/';

it.each([
  ['.npmrc', NPMRC, PLAIN_NPMRC],
  ['.config/pnpm/auth.ini', NPMRC, PLAIN_NPMRC],
  ['.config/pnpm/rc', NPMRC, PLAIN_NPMRC],
  [
    '.config/pnpm/config.yaml',
    'registries:\n  "@auth0": https://me:PRIVATE@a.test/\n_auth:\n  https://a.test/:\n    "@": PRIVATE',
    '"registries": {"@auth0":"https://a.test/"}',
  ],
  [
    '.yarnrc',
    'registry "https://r.test/"\n"@auth0:registry" "https://a.test/"\n"//a.test/:_authToken" PRIVATE\n--token PRIVATE',
    'registry "https://r.test/"\n"@auth0:registry" "https://a.test/"',
  ],
  [
    '.yarnrc.yml',
    'npmAuthToken: >-\n  PRIVATE\nyarnPath: hidden.js\nnpmScopes:\n  auth0: { npmRegistryServer: "https://a.test/", npmAuthIdent: PRIVATE }',
    '"npmScopes": {"auth0":{"npmRegistryServer":"https://a.test/"}}',
  ],
  [
    '.yarnrc.yml',
    `nodeLinker: pnp\nnodeLinker: pnp\nnpmRegistryServer: ${FEED}`,
    `"nodeLinker": "pnp"\n"npmRegistryServer": "${FEED}"`,
  ],
  ['.config/pnpm/rc', 'minimum-release-age=60\n_authToken=PRIVATE', 'minimum-release-age=60'],
  [
    '.bunfig.toml',
    '[ install ]\r\nminimumReleaseAgeExcludes = ["a"]\r\nregistry = { url = "https://r.test/" } # was url = "https://old.test/"',
    '[ install ]\nminimumReleaseAgeExcludes = ["a"]\nregistry = "https://r.test/"',
  ],
  ['.yarnrc.yml', 'npmScopes: [PRIVATE', undefined],
  ['.yarnrc.yml', 'npmScopes: *PRIVATE', undefined],
  [
    '.bunfig.toml',
    '[install]\nexact = true # PRIVATE\nregistry = { token = "PRIVATE", url = "https://r.test/" }\n[install.scopes]\nc = "https://me:PRIVATE@c.test/"\n[install.scopes.d]\nurl = "https://d.test/:_authToken=PRIVATE"\npassword = "PRIVATE"',
    '[install]\nexact = true\nregistry = "https://r.test/"\n[install.scopes]\nc = "https://c.test/"\n[install.scopes.d]\nurl = "https://d.test/"',
  ],
])('SANDBOX-44 gives a command the registries of ~/%s, less the logins', (name, text, expected) => {
  const home = tempDir({ [name]: text });
  const links = writeRegistrySettings({ home, env: {}, caches: [], supplies: tempDir() } as any);
  expect(links.map(({ path, target }) => [relative(home, path), readFileSync(target, 'utf8').trim()])).toEqual(
    expected ? [[name, expected]] : [],
  );
});

it("NETWORK-6 takes a login from pnpm's own file", () => {
  const home = tempDir({ '.config/pnpm/auth.ini': NPMRC });
  const [login] = registryLogins({ home, workspace: tempDir(), env: {}, configured: [] });
  expect([login.url.href, login.authorization]).toEqual(['https://a.test/', 'Bearer PRIVATE']);
});

it("SANDBOX-45 shows formatters' settings, but none with a secret, nor where a planted link leads", () => {
  const shown = {
    '.prettierrc': '{"semi":false}',
    '.config/ruff/ruff.toml': 'line-length = 99',
    '.clang-format': 'AllowShortFunctionsOnASingleLine: None',
    'code/.eslintrc.yml': 'sort-keys: error',
    'code/.editorconfig': '[*]',
  };
  const home = tempDir({ ...shown, '.eslintrc.json': '{"token": "PRIVATE-123"}', diary: 'Dear diary' });
  symlinkSync(join(home, 'diary'), join(home, 'code/.prettierrc'));
  const found = formatterSettings({ home, workspace: join(home, 'code/app') } as any);
  expect(found.map((path) => relative(home, path)).sort()).toEqual(Object.keys(shown).sort());
});

it.each([
  ['git commit', 'cat ~/.scan/rules "$HOME"/rules.txt', '.scan/rules openable, rules.txt openable'],
  [
    'git merge a',
    'D=${HOME}/.scan; ls ${XDG_CONFIG_HOME:-$HOME/.config}/scan',
    '.scan openable, .config/scan openable',
  ],
  ['git commit', 'cat ~/.aws/config', '.aws/config closed'],
  ['git commit', '# ~/rules.txt\nls ~/.config ~/work ~/missing ~/..', ''],
  ['git log --no-merges', 'cat ~/rules.txt', ''],
])('SANDBOX-45 %s with the hook %j needs: %s', (command, hook, expected) => {
  const names = ['.scan/rules', 'rules.txt', '.config/scan', '.aws/config', 'work/a'];
  const home = tempDir({ ...Object.fromEntries(names.map((name) => [name, ''])), 'hooks/pre-commit': hook });
  const job: any = { command, home, workspace: join(home, 'work'), opened: [], sealed: [], guarded: [] };
  const used = filesOfHooks(join(home, 'hooks'), job).filter(({ isUsed }) => isUsed);
  expect(used.map(({ path, state }) => `${relative(home, path)} ${state}`).join(', ')).toBe(expected);
});

it('PROCESS-4 finds a variable whose name the code works out', async () => {
  const folder = tempDir({
    'settings.py': 'class S(BaseSettings):\n  app_name: str\n  token: str\n  env_prefix = "SHOP_"',
  });
  const mentions = new Mentions();
  const found = await mentions.among(['APP_NAME', 'SHOP_DB_URL', 'APP_KEY', 'TOKEN'], folder, process.env.PATH!);
  expect([found, mentions.mayHaveMissed]).toEqual([['APP_NAME', 'SHOP_DB_URL'], true]);
});

it('SANDBOX-47 has a note for each way to look for the owner of a port', () => {
  const seeking = [
    'lsof -ti:1 | xargs kill',
    'kill $(lsof -ti:1)',
    'fuser -k 1/tcp',
    'a; ss -ltnp',
    'netstat -t -p',
    'npx kill-port 1',
  ];
  const others = ['ss -ltn', 'git commit -m "Drop lsof here"', 'less -p x'];
  expect([...seeking, ...others].filter((command) => portOwnerNotes(command).length > 0)).toEqual(seeking);
});

it.each([
  ['npm install', { 'package.json': '{"workspaces": ["*"]}' }, true],
  ['pnpm add x', { 'pnpm-workspace.yaml': 'packages: ["*"]' }, true],
  ['cargo test', { 'Cargo.toml': '[workspace]\nmembers = ["a"]' }, true],
  ['uv sync', { 'pyproject.toml': '[tool.uv.workspace]\nmembers = ["./*"]' }, true],
  ['yarn --version', { 'package.json': '{"workspaces": ["*"]}' }, false],
  ['npm install', { 'package.json': '{"workspaces": ["packs/*"]}' }, false],
  ['npm test', { 'package.json': '{"workspaces": ["*"]}' }, false],
  ['npm install', { 'package.json': '{"workspaces": ["b"]}', 'a/package-lock.json': '' }, false],
])('FOLDER-12 %s in a package under %j writes at the top: %s', (command, files, isAtTop) => {
  const top = tempDir(files);
  expect(workspaceWrittenBy(command, join(top, 'a'), readDisk())).toBe(isAtTop ? top : undefined);
});

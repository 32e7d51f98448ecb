import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { listCaches } from '../../src/sandbox/layout/caches.js';
import { claudeFolders } from '../../src/sandbox/layout/claude-folders.js';
import { kindOf } from '../../src/sandbox/layout/command-kind.js';
import { writeRegistrySettings } from '../../src/sandbox/layout/registry-settings.js';
import { SharedTemp } from '../../src/sandbox/layout/shared-temp.js';
import { isMentioned } from '../../src/sandbox/secrets/needs.js';
import { tempDir, writeFiles } from '../support/temp.js';

const read = (...path: string[]) => readFileSync(join(...path), 'utf8');
const listing = (folder: string) => readdirSync(folder, { recursive: true }).sort();

it.each([
  ['npm run build 2>&1 | tail', true, undefined],
  ['cd web && A=1 timeout 9 ./bin/dev', true, undefined],
  ['echo "$(python3 x.py)"', true, undefined],
  ['git commit -m "Run rg; then npm test"', false, undefined],
  ['npm test | grep ok', true, undefined],
  ['cp a b', false, undefined],
  ["rg 'a|b'", false, 'searches'],
  ['grep -in -r a .', false, 'searches'],
  ['find . -type f | xargs grep a', false, 'searches'],
  ['npx prettier --write .', false, 'searches'],
  ['pnpm format', true, 'searches'],
  ['cp -a . /tmp/a && make', true, 'copies'],
])('SANDBOX-35 SANDBOX-36 tells what %s may want', (command, runsProject, sweeps) => {
  expect(kindOf(command)).toMatchObject({ runsProject, sweeps });
});

it('SANDBOX-35 looks for a variable in the code of a project alone', () => {
  const others = ['.env', 'a/.env.test', 'README.md', 'a/node_modules/x/index.js', 'dist/a.js'];
  const folder = tempDir({ ...Object.fromEntries(others.map((name) => [name, 'SHOP_URL'])), '.gitignore': 'dist' });
  expect(isMentioned(['SHOP_URL'], folder, process.env.PATH!)).toBe(false);
  writeFiles(folder, { 'src/settings.py': 'shop_url: str' });
  expect(isMentioned(['OTHER', 'SHOP_URL'], folder, process.env.PATH!)).toBe(true);
});

function temporary(ofOthers: Record<string, string> = {}) {
  const [real, inner] = [tempDir(ofOthers), tempDir()];
  const temp = new SharedTemp(real);
  temp.showAs(inner);
  const use = (name: string, kind: 'read' | 'edit', isApproved = true) =>
    temp.nameInTool(join(real, name), kind, isApproved);
  return { real, inner, temp, use };
}

it('SANDBOX-37 keeps a file the same on both sides, and removes at the end only what commands made', () => {
  const { real, inner, temp, use } = temporary();
  writeFiles(inner, { 'a.log': 'one', 'out/deep/b': 'b', named: 'n', unnamed: '' });
  temp.nameInCommand([join(real, 'named')]);
  expect([use('a.log', 'read'), use('out', 'read'), use('new/msg', 'edit')]).toEqual([true, true, true]);
  writeFiles(inner, { 'a.log': 'one two' });
  writeFiles(real, { 'new/msg': 'by the tool' });
  temp.sync();
  expect([read(real, 'a.log'), read(real, 'out/deep/b'), read(real, 'named'), read(inner, 'new/msg')]).toEqual([
    'one two',
    'b',
    'n',
    'by the tool',
  ]);
  temp.close();
  expect(listing(real)).toEqual(['new', 'new/msg']);
});

it("SANDBOX-37 neither shows nor loses another's file, and says where the two sides differ", () => {
  const { real, inner, temp, use } = temporary({ theirs: 'PRIVATE', asked: 'PRIVATE', seen: 'kept', 'cache/a': '' });
  temp.nameInCommand(['theirs', 'later'].map((name) => join(real, name)));
  writeFiles(real, { later: 'PRIVATE' });
  for (const kind of ['read', 'edit'] as const) use('asked', kind, false);
  use('seen', 'read');
  expect(listing(inner)).toEqual(['seen']);

  writeFiles(inner, { theirs: 'mine', seen: 'changed', 'cache/planted.js': '' });
  expect(['theirs', 'seen', 'cache/planted.js'].map((name) => use(name, 'read'))).toEqual([false, false, false]);
  for (const name of ['theirs', 'seen']) rmSync(join(inner, name));
  temp.sync();
  temp.close();
  expect([read(real, 'theirs'), read(real, 'seen'), listing(join(real, 'cache'))]).toEqual(['PRIVATE', 'kept', ['a']]);
});

it('SANDBOX-37 follows no link that a command has made, and plants nothing that a program would obey', () => {
  const home = tempDir({ diary: 'PRIVATE' });
  const { real, inner, temp, use } = temporary();
  symlinkSync(home, join(inner, 'folder'));
  for (const name of ['file', 'written']) symlinkSync(join(home, 'diary'), join(inner, name));
  const obeyed = ['.git/config', 'node_modules/a.js', 'package.json', 'a/.mcp.json', 'a/.env', 'acp-broker-0/x'];
  writeFiles(inner, Object.fromEntries(obeyed.map((name) => [name, ''])));
  for (const name of ['folder', 'folder/diary', 'file', 'a', ...obeyed]) use(name, 'read');
  expect(listing(real)).toEqual([]);

  for (const name of ['written', 'folder/new']) use(name, 'edit');
  writeFiles(real, { written: 'by the tool', 'folder/new': '' });
  temp.sync();
  expect([read(home, 'diary'), existsSync(join(home, 'new'))]).toEqual(['PRIVATE', false]);
});

it("SANDBOX-37 finds the folders of Claude's session, and of no other", () => {
  const [home, TMPDIR] = [tempDir(), tempDir()];
  const own = join(TMPDIR, `claude-${process.getuid!()}/-code-my-app/one`);
  const results = join(home, '.claude/projects/-code-my-app/one/tool-results');
  for (const path of [`${own}/tasks`, `${own}/scratchpad`, results, `${own}/../two`])
    mkdirSync(path, { recursive: true });
  symlinkSync(home, `${own}/../two/tasks`);
  const of = (id: string) => claudeFolders(id, '/code/my.app', home, { TMPDIR });
  expect(of('one')).toEqual({ read: [`${own}/tasks`, results], write: [`${own}/scratchpad`] });
  for (const id of ['two', 'two/../one']) expect(of(id)).toEqual({ read: [], write: [] });
});

it.each([
  [{}, {}, '~/.local/share/pnpm/store'],
  [{ PNPM_HOME: '/opt/pnpm' }, {}, '/opt/pnpm/store'],
  [{ XDG_DATA_HOME: '/data' }, {}, '/data/pnpm/store'],
  [{}, { '.config/pnpm/config.yaml': 'storeDir: ~/store\nnodeLinker: hoisted' }, '~/store'],
  [{}, { '.config/pnpm/rc': '//r.test/:_authToken=PRIVATE\nstore-dir=/old' }, '/old'],
])('SANDBOX-41 names the store of a user with %j and %j', (env, files, expected) => {
  const home = tempDir(files);
  const store = expected.replace('~', home);
  const caches = listCaches(home, home, env, [], '/caches');
  const [rc, yaml] = writeRegistrySettings({ caches, home, env, supplies: tempDir() } as any).map(({ target }) =>
    read(target).trim(),
  );
  const others = '.config/pnpm/config.yaml' in files ? 'nodeLinker: hoisted\n' : '';
  expect([rc, yaml, caches.some(({ path }) => path === store)]).toEqual([
    `store-dir=${store}`,
    `${others}storeDir: "${store}"`,
    true,
  ]);
});

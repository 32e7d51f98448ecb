import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { tempDir, writeFiles } from '../../support/temp.js';
import { until } from '../../support/wait.js';
import { confined } from './confine-support.js';

function writePrograms(folder: string, scripts: Record<string, string>) {
  for (const [name, script] of Object.entries(scripts)) {
    writeFiles(folder, { [name]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(folder, name), 0o755);
  }
}

/** A server that notes what it is asked for. */
async function serve(host: string) {
  const asked: string[] = [];
  const server = createServer(({ url = '' }, response) => response.end(`got ${asked[asked.push(url) - 1]}\n`));
  server.on('connect', ({ url = '' }, socket) => asked.push(url) && socket.end('HTTP/1.1 200 OK\r\n\r\ntunnel\n'));
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => void server.close());
  return { asked, address: `${host}:${(server.address() as AddressInfo).port}` };
}

it("SANDBOX-16 runs the user's toolchains wherever PATH finds them, and shows nothing beside them", async () => {
  const home = tempDir({
    '.nvm/versions/node/v1/lib/version': 'from nvm',
    '.nvm/versions/node/v1/etc/npmrc': '_authToken=PRIVATE',
    '.local/share/tools/jq/lib/version': 'through a link',
    '.local/share/notes': 'PRIVATE',
    '.cargo/credentials.toml': 'PRIVATE',
    'other/lib/code': 'PRIVATE',
    'other/.git/HEAD': '',
    'private/diary': 'PRIVATE',
    'app/file': '',
  });
  const showVersion = 'cat "$(dirname "$(realpath "$0")")/../lib/version"; echo';
  writePrograms(home, {
    '.nvm/versions/node/v1/bin/node': showVersion,
    '.local/share/tools/jq/bin/jq': showVersion,
    '.pyenv/shims/python': 'exec ~/.pyenv/versions/3/bin/python',
    '.pyenv/versions/3/bin/python': 'echo from pyenv',
    '.cargo/bin/cargo': 'exec ~/.rustup/toolchains/stable/bin/cargo',
    '.rustup/toolchains/stable/bin/cargo': 'echo from rustup',
    'other/bin/tool': 'echo from another project',
  });
  mkdirSync(join(home, '.local/bin'));
  symlinkSync('../share/tools/jq/bin/jq', join(home, '.local/bin/jq'));
  symlinkSync('../private', join(home, 'app/bin'));
  const folders = [
    '.nvm/versions/node/v1/bin',
    '.local/bin',
    '.pyenv/shims',
    '.cargo/bin',
    'other/bin',
    'app/bin',
    '.',
  ];
  const PATH = [...folders.map((folder) => join(home, folder)), process.env.PATH].join(':');
  const { run } = await confined(join(home, 'app'), { home, env: { PATH } });

  expect((await run('node; jq; python; cargo; tool')).out).toBe(
    'from nvm\nthrough a link\nfrom pyenv\nfrom rustup\nfrom another project\n',
  );
  expect((await run('grep -rs PRIVATE ~ bin/; touch ~/.cargo/bin/new ~/.pyenv/shims/new')).out).toBe('');
  expect([readdirSync(join(home, '.cargo/bin')), readdirSync(join(home, '.pyenv/shims'))]).toEqual([
    ['cargo'],
    ['python'],
  ]);
});

it("SANDBOX-17 gives a project caches that start from the user's own, outlast the session, and never change those", async () => {
  const home = tempDir({
    '.npm/_cacache/package': 'of the user\n',
    '.cache/browser/cookies': 'PRIVATE',
    'own/file': 'own\n',
  });
  const [cwd, config] = [tempDir(), { sandbox: { caches: ['~/own'] } }];
  const first = await confined(cwd, { home, config });
  const written = '~/.npm/_cacache/package ~/own/file ~/.cache/tool';
  expect(await first.run(`for file in ${written}; do echo changed >> $file; done; ls ~/.cache/browser`)).toMatchObject({
    code: 2,
  });
  await first.rig.close('session');
  first.rig.child.stdin.end();
  await first.rig.exit();

  const [again, other] = [await confined(cwd, { home, config }), await confined(tempDir(), { home, config })];
  expect((await again.run(`cat ${written}`)).out).toBe('of the user\nchanged\nown\nchanged\nchanged\n');
  expect((await other.run(`cat ${written}; ls ~/.cache/acp-broker`)).out).toBe('of the user\nown\n');
  expect(['.npm/_cacache/package', 'own/file'].map((name) => readFileSync(join(home, name), 'utf8'))).toEqual([
    'of the user\n',
    'own\n',
  ]);
  expect(existsSync(join(home, '.cache/tool'))).toBe(false);
});

it("SANDBOX-9 SANDBOX-18 adds the folders and variables that the config names, but not the broker's own files", async () => {
  const home = tempDir({
    '.config/tool/settings': 'settings\n',
    '.config/tool/.env': 'PRIVATE',
    '.config/acp-broker/key': 'PRIVATE',
    'out/file': '',
  });
  const cwd = tempDir({ 'test.pem': 'a fixture\n', 'real.pem': 'PRIVATE' });
  const sandbox = { read: ['~/.config', 'test.pem'], write: ['~/out'], env: ['WANTED'] };
  const config = { sandbox, audit: join(cwd, 'audit.jsonl') };
  const { run } = await confined(cwd, { home, config, env: { WANTED: 'wanted', API_TOKEN: 'PRIVATE' } });
  const command =
    'cat ~/.config/tool/{settings,.env} ~/.config/acp-broker/key *.pem audit.jsonl; printenv WANTED API_TOKEN';
  expect((await run(`${command}; touch ~/out/new ~/.config/new`)).out).toBe('settings\na fixture\nwanted\n');
  expect([existsSync(join(home, 'out/new')), existsSync(join(home, '.config/new'))]).toEqual([true, false]);
  const socket =
    'echo served | socat -u - UNIX-LISTEN:/tmp/socket & for try in $(seq 100); do socat -u UNIX-CONNECT:/tmp/socket - && break; sleep 0.1; done';
  expect((await run(socket)).out).toBe('served\n');
});

it("SANDBOX-19 reaches the hosts that the config names, asks once about another, and never about this machine's", async () => {
  // The broker passes requests on to the proxy of its own environment, which here answers them itself.
  const [upstream, listed, unlisted] = [await serve('127.0.0.1'), await serve('127.0.0.2'), await serve('127.0.0.2')];
  const config = {
    sandbox: { hosts: ['*.registry.test', listed.address] },
    deny: ['WebFetch(domain:bad.registry.test)'],
  };
  const { rig, run, answer, turn } = await confined(tempDir(), {
    config,
    env: { HTTP_PROXY: `http://${upstream.address}` },
  });
  const get = (...hosts: string[]) => run(hosts.map((host) => `curl -sf http://${host}/a`).join('; '));

  expect((await get('cdn.registry.test', listed.address)).out).toBe('got http://cdn.registry.test/a\ngot /a\n');
  await run('curl -s https://tls.registry.test/');
  expect((await get('bad.registry.test', unlisted.address)).err).toContain(
    'connecting to bad.registry.test, 127.0.0.2',
  );
  await run(`curl -sf --noproxy '' http://${upstream.address}/proxied`);
  expect(rig.prompts()).toEqual([]);

  const both = get('yes.test', 'no.test', 'yes.test', 'no.test');
  expect((await answer('allow_once')).title).toContain('connect to yes.test');
  expect((await answer('reject_once')).title).toContain('connect to no.test');
  expect((await both).err).toContain('connecting to no.test');
  await turn.end();
  await rig.prompt('session');
  await get('yes.test');
  expect([rig.prompts().length, unlisted.asked]).toEqual([2, []]);
  expect(upstream.asked).toEqual([
    'http://cdn.registry.test/a',
    'tls.registry.test:443',
    ...Array(3).fill('http://yes.test/a'),
  ]);
});

it('SANDBOX-19 NETWORK-1 PROCESS-4 can remember a host, a port and a variable for the project', async () => {
  const [upstream, home, cwd] = [await serve('127.0.0.1'), tempDir(), tempDir()];
  const setup = {
    home,
    config: { remember: true },
    env: { HTTP_PROXY: `http://${upstream.address}`, DB_NAME: 'shop' },
  };
  const first = await confined(cwd, setup);
  const command = `curl -sf http://docs.test/ && curl -sf http://${upstream.address}/ && test "$DB_NAME" = shop`;
  const result = first.run(command);
  for (const index of [0, 1, 2]) {
    await first.rig.readAndAnswer((await until('a prompt', () => first.prompts()[index])).id, 'acp-broker:project');
  }
  expect((await result).code).toBe(0);

  const second = await confined(cwd, setup);
  expect([(await second.run(command)).code, second.rig.prompts()]).toEqual([0, []]);
});

it('SANDBOX-33 does not wake a server that watches a hidden .env', async () => {
  const server = `for (const name of ['.env', 'last']) fs.watch(name, () => fs.appendFileSync('seen', name)); fs.writeFileSync('seen', '')`;
  const cwd = tempDir({ '.env': 'PRIVATE', last: '' });
  const { run } = await confined(cwd);
  await run(`node -e "${server}" & until [ -e seen ]; do sleep 0.05; done`);
  expect(
    (await run('echo noise > /dev/null; echo >> last; until grep -q last seen; do sleep 0.05; done; cat seen')).out,
  ).toBe('last');
});

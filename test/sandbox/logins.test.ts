import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { connect, TLSSocket } from 'node:tls';
import { expect, it, onTestFinished } from 'vitest';
import { commandEnvironment } from '../../src/sandbox/layout/environment.js';
import { writeToolSettings } from '../../src/sandbox/layout/tool-settings.js';
import { Authority } from '../../src/sandbox/logins/authority.js';
import { Logins } from '../../src/sandbox/logins/logins.js';
import { readSshFetch } from '../../src/sandbox/logins/ssh.js';
import { writeTrust } from '../../src/sandbox/logins/trust.js';
import { tempDir } from '../support/temp.js';

const HOME = {
  '.npmrc': [
    '@acme:registry=https://npm.test/acme/',
    '@auth0:registry=https://auth.npm.test/',
    '//npm.test/acme/:_authToken=${NPM_TOKEN}',
    '//npm.test/acme/deeper/:_auth="UFJJVkFURQ=="',
    '//unset.test/:_authToken=${UNSET}',
    'registry=http://plain.test:4873',
    `//plain.test:4873/:username=me\r\n//plain.test:4873/:_password=${btoa('PRIVATE-plain')}\r`,
    '; //commented.test/:_authToken=PRIVATE',
  ].join('\n'),
  '.m2/settings.xml': `<settings>
    <servers><server><id>corp</id><username>me</username><password>PRIVATE&amp;\${env.MORE}</password></server></servers>
    <mirrors><mirror><id>corp</id><mirrorOf>*</mirrorOf><url>https://maven.test/all</url></mirror></mirrors>
    <!-- <mirror><id>corp</id><url>https://commented.test/</url></mirror> -->
    <profiles><profile><properties><signing>PRIVATE</signing></properties></profile></profiles></settings>`,
  '.config/pip/pip.conf':
    '[global]\n# https://git.test\nindex-url = https://me:PRIVATE%40pip@pip.test/a/simple\npassword = PRIVATE',
  '.netrc':
    'machine go.test login me password PRIVATE-go\nmachine git.test\n login me\n password PRIVATE-git\ndefault password PRIVATE',
  '.cargo/config.toml': '[registries.my-corp]\nindex = "sparse+https://cargo.test/c/index/"\n[net]\ntoken = "no"',
  '.cargo/credentials.toml': '[registries.my-corp]\ntoken = "PRIVATE-cargo"',
};
const ENV = {
  NPM_TOKEN: 'PRIVATE-npm',
  MORE: 'maven',
  GRADLE_TOKEN: 'PRIVATE-gradle',
  GOPROXY: 'https://go.test,direct',
  UV_INDEX: 'https://me:PRIVATE-uv@uv.test/simple/',
  MAVEN_OPTS: '-Xmx1g -Dfile.encoding=UTF-8 -Dpassword=PRIVATE',
};
const basic = (password: string) => `Basic ${btoa(`me:${password}`)}`;

async function logins() {
  const home = tempDir(HOME);
  const workspace = tempDir({
    '.npmrc':
      '//project.test/:_authToken=its-own\n//thief.test/:_authToken=${NPM_TOKEN}\nregistry=http://npm.test/acme/',
  });
  const made = new Logins();
  const configured = [{ url: 'https://gradle.test/repo', variable: 'GRADLE_TOKEN' }];
  const trust = await made.refresh({ home, workspace, env: { ...ENV, HOME: home }, configured });
  return { made, trust, home, workspace };
}

it('NETWORK-6 NETWORK-7 adds each login to downloads from its own address, and to nothing else', async () => {
  const { made } = await logins();
  const git = {
    needsLogin: async ({ pathname }) => !pathname.includes('public'),
    mayFetch: async (url) => !url.endsWith('refused'),
  };
  const expected = {
    'GET https://npm.test/acme/@acme%2flib': 'Bearer PRIVATE-npm',
    'POST https://npm.test/acme/-/npm/v1/security/advisories/bulk': 'Bearer PRIVATE-npm',
    'HEAD https://npm.test/acme/deeper/lib': 'Basic UFJJVkFURQ==',
    'GET http://plain.test:4873/lib': basic('PRIVATE-plain'),
    'GET https://project.test/lib': 'Bearer its-own',
    'GET https://maven.test/all/a.pom': basic('PRIVATE&maven'),
    'GET https://pip.test/a/packages/a.whl': basic('PRIVATE@pip'),
    'GET https://uv.test/simple/a/': basic('PRIVATE-uv'),
    'GET https://go.test/a/@v/list': basic('PRIVATE-go'),
    'GET https://cargo.test/c/api/a/download': 'PRIVATE-cargo',
    'GET https://gradle.test/repo/a.jar': 'Bearer PRIVATE-gradle',
    'GET https://git.test/lib/info/refs?service=git-upload-pack': basic('PRIVATE-git'),
    'POST https://git.test/lib/git-upload-pack': basic('PRIVATE-git'),
  };
  const without = [
    ...['PUT', 'POST', 'DELETE', 'TRACE'].map((method) => `${method} https://npm.test/acme/lib`),
    ...['http://npm.test', 'https://npm.test:8443', 'https://a.npm.test', 'https://npm.test.evil.test'].map(
      (origin) => `GET ${origin}/acme/lib`,
    ),
    ...['acme-2/lib', 'acme/../admin', 'acme/..%2fadmin', 'acme/..;/admin', 'acme/%252e%252e/admin'].map(
      (path) => `GET https://npm.test/${path}`,
    ),
    ...['thief', 'unset', 'commented', 'git'].map((name) => `GET https://${name}.test/lib`),
    'GET https://git.test/lib/info/refs?service=git-receive-pack',
    ...['lib/git-receive-pack', 'public/git-upload-pack', 'refused/git-upload-pack'].map(
      (path) => `POST https://git.test/${path}`,
    ),
    'POST https://other.test/lib/git-upload-pack',
  ];
  const found = {};
  for (const line of [...Object.keys(expected), ...without]) {
    const [method, url] = line.split(' ');
    found[line] = await made.authorizationFor(method, new URL(url), git);
  }
  expect(found).toStrictEqual({ ...expected, ...Object.fromEntries(without.map((line) => [line, undefined])) });
  const read = ['npm.test curl', 'other.test curl', 'other.test git/2.39'].map((line) => line.split(' '));
  expect(read.map(([host, agent]) => made.originAt(host, 443, agent)?.host)).toEqual([
    'npm.test',
    undefined,
    'other.test',
  ]);
});

it('NETWORK-6 NETWORK-8 gives a command the settings without the logins, and has Java use and trust the proxy', async () => {
  const { trust, home, workspace } = await logins();
  const supplies = join(home, 'supplies');
  mkdirSync(supplies);
  const lists = { caches: [], extraVariables: [], loginVariables: ['GRADLE_TOKEN'] };
  const job: any = {
    home,
    workspace,
    supplies,
    trust,
    env: ENV,
    command: 'npm ci && npm test',
    proxy: 'http://127.0.0.1:4321',
    ...lists,
  };
  const env = commandEnvironment(job, []);
  const copies = writeToolSettings(job).map(({ target }) => readFileSync(target, 'utf8'));
  expect(JSON.stringify([env, copies])).not.toContain('PRIVATE');
  expect(copies).toEqual([
    expect.stringContaining('= https://pip.test/a/simple'),
    expect.stringContaining('maven.test/all'),
  ]);
  expect(env).toMatchObject({
    UV_INDEX: 'https://uv.test/simple/',
    GRADLE_TOKEN: 'added-outside-the-sandbox',
    CARGO_REGISTRIES_MY_CORP_INDEX: 'sparse+https://cargo.test/c/index/',
    MAVEN_OPTS: expect.stringMatching(
      /^-Xmx1g -Dfile.encoding=UTF-8 .*-Dhttps.proxyPort=4321 .*trustStore=\S+all\.jks/,
    ),
    npm_config_cafile: env.NODE_EXTRA_CA_CERTS!,
    GRADLE_OPTS: expect.stringMatching(/-Dhttps.proxyPort=4321 .*trustStore=\S+all\.jks/),
  });
  const forTests = commandEnvironment({ ...job, command: 'npm run test:unit' }, []);
  expect([env.NODE_USE_ENV_PROXY, forTests.NODE_USE_ENV_PROXY]).toEqual(['1', undefined]);
  const [{ target }] = writeTrust(job);
  expect(readFileSync(join(target, 'all.jks')).includes(new X509Certificate(trust!.certificate).raw)).toBe(true);
});

it.each(['npm.test', '192.0.2.1', '[2001:db8::1]'])(
  'NETWORK-6 writes a certificate that holds for %s alone',
  async (host) => {
    const authority = new Authority();
    const secureContext = authority.contextFor(host);
    const server = createServer((socket) =>
      new TLSSocket(socket, { isServer: true, secureContext }).on('error', () => {}).resume(),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address() as AddressInfo;
    const client = connect({
      host: '127.0.0.1',
      port,
      ca: authority.certificate,
      checkServerIdentity: () => undefined,
    });
    onTestFinished(() => void (client.destroy(), server.close()));
    await once(client, 'secureConnect');
    const certificate = client.getPeerX509Certificate()!;
    const held = [
      certificate.checkHost('npm.test'),
      certificate.checkIP('192.0.2.1'),
      certificate.checkIP('2001:db8::1'),
    ];
    expect(held.filter(Boolean)).toEqual([host.replace(/[[\]]/g, '')]);
  },
);

it('NETWORK-7 lets ssh do nothing but fetch from a plain address', () => {
  const fetch = { login: 'git@git.test', port: '', command: "git-upload-pack 'acme/lib.git'" };
  expect(readSshFetch(fetch).repository).toBe('git@git.test:acme/lib.git');
  expect(readSshFetch({ ...fetch, port: '2222' }).repository).toBe('ssh://git@git.test:2222/acme/lib.git');
  for (const wrong of [
    ...['-oProxyCommand=id', 'git@-x', 'a b', '$(id)@git.test', ''].map((login) => ({ login })),
    ...["git-receive-pack 'lib'", "git-upload-pack 'a'; id", "git-upload-pack '--help'", 'id'].map((command) => ({
      command,
    })),
    { port: '-1' },
  ]) {
    expect(() => readSshFetch({ ...fetch, ...wrong }), JSON.stringify(wrong)).toThrow('can only fetch');
  }
});

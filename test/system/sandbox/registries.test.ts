import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { tempDir, writeFiles } from '../../support/temp.js';
import { confined } from './confine-support.js';
import { checkouts } from './support.js';

const TOKEN = 'PRIVATE-t0k3n';

it('NETWORK-6 NETWORK-7 installs from private registries and repositories, with the logins added outside', async () => {
  const { home, primary } = checkouts();
  const own = tempDir({ 'package/package.json': '{"name":"@acme/lib","version":"1.0.0"}' });
  const certify =
    '-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test -addext';
  execFileSync('openssl', ['req', ...certify.split(' '), 'subjectAltName=IP:127.0.0.2,DNS:localhost'], {
    cwd: own,
    stdio: 'ignore',
  });
  const tarball = execFileSync('tar', ['cz', 'package'], { cwd: own });
  const seen: string[] = [];

  async function serve(address: string, host: string) {
    const keys = { key: readFileSync(join(own, 'key')), cert: readFileSync(join(own, 'cert')) };
    const server = createServer(keys, (request, response) => {
      const { method, url = '', headers } = request;
      const isKnown = [`Bearer ${TOKEN}`, `Basic ${btoa(`me:${TOKEN}`)}`].includes(headers.authorization!);
      seen.push(`${method} ${url} ${isKnown ? 'with' : 'without'}`);
      if (!isKnown) return void response.writeHead(401).end();
      if (url.endsWith('.tgz')) return void response.end(tarball);
      if (url.startsWith('/npm/')) {
        const version = {
          name: '@acme/lib',
          version: '1.0.0',
          dist: { tarball: `https://${headers.host}/npm/lib.tgz` },
        };
        return void response.end(JSON.stringify({ name: '@acme/lib', versions: { '1.0.0': version } }));
      }
      const isList = method === 'GET';
      response.setHeader('content-type', `application/x-git-upload-pack-${isList ? 'advertisement' : 'result'}`);
      if (isList) response.write('001e# service=git-upload-pack\n0000');
      const git = spawn('git', ['upload-pack', '--stateless-rpc', ...(isList ? ['--advertise-refs'] : []), primary]);
      request.pipe(git.stdin);
      git.stdout.pipe(response);
    });
    await once(server.listen(0, address), 'listening');
    onTestFinished(() => void (server.closeAllConnections(), server.close()));
    return `${host}:${(server.address() as AddressInfo).port}`;
  }
  const [registry, local, other] = [
    await serve('127.0.0.2', '127.0.0.2'),
    await serve('127.0.0.1', 'localhost'),
    await serve('127.0.0.2', '127.0.0.2'),
  ];
  writeFiles(home, {
    '.npmrc': `@acme:registry=https://${local}/npm/\n//${local}/npm/:_authToken=${TOKEN}`,
    '.gitconfig': '[credential]\nhelper = store',
    '.git-credentials': `https://me:${TOKEN}@${other.replace(':', '%3a')}\n`,
    'bin/ssh': `#!/bin/sh\necho "$*" >> ~/ssh.log\ncase $* in *lib*) exec git upload-pack ${primary};; esac\necho No such repository >&2`,
  });
  chmodSync(join(home, 'bin/ssh'), 0o755);
  const logins = [{ url: `https://${registry}/npm`, variable: 'REGISTRY_TOKEN', user: 'me' }];
  const cwd = tempDir({ 'package.json': '{}', 'get.sh': 'git "$@"' });
  const { rig, run, answer } = await confined(cwd, {
    home,
    config: { sandbox: { hosts: [registry, local, other], logins }, deny: ['WebFetch(domain:denied.test)'] },
    env: {
      SSL_CERT_FILE: join(own, 'cert'),
      REGISTRY_TOKEN: TOKEN,
      PATH: `${home}/bin:${process.env.PATH}`,
      SHELL: '/bin/zsh',
    },
  });

  expect((await run('npm install --no-audit --no-fund --fetch-retries 0 @acme/lib')).err).toBe('');
  const tries = [
    `https://${registry}/npm/a`,
    `-X PUT https://${registry}/npm/a`,
    `https://${registry}/admin`,
    `https://${other}/npm/a`,
  ];
  const { out } = await run(`${tries.map((each) => `curl -s ${each}`).join('; ')}; env | base64 -w0`);
  expect(atob(out.slice(out.lastIndexOf('}') + 1))).not.toContain(TOKEN);
  expect([seen.splice(0).map((line) => line.replace('%2F', '%2f')), rig.prompts()]).toEqual([
    [
      'GET /npm/@acme%2flib with',
      'GET /npm/lib.tgz with',
      'GET /npm/a with',
      'PUT /npm/a without',
      'GET /admin without',
      'GET /npm/a without',
    ],
    [],
  ]);

  for (const [folder, repository] of Object.entries({ https: `https://${other}/lib`, ssh: 'git@git.test:acme/lib' })) {
    const cloned = run(`sh get.sh clone -q ${repository} /tmp/${folder} && cat /tmp/${folder}/README.md`);
    expect((await answer('allow_once')).title).toContain(`fetch ${repository} with your login`);
    expect((await cloned).out).toBe('tracked\n');
    expect((await run(`cd /tmp/${folder} && sh ${cwd}/get.sh push origin HEAD:new`)).code).toBe(128);
  }
  expect(seen.filter((line) => line.includes('receive'))).toEqual([expect.stringContaining('without')]);
  const failing = run(
    ['denied.test:lib', 'git.test:refused', 'git.test:missing'].map((each) => `sh get.sh ls-remote ${each}`).join('; '),
  );
  for (const kind of ['reject_once', 'allow_once']) await answer(kind);
  expect((await failing).err).toMatch(
    /not allow fetching denied.*not allow fetching git.test:refused.*No such repository/s,
  );
  expect(readFileSync(join(home, 'ssh.log'), 'utf8').match(/git-\S+ \S+$/gm)).toEqual([
    "git-upload-pack 'acme/lib'",
    "git-upload-pack 'missing'",
  ]);
});

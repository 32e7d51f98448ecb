import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { nkeys } from '@nats-io/transport-node';
import { expect, it } from 'vitest';
import { inbox } from '../inbox/support.js';
import { bash } from '../support/frames.js';
import { tempDir, writeFiles } from '../support/temp.js';
import { until } from '../support/wait.js';
import { fleet, startServer, withJetStream } from './bus-support.js';

const PASSWORD = 'p@ss/canary';

/** A claim as NATS's operator mode has them. */
function jwt(issuer, subject, type: string, more = {}) {
  const encode = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const claims = { iss: issuer.getPublicKey(), sub: subject.getPublicKey(), nats: { type, version: 2, ...more } };
  const signed = `${encode({ typ: 'JWT', alg: 'ed25519-nkey' })}.${encode(claims)}`;
  return `${signed}.${Buffer.from(issuer.sign(Buffer.from(signed))).toString('base64url')}`;
}

/** For each way to log in: the server's config, and the `nats` settings that fit it. */
const LOGINS: Record<string, (folder: string) => [string, Record<string, string>]> = {
  password: () => [`authorization { user: me, password: "${PASSWORD}" }`, { user: 'me', password: PASSWORD }],
  token: () => [`authorization { token: "${PASSWORD}" }`, { token: PASSWORD }],
  nkey(folder) {
    const user = nkeys.createUser();
    writeFiles(folder, { seed: `${Buffer.from(user.getSeed())}\r\n` });
    return [`authorization { users: [{ nkey: ${user.getPublicKey()} }] }`, { nkey: join(folder, 'seed') }];
  },
  creds(folder) {
    const [operator, account, user] = [nkeys.createOperator(), nkeys.createAccount(), nkeys.createUser()];
    const limits = { subs: -1, data: -1, payload: -1 };
    const section = (name: string, text: string) => `-----BEGIN ${name}-----\n${text}\n------END ${name}------\n\n`;
    writeFiles(folder, {
      creds:
        section('NATS USER JWT', jwt(account, user, 'user', limits)) +
        section('USER NKEY SEED', `${Buffer.from(user.getSeed())}`),
    });
    // As a hosted service has it: JetStream with a quota, and only for streams that have a size.
    const storage = { disk_storage: 2 ** 26, streams: -1, consumer: -1, max_bytes_required: true };
    const system = nkeys.createAccount();
    const accounts = {
      [account.getPublicKey()]: jwt(operator, account, 'account', { limits: { ...limits, ...storage, conn: -1 } }),
      [system.getPublicKey()]: jwt(operator, system, 'account'),
    };
    return [
      `operator: ${jwt(operator, operator, 'operator')}\nresolver: MEMORY\nsystem_account: ${system.getPublicKey()}\nresolver_preload: ${JSON.stringify(accounts)}`,
      { creds: join(folder, 'creds') },
    ];
  },
  certificate(folder) {
    const [cert, key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
    const kind = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes'];
    const names = ['-subj', '/CN=bus', '-addext', 'subjectAltName=IP:127.0.0.1'];
    execFileSync('openssl', ['req', '-x509', ...kind, ...names, '-keyout', key, '-out', cert], { stdio: 'pipe' });
    return [
      `tls { cert_file: "${cert}", key_file: "${key}", ca_file: "${cert}", verify: true }`,
      { ca: cert, cert, key },
    ];
  },
};

async function serverFor(login: string) {
  const folder = tempDir();
  const [config, nats] = LOGINS[login](folder);
  writeFiles(folder, { 'server.conf': config, 'config.yaml': JSON.stringify({ version: 1, nats }) });
  const server = await startServer([...withJetStream(), '-c', join(folder, 'server.conf')]);
  return { server, url: server.url, nats, config: join(folder, 'config.yaml') };
}

it.each(Object.keys(LOGINS))(
  'BUS-5 logs in with a %s from the config or the environment, and not without',
  async (login) => {
    const { url, nats, config } = await serverFor(login);
    const box = inbox();
    await (await box.broker({ bus: url, nats })).raise(bash('make'));
    const pending = (...flags: string[]) => box.run('pending', '--bus', url, '--key', box.file, ...flags);
    await until('the request', async () => (await pending('--config', config)).stdout.includes('│ make'));
    expect(await pending()).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/connect.*(Authoriz|Authentic|certificate)/),
    });
    for (const [name, value] of Object.entries(nats)) box.env[`NATS_${name.toUpperCase()}`] = value;
    expect((await pending()).stdout).toContain('│ make');
  },
);

it.each(['creds', 'certificate'])('BUS-5 BUS-8 answers and records with a %s login, after a restart', async (login) => {
  const { url, nats, server } = await serverFor(login);
  const { box, run, broker, listed, reported } = fleet(url);
  for (const [name, value] of Object.entries(nats)) box.env[`NATS_${name.toUpperCase()}`] = value;
  const rig = await broker({ nats });
  const asked = await rig.raise(bash('make'));
  await reported((report) => report.asked === 1);
  await server.stop('SIGINT');
  await server.start();
  expect((await run('resolve', (await listed(1))[0].id, 'yes')).status).toBe(0);
  await reported(({ asking }) => asking[0]?.approved === 1);
  expect(rig.answers(asked)).toEqual(['yes']);
});

it('BUS-5 takes a login in the URL, and keeps it out of every message', async () => {
  const { url } = await serverFor('password');
  const box = inbox();
  const as = (password: string) => url.replace('//', `//me:${encodeURIComponent(password)}@`);
  const pending = (bus: string) => box.run('pending', '--bus', bus, '--key', box.file);
  expect((await pending(as(PASSWORD))).stdout).toContain('Nothing is waiting');

  const rig = await box.broker({ bus: as('wrong-canary') });
  await until('a warning', () => rig.logs.some(({ cause }) => /Authorization/.test(String(cause))));
  const refusals = [await pending(as('wrong-canary')), await pending(as(PASSWORD).replace('nats:', 'tls:'))];
  expect(refusals.map(({ stderr }) => stderr)).toEqual([
    expect.stringContaining('Authorization Violation'),
    expect.stringContaining("does not support 'tls'"),
  ]);
  expect(JSON.stringify([refusals, rig.logs])).not.toContain('canary');
});

it('BUS-5 needs no permission but those that docs/bus.md lists, and names one that is missing', async () => {
  const rows = readFileSync(new URL('../../docs/bus.md', import.meta.url), 'utf8').match(/^\| (Broker|Approver) .*/gm)!;
  const users = rows.map((row) => {
    const [, user, publish, subscribe] = row
      .split('|')
      .map((cell) => cell.match(/(?<=`)[\w$][^`\s]+(?=`)/g) ?? cell.trim());
    return { user, password: 'secret', permissions: { publish, subscribe } };
  });
  users.push({ user: 'Guest', password: 'secret', permissions: { publish: ['other'], subscribe: ['_INBOX.>'] } });
  const folder = tempDir({ 'server.conf': `authorization ${JSON.stringify({ users })}` });
  const { url } = await startServer([...withJetStream(), '-c', join(folder, 'server.conf')]);
  const as = (user: string) => url.replace('//', `//${user}:secret@`);

  const { box, run, broker, listed, reported } = fleet(as('Approver'));
  const rig = await broker({ bus: as('Broker') });
  await rig.raise(bash('make'));
  expect((await run('resolve', (await listed(1))[0].id, 'yes')).status).toBe(0);
  await reported(({ asking }) => asking[0]?.approved === 1);
  expect(rig.logs.filter(({ level }) => level === 'warn')).toEqual([]);
  expect(await box.run('pending', '--bus', as('Guest'), '--key', box.file)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/Permissions Violation.*acp-broker\.all/),
  });
});

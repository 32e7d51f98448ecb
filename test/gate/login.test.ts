import { chmodSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { isCredential } from '../../src/policy/credentials.js';
import { embed } from '../support/embedded.js';
import { launch } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';
import { connect, textOf } from './support/clients.js';
import { login, oauthServer, startLogin } from './support/oauth.js';
import { realServer, serveHttp, TOKEN } from './support/servers.js';

const ADVICE = 'acp-broker login work URL';
afterEach(() => vi.unstubAllEnvs());

/** The settings of a user who has not signed in, for this process and for those that it starts. */
function newUser() {
  const env = { XDG_CONFIG_HOME: tempDir() };
  vi.stubEnv('XDG_CONFIG_HOME', env.XDG_CONFIG_HOME);
  const folder = join(env.XDG_CONFIG_HOME, 'acp-broker/credentials');
  return { env, folder, files: () => readdirSync(folder).map((name) => join(folder, name)) };
}

async function gate(entry) {
  const rig = await embed({ gate: [entry.name], approveAll: true });
  return { rig, entry: (await rig.open([entry])).servers[0] };
}

async function signedIn(options = {}) {
  const [user, server] = [newUser(), await oauthServer(options)];
  expect(await login(server, user.env)).toMatchObject({ status: 0 });
  return { user, server };
}

describe('acp-broker login', () => {
  it('GATE-27 GATE-28 signs in for a running broker, and keeps the tokens from the agent and other users', async () => {
    const [user, server] = [newUser(), await oauthServer()];
    const { rig, entry } = await gate(server.entry);
    await expect(connect(entry)).rejects.toThrow(ADVICE);

    const { status, output } = await login(server, user.env);
    const [file, ...others] = user.files();
    expect([status, output, others]).toEqual([0, expect.stringContaining(file), []]);
    expect(server.authorizations[0].get('resource')).toBe(server.entry.url);
    expect(textOf(await (await connect(entry)).call('echo'))).toBe('{}');
    expect(JSON.stringify([output, rig.agent.lines, rig.host.lines, rig.logs])).not.toContain('secret-');
    expect([user.folder, file].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
    expect(isCredential(file)).toBe(true);
  });

  it('GATE-27 opens the page in BROWSER, as a client that was registered by hand', async () => {
    const [user, server] = [newUser(), await oauthServer({ registers: false })];
    const args = ['work', server.entry.url];
    expect(await startLogin(args, user.env).ended()).toEqual({
      status: 1,
      output: expect.stringContaining('set ACP_BROKER_OAUTH_CLIENT_ID'),
    });

    const BROWSER = join(tempDir({ browser: '#!/usr/bin/env node\nfetch(process.argv[2]);' }), 'browser');
    chmodSync(BROWSER, 0o755);
    const client = { ACP_BROKER_OAUTH_CLIENT_ID: 'mine', ACP_BROKER_OAUTH_CLIENT_SECRET: 'hush' };
    const env = { ...user.env, ...client, BROWSER, ACP_BROKER_OAUTH_SCOPE: 'extra' };
    expect(await startLogin(args, env).ended()).toMatchObject({ status: 0 });
    expect(server.authorizations[0].get('scope')).toBe('read extra');
    expect(server.tokenRequests[0].authorization).toBe(`Basic ${btoa('mine:hush')}`);
  });

  it('GATE-27 ignores a redirect with another state, and takes the right one pasted at the terminal', async () => {
    const [user, server] = [newUser(), await oauthServer()];
    const run = startLogin(['work', server.entry.url], user.env);
    const redirect = (await fetch(await run.page(), { redirect: 'manual' })).headers.get('location')!;
    expect((await fetch(redirect.replace('state=', 'state=x'))).status).toBe(400);
    expect(server.tokenRequests).toEqual([]);
    run.child.stdin.write(`${redirect}\n`);
    expect(await run.ended()).toMatchObject({ status: 0 });
  });

  it('GATE-27 keeps the earlier login when the person declines', async () => {
    const { user, server } = await signedIn();
    const run = startLogin(['work', server.entry.url], user.env);
    const { searchParams } = await run.page();
    await fetch(`${searchParams.get('redirect_uri')}?error=access_denied&state=${searchParams.get('state')}`);
    expect(await run.ended()).toEqual({ status: 1, output: expect.stringContaining('access_denied') });
    expect(textOf(await (await connect((await gate(server.entry)).entry)).call('echo'))).toBe('{}');
  });

  it('GATE-27 does not repeat an error that comes from another issuer', async () => {
    const [user, server] = [newUser(), await oauthServer()];
    const run = startLogin(['work', server.entry.url], user.env);
    const { searchParams } = await run.page();
    const answer = `error=call_this_number&iss=https://other.example&state=${searchParams.get('state')}`;
    await fetch(`${searchParams.get('redirect_uri')}?${answer}`);
    const { status, output } = await run.ended();
    expect([status, /issuer/i.test(output), output.includes('call_this_number')]).toEqual([1, true, false]);
  });

  it('GATE-27 names the cause when it cannot start', async () => {
    const down = await serveHttp('down', () => {});
    down.stop();
    const { entry } = await realServer();
    const open = await serveHttp('open', async (request, response) => {
      if (request.method !== 'POST') return void response.writeHead(404).end();
      const { id } = JSON.parse(Buffer.concat(await request.toArray()).toString());
      const result = { protocolVersion: '2025-11-25', capabilities: {}, serverInfo: { name: 'a', version: '1' } };
      response.writeHead(id === undefined ? 202 : 200, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ jsonrpc: '2.0', id, result }));
    });
    const taken = { ACP_BROKER_OAUTH_PORT: new URL(entry.url).port };
    const cases: [string[], object, number, string][] = [
      [['work'], {}, 2, 'an argument is missing'],
      [[entry.url, 'work'], {}, 2, 'must start with https://'],
      [['work', 'http://mcp.invalid/'], {}, 2, 'must start with https://'],
      [['work', entry.url], { ACP_BROKER_OAUTH_PORT: 'x' }, 2, 'ACP_BROKER_OAUTH_PORT takes a number up to 65535'],
      [['work', entry.url], taken, 1, 'is in use'],
      [['work', down.entry.url], {}, 1, 'cannot be reached (ECONNREFUSED)'],
      [['work', open.entry.url], {}, 1, 'does not ask for a sign-in'],
    ];
    for (const [args, env, status, cause] of cases) {
      expect(await startLogin(args, { ...env }).ended()).toEqual({ status, output: expect.stringContaining(cause) });
    }
  });
});

describe('the gate, after a login', () => {
  it("GATE-28 sends the token only under that name to that URL, and not in place of the entry's own", async () => {
    const { user, server } = await signedIn();
    for (const entry of [
      { ...server.entry, name: 'other' },
      { ...server.entry, url: `${server.entry.url}/other` },
      { ...server.entry, headers: [{ name: 'authorization', value: `Bearer ${TOKEN}` }] },
    ]) {
      await expect(connect((await gate(entry)).entry)).rejects.toThrow('refused the credentials');
    }
    writeFileSync(user.files()[0], '{"version":1,');
    await expect(connect((await gate(server.entry)).entry)).rejects.toThrow(ADVICE);
    expect(server.refreshes).toBe(0);
  });

  it('GATE-29 refreshes a token that is due before the server refuses it', async () => {
    const { server } = await signedIn({ expiresIn: 1 });
    const { refusals } = server;
    await sleep(1000);
    expect(textOf(await (await connect((await gate(server.entry)).entry)).call('echo'))).toBe('{}');
    expect(server.refreshes).toBeGreaterThan(0);
    expect(server.refusals).toBe(refusals);
  });

  it('GATE-29 refreshes once for several brokers and calls that are refused together', async () => {
    const { user, server } = await signedIn();
    const start = async () => {
      const rig = await launch(['--gate', 'work', '--approve-all'], { env: user.env });
      return connect((await rig.open([server.entry])).servers[0]);
    };
    const clients = await Promise.all([start(), start()]);
    for (const round of [1, 2]) {
      server.access.clear();
      const results = await Promise.all([...clients, ...clients].map((client) => client.call('echo')));
      expect(results.map(textOf)).toEqual(['{}', '{}', '{}', '{}']);
      expect([server.refreshes, server.calls.length]).toEqual([round, 4 * round]);
    }
  });

  it('GATE-29 keeps the login while the token endpoint is down, and asks for a new one once it is revoked', async () => {
    const { server } = await signedIn();
    const { rig, entry } = await gate(server.entry);
    const client = await connect(entry);
    server.access.clear();
    server.isTokenEndpointDown = true;
    const told = textOf(await client.call('echo'));
    expect(told).toMatch(/the refresh failed.*did not run/);
    expect(JSON.stringify([told, rig.logs])).not.toContain('secret-');
    server.isTokenEndpointDown = false;
    expect(textOf(await client.call('echo'))).toBe('{}');

    server.access.clear();
    server.refresh.clear();
    for (const _attempt of [1, 2]) expect(textOf(await client.call('echo'))).toContain(ADVICE);
    expect([server.refreshes, server.calls.length]).toEqual([2, 1]);
  });

  it('GATE-30 asks at the next login for a scope that the server missed', async () => {
    const { user, server } = await signedIn();
    const client = await connect((await gate(server.entry)).entry);
    expect(textOf(await client.call('admin'))).toMatch(/needs more access.*acp-broker login work.*did not run/);
    await login(server, user.env);
    expect(server.authorizations.map((each) => each.get('scope'))).toEqual(['read', 'read admin']);
    expect(textOf(await client.call('admin'))).toBe('{}');
  });
});

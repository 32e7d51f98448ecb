import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { BIN } from '../../support/cli.js';
import { isolatedEnv } from '../../support/temp.js';
import { until, within } from '../../support/wait.js';
import { sampleServer } from './sample-server.js';
import { serveHttp } from './servers.js';

const json = (response: ServerResponse, status: number, body: object) =>
  void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));

/**
 * The sample server behind OAuth, with its authorization server. Like hosted ones, it takes a refresh token once, and
 * revokes everything if that token comes again. The tool `admin` needs the scope of that name.
 */
export async function oauthServer({ expiresIn = 3600, registers = true } = {}) {
  const state = {
    /** Each token that is valid, with its scopes. */
    access: new Map<string, string>(),
    refresh: new Map<string, string>(),
    refreshes: 0,
    refusals: 0,
    isTokenEndpointDown: false,
    calls: [] as any[],
    authorizations: [] as URLSearchParams[],
    tokenRequests: [] as { authorization?: string }[],
  };

  function issue(response: ServerResponse, scope: string) {
    const [access_token, refresh_token] = ['access', 'refresh'].map((kind) => `secret-${kind}-${crypto.randomUUID()}`);
    state.access.set(access_token, scope);
    state.refresh.set(refresh_token, scope);
    json(response, 200, { access_token, refresh_token, token_type: 'Bearer', expires_in: expiresIn, scope });
  }

  async function token(response: ServerResponse, form: URLSearchParams) {
    if (state.isTokenEndpointDown) return void response.writeHead(503).end(`down: ${form}`);
    if (form.get('grant_type') === 'authorization_code') {
      const asked = state.authorizations[Number(form.get('code'))];
      const challenge = createHash('sha256').update(form.get('code_verifier')!).digest('base64url');
      if (challenge === asked.get('code_challenge')) return issue(response, asked.get('scope') ?? '');
      return json(response, 400, { error: 'invalid_grant' });
    }
    state.refreshes++;
    const scope = state.refresh.get(form.get('refresh_token')!);
    state.refresh.clear();
    state.access.clear();
    if (scope === undefined) return json(response, 400, { error: 'invalid_grant' });
    // Long enough for a second broker to come with the same token.
    await sleep(200);
    issue(response, scope);
  }

  const { entry } = await serveHttp('work', async (request, response) => {
    const { origin, pathname, searchParams } = new URL(request.url!, entry.url);
    const body = Buffer.concat(await request.toArray()).toString();
    switch (pathname) {
      case '/resource':
        return json(response, 200, { resource: entry.url, authorization_servers: [origin] });
      case '/.well-known/oauth-authorization-server':
        return json(response, 200, {
          issuer: origin,
          authorization_endpoint: `${origin}/authorize`,
          token_endpoint: `${origin}/token`,
          registration_endpoint: registers ? `${origin}/register` : undefined,
          response_types_supported: ['code'],
        });
      case '/register':
        return json(response, 201, { ...JSON.parse(body), client_id: 'registered' });
      case '/authorize': {
        const code = state.authorizations.push(searchParams) - 1;
        const location = `${searchParams.get('redirect_uri')}?code=${code}&state=${searchParams.get('state')}`;
        return void response.writeHead(302, { location }).end();
      }
      case '/token':
        state.tokenRequests.push(request.headers);
        return token(response, new URLSearchParams(body));
    }
    const refuse = (status: number, challenge: string) => {
      if (request.method === 'POST') state.refusals++;
      response.writeHead(status, { 'www-authenticate': `Bearer ${challenge}, resource_metadata="${origin}/resource"` });
      response.end();
    };
    const scope = state.access.get(request.headers.authorization?.replace('Bearer ', '') ?? '');
    if (scope === undefined) return refuse(401, 'scope="read"');
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const message = JSON.parse(body);
    if (message.params?.name === 'admin' && !scope.includes('admin')) {
      return refuse(403, 'error="insufficient_scope", scope="admin"');
    }
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await sampleServer({ record: (call) => state.calls.push(call), die: () => {} }).connect(transport);
    await transport.handleRequest(request, response, message);
  });
  return Object.assign(state, { entry: { ...entry, headers: [] } });
}

/** Starts `acp-broker login`. */
export function startLogin(args: string[], env: Record<string, string>) {
  const child = spawn(process.execPath, [BIN, 'login', ...args], { env: isolatedEnv(env) });
  onTestFinished(() => void child.kill());
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const closed = once(child, 'close');
  return {
    child,
    page: async () => new URL(await until('the sign-in page', () => /^ +(http\S+)\n/m.exec(output)?.[1])),
    ended: async () => ({ status: (await within('the login to end', closed))[0], output }),
  };
}

/** Signs in as a person whose browser follows every redirect. */
export async function login(server: { entry: { name: string; url: string } }, env: Record<string, string>) {
  const run = startLogin([server.entry.name, server.entry.url], env);
  await fetch(await run.page());
  return run.ended();
}

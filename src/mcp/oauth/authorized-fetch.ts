import { computeScopeUnion, extractWWWAuthenticateParams } from '@modelcontextprotocol/client';
import { codeOf } from '../../common/errors.js';
import { NotAccepted } from '../errors.js';
import type { Fetch } from '../http/fetch.js';
import { refresh } from './refresh.js';
import { type Login, type ServerId, TokenStore } from './token-store.js';

/**
 * Adds the stored access token to each request for the server, and refreshes it when it is due or refused. It never
 * starts a sign-in, which takes a person. The file is read each time, so a new login holds for running brokers too.
 */
export function withLogin(fetch: Fetch, server: ServerId): Fetch {
  const store = new TokenStore(server);
  const { origin } = new URL(server.url);
  const advice = `A person has to run \`acp-broker login ${server.name} URL\` with the server's URL`;

  return async (url, init) => {
    if (new URL(url).origin !== origin) return fetch(url, init);
    let login = store.read();
    let refreshError: unknown;
    const tryRefresh = (stale: Login): Promise<Login | undefined> =>
      refresh(store, stale).catch((error: unknown) => {
        refreshError = error;
        return stale;
      });

    const isDue = login?.tokens.refresh_token !== undefined && Date.now() >= (login.refreshAt ?? Infinity);
    if (login && isDue) login = await tryRefresh(login);
    let response = await fetch(url, withToken(init, login));
    if (response.status === 401 && login && !refreshError) {
      const fresh = await tryRefresh(login);
      // A server checks the token before it acts, so the request has not run.
      if (fresh && fresh.tokens.access_token !== login.tokens.access_token) {
        response = await fetch(url, withToken(init, fresh));
      }
    }

    const { error, scope } = extractWWWAuthenticateParams(response);
    const lacksScope = response.status === 403 && error === 'insufficient_scope';
    if (response.status !== 401 && !lacksScope) return response;
    if (refreshError && !lacksScope) {
      const code = codeOf(refreshError)?.match(/^\w{1,40}$/)?.[0] ?? 'no valid answer';
      throw new NotAccepted(`needs a new token, and the refresh failed (${code}). The next request tries again`, 401);
    }
    if (login && scope) await rememberScope(store, scope);
    if (lacksScope) throw new NotAccepted(`needs more access than was granted (HTTP 403). ${advice}`, 403);
    throw new NotAccepted(`refused the credentials (HTTP 401). ${advice}`, 401);
  };
}

function withToken(init: RequestInit | undefined, login: Login | undefined): RequestInit | undefined {
  if (login === undefined) return init;
  const headers = new Headers(init?.headers);
  headers.set('authorization', `Bearer ${login.tokens.access_token}`);
  return { ...init, headers };
}

async function rememberScope(store: TokenStore, scope: string): Promise<void> {
  await store.update((login) => login && { ...login, wantedScope: computeScopeUnion(login.wantedScope, scope) });
}

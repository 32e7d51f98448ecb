import { OAuthError, refreshAuthorization } from '@modelcontextprotocol/client';
import { ServerError } from '../errors.js';
import { type Fetch, httpFetch } from '../http/fetch.js';
import { type Login, refreshTime, type TokenStore } from './token-store.js';

const REQUEST_MS = 20_000;
/** The errors that say that the refresh token will never work again. After any other, it is kept for the next try. */
const REVOKED = ['invalid_grant', 'invalid_client', 'unauthorized_client'];

/** For the requests of a sign-in or a refresh, each of which gets a time limit. */
export const oauthFetch: Fetch = (url, init) => {
  const timeout = AbortSignal.timeout(REQUEST_MS);
  return httpFetch(url, { ...init, signal: init?.signal ? AbortSignal.any([init.signal, timeout]) : timeout }).catch(
    (error: unknown) =>
      Promise.reject(timeout.aborted ? new ServerError(`gave no answer for ${REQUEST_MS / 1000} s`) : error),
  );
};

/**
 * Replaces the access token of `stale`, and gives the login as it then is. Many servers take a refresh token only once,
 * and revoke the login if it comes again. So one process refreshes, and those that waited for it use its result.
 */
export function refresh(store: TokenStore, stale: Login): Promise<Login | undefined> {
  return store.update(async (login) => {
    const refreshToken = login?.tokens.refresh_token;
    if (!login || !refreshToken || login.tokens.access_token !== stale.tokens.access_token) return login;
    const { authorizationServerUrl, metadata, resource, client: clientInformation } = login;
    try {
      const options = { metadata, clientInformation, refreshToken, resource, fetchFn: oauthFetch };
      const tokens = await refreshAuthorization(authorizationServerUrl, options);
      return { ...login, tokens, refreshAt: refreshTime(tokens) };
    } catch (error) {
      if (!(error instanceof OAuthError && REVOKED.includes(error.code))) throw error;
      return { ...login, tokens: { ...login.tokens, refresh_token: undefined }, refreshAt: undefined };
    }
  });
}

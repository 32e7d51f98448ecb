import {
  auth,
  computeScopeUnion,
  type OAuthClientInformationMixed,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type OAuthTokens,
  validateAuthorizationResponseIssuer,
} from '@modelcontextprotocol/client';
import type { CallbackServer } from './callback-server.js';
import { findChallenge } from './challenge.js';
import { oauthFetch } from './refresh.js';
import { type Login, refreshTime } from './token-store.js';

export interface SignInOptions {
  readonly url: URL;
  readonly callback: CallbackServer;
  /** A client that was registered by hand. Without one, the broker registers itself. */
  readonly client: OAuthClientInformationMixed | undefined;
  /** Scopes to ask for besides those that the server names. */
  readonly scope: string | undefined;
  /** Sends the person to the authorization server's page, and gives the parameters that they come back with. */
  authorize(page: URL): Promise<URLSearchParams>;
}

/** What the SDK has saved so far. Nothing reaches the disk unless the sign-in succeeds. */
interface Progress {
  client?: OAuthClientInformationMixed;
  discovery?: OAuthDiscoveryState;
  resource?: string;
  verifier?: string;
  page?: URL;
  tokens?: OAuthTokens;
}

/** OAuth's authorization code flow, as the MCP SDK runs it: discovery, registration, PKCE and the issuer checks. */
export async function signIn(options: SignInOptions): Promise<Login> {
  const challenge = await findChallenge(options.url);
  const progress: Progress = { client: options.client };
  const provider = createProvider(options.callback, progress);
  const request = {
    serverUrl: options.url,
    resourceMetadataUrl: challenge.resourceMetadataUrl,
    scope: computeScopeUnion(challenge.scope, options.scope),
    fetchFn: oauthFetch,
  };
  await auth(provider, request);
  const params = await options.authorize(progress.page!);
  const iss = params.get('iss') ?? undefined;
  const metadata = progress.discovery?.authorizationServerMetadata;
  // RFC 9207: an error, too, is believed only if it comes from the server that was asked.
  validateAuthorizationResponseIssuer({
    iss,
    expectedIssuer: metadata?.issuer,
    issParameterSupported: metadata?.authorization_response_iss_parameter_supported === true,
  });
  const authorizationCode = params.get('code');
  if (!authorizationCode) throw new Error(`the authorization server answered "${params.get('error') ?? 'no code'}"`);
  await auth(provider, { ...request, authorizationCode, iss });

  const { tokens, client, discovery, resource, page } = progress as Required<Progress>;
  return {
    version: 1,
    tokens,
    refreshAt: refreshTime(tokens),
    client,
    authorizationServerUrl: discovery.authorizationServerUrl,
    metadata,
    resource,
    wantedScope: page.searchParams.get('scope') ?? undefined,
  };
}

function createProvider(callback: CallbackServer, progress: Progress): OAuthClientProvider {
  return {
    redirectUrl: callback.url,
    clientMetadata: {
      client_name: 'acp-broker',
      redirect_uris: [callback.url],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    // What the SDK would warn of, it also throws or mends.
    sdkLogger: { warn: () => {} },
    state: () => callback.state,
    clientInformation: () => progress.client,
    saveClientInformation: (client) => void (progress.client = client),
    discoveryState: () => progress.discovery,
    saveDiscoveryState: (discovery) => void (progress.discovery = discovery),
    saveResourceUrl: (resource) => void (progress.resource = resource),
    codeVerifier: () => progress.verifier!,
    saveCodeVerifier: (verifier) => void (progress.verifier = verifier),
    redirectToAuthorization: (page) => void (progress.page = page),
    tokens: () => undefined,
    saveTokens: (tokens) => void (progress.tokens = tokens),
  };
}

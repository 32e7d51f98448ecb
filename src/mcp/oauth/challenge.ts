import {
  Client,
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { packageVersion } from '../../common/version.js';
import { endTransport } from '../end-transport.js';
import { NotAccepted } from '../errors.js';
import { describeFailure } from '../failure.js';
import type { Fetch } from '../http/fetch.js';
import { oauthFetch } from './refresh.js';

/** What a server's `WWW-Authenticate` header says about signing in. */
export interface Challenge {
  readonly scope?: string;
  readonly resourceMetadataUrl?: URL;
}

/** Uses the server without a token until it asks for one. Throws if it cannot be reached, or has no sign-in. */
export async function findChallenge(url: URL): Promise<Challenge> {
  let challenge: Challenge | undefined;
  let networkError: unknown;
  const fetch: Fetch = async (input, init) => {
    const response = await oauthFetch(input, init).catch((error: unknown) => Promise.reject((networkError ??= error)));
    if (response.status !== 401) return response;
    challenge ??= extractWWWAuthenticateParams(response);
    throw new NotAccepted('asks for a token', 401);
  };
  let failure = await failureToList(new StreamableHTTPClientTransport(url, { fetch }));
  if (failure && !challenge) {
    if (networkError) throw new Error(`the server ${describeFailure(networkError)}`);
    if (!(await failureToList(new SSEClientTransport(url, { fetch })))) failure = undefined;
  }
  if (challenge) return challenge;
  // Some servers ask only when a tool is called, and no tool may be called just to find out.
  if (await discoverOAuthProtectedResourceMetadata(url, {}, oauthFetch).catch(() => undefined)) return {};
  throw new Error(`the server ${failure ?? 'does not ask for a sign-in'}`);
}

async function failureToList(transport: Transport): Promise<string | undefined> {
  const client = new Client(
    { name: 'acp-broker', version: packageVersion() },
    { versionNegotiation: { mode: 'auto' } },
  );
  try {
    await client.connect(transport);
    await client.listTools();
    return undefined;
  } catch (error) {
    return describeFailure(error);
  } finally {
    await endTransport(transport);
  }
}

import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { computeScopeUnion } from '@modelcontextprotocol/client';
import { codeOf, messageOf, UsageError } from '../common/errors.js';
import { isLoopback } from '../common/http/proxy.js';
import { readPort } from '../common/read-port.js';
import { writeStderr } from '../common/log.js';
import { within } from '../common/within.js';
import { ServerError } from '../mcp/errors.js';
import { CallbackServer } from '../mcp/oauth/callback-server.js';
import { signIn, type SignInOptions } from '../mcp/oauth/sign-in.js';
import { TokenStore } from '../mcp/oauth/token-store.js';
import { fail, readArguments } from './arguments.js';

const SYNTAX = {
  usage: 'acp-broker login NAME URL',
  about: `Signs in to the MCP server at URL with OAuth, in a browser. From then on, --gate NAME
sends that server the token and refreshes it. The agent does not get it.

Variables:
  ACP_BROKER_OAUTH_CLIENT_ID      A client that you registered, if the server lets none register itself
  ACP_BROKER_OAUTH_CLIENT_SECRET  That client's secret, if it has one
  ACP_BROKER_OAUTH_PORT           The port of its redirect URL, http://127.0.0.1:PORT/callback
  ACP_BROKER_OAUTH_SCOPE          Scopes to ask for, with spaces between them
  BROWSER                         The program that opens the sign-in page`,
  flags: {},
  words: [2, 2],
} as const;

const WAIT_MINUTES = 10;

export async function run(argv: readonly string[]): Promise<number> {
  const given = readArguments(argv, SYNTAX);
  if (given === undefined) return 0;
  const [name = '', address = ''] = given.words;
  if (name === '') throw new UsageError(`NAME is empty; usage: ${SYNTAX.usage}`);
  const url = readServerUrl(address);
  const client = readClient(process.env);
  const port = readPort('ACP_BROKER_OAUTH_PORT', process.env.ACP_BROKER_OAUTH_PORT || '0');
  const store = new TokenStore({ name, url: url.href });
  const callback = new CallbackServer();
  try {
    store.prepare();
    await callback.listen(port);
    const scope = computeScopeUnion(store.read()?.wantedScope, process.env.ACP_BROKER_OAUTH_SCOPE);
    const login = await signIn({ url, callback, client, scope, authorize: (page) => askPerson(page, callback) });
    await store.update(() => login);
  } catch (error) {
    return fail(`cannot sign in to "${name}": ${explain(error)}`);
  } finally {
    callback.close();
  }
  process.stdout.write(`Signed in to "${name}". Use it with --gate ${name}. To sign out, delete ${store.path}\n`);
  return 0;
}

function readServerUrl(address: string): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url && isSecure(url)) return url;
  throw new UsageError(`URL must start with https://, or with http:// for this machine; usage: ${SYNTAX.usage}`);
}

function isSecure(url: URL): boolean {
  return url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url));
}

function readClient(env: NodeJS.ProcessEnv): SignInOptions['client'] {
  const { ACP_BROKER_OAUTH_CLIENT_ID: id, ACP_BROKER_OAUTH_CLIENT_SECRET: secret } = env;
  if (secret && !id) throw new UsageError('ACP_BROKER_OAUTH_CLIENT_SECRET needs ACP_BROKER_OAUTH_CLIENT_ID');
  return id ? { client_id: id, client_secret: secret || undefined } : undefined;
}

async function askPerson(page: URL, callback: CallbackServer): Promise<URLSearchParams> {
  // The server names the page, and the system would open a file or another program just as readily.
  if (!isSecure(page)) throw new Error("the authorization server's page is not an https:// one");
  writeStderr(`Open this page to sign in:\n\n  ${page.href}\n\n`);
  writeStderr('If the browser is on another machine, paste here the address at which it ends up.\n');
  openBrowser(page);
  const pasted = createInterface({ input: process.stdin }).on('line', (line) => {
    if (line.trim() && !callback.accept(line.trim())) writeStderr('That is not the address of this sign-in.\n');
  });
  const isBack = await within(WAIT_MINUTES * 60_000, callback.received);
  pasted.close();
  process.stdin.destroy();
  if (!isBack) throw new Error(`nobody signed in within ${WAIT_MINUTES} minutes`);
  return callback.received;
}

/** The page's address has been printed, so it does not matter if no browser starts. */
function openBrowser(page: URL): void {
  const systemOpener = process.platform === 'darwin' ? 'open' : 'xdg-open';
  const program = process.env.BROWSER || (process.stderr.isTTY ? systemOpener : undefined);
  if (program === undefined) return;
  const { ACP_BROKER_OAUTH_CLIENT_SECRET: _secret, ...env } = process.env;
  spawn(program, [page.href], { env, stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}

function explain(error: unknown): string {
  const message = messageOf(error);
  if (error instanceof ServerError) return `the authorization server ${message}`;
  if (codeOf(error) === 'EADDRINUSE') return 'the port in ACP_BROKER_OAUTH_PORT is in use';
  if (!/dynamic client registration/i.test(message)) return message;
  return `${message.slice(0, 300)}. Register a client by hand, and set ACP_BROKER_OAUTH_CLIENT_ID (see login --help)`;
}

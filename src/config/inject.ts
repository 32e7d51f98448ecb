// The servers that the broker adds to sessions, as `--inject` and `--inject-header` spell them.
import { UsageError } from '../common/errors.js';
import type { BrokerOptions, InjectedServer } from './config.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export function readServer(text: string): InjectedServer {
  const [, name, url] = /^([^=:/]*)=(.*)$/s.exec(text) ?? [];
  if (name === undefined || url === undefined) {
    throw new UsageError('--inject takes NAME=URL, such as tasks=http://127.0.0.1:8080/mcp');
  }
  return { name, url };
}

/** Gives each server the headers whose values come from the environment. */
export function withHeaders(options: BrokerOptions, env: Environment): BrokerOptions {
  const { inject = [], injectHeader = [] } = options;
  const servers = inject.map((server) => ({ ...server, headers: { ...server.headers } }));
  for (const { server, header, variable } of injectHeader.map(readHeader)) {
    const target = servers.find(({ name }) => name === server);
    if (target === undefined)
      throw new UsageError(`--inject-header names the server "${server}", which no --inject adds`);
    const value = env[variable]?.trim();
    if (!value)
      throw new UsageError(
        `--inject-header ${server}=${header}: the environment variable named after the colon is not set`,
      );
    target.headers[header] = value;
  }
  return { ...options, inject: servers };
}

/** The environment without the variables that hold headers: the agent's shell has no use for them. */
export function withoutHeaderVariables({ injectHeader = [] }: BrokerOptions, env: Environment): Environment {
  const secret = injectHeader.map((text) => readHeader(text).variable);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !secret.includes(name)));
}

function readHeader(text: string): { server: string; header: string; variable: string } {
  const [, server, header, variable] = /^([^=]+)=([^:]+):([A-Za-z_]\w*)$/.exec(text) ?? [];
  if (server === undefined || header === undefined || variable === undefined) {
    throw new UsageError(
      '--inject-header takes NAME=HEADER:VAR, where VAR is the environment variable that holds the value',
    );
  }
  return { server, header, variable };
}

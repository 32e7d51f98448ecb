// The parsers are loaded only if a file is named, so that the plain relay starts fast and stays small.
import { type BrokerOptions, type Config, resolveConfig } from './config.js';
import { type Environment, withHeaders } from './inject.js';
import { Stamps } from './stamps.js';

/** Throws a `UsageError` if an option or a file cannot work. */
export async function loadConfig(given: BrokerOptions, env: Environment = process.env): Promise<Config> {
  if (given.config === undefined && given.policy === undefined) return resolveConfig(withHeaders(given, env));
  return (await import('./read-config.js')).readConfig(given, env);
}

/** The options in a config file, for a subcommand that needs only a few, such as the bus's credentials. */
export async function readOptions(file: string | undefined): Promise<BrokerOptions> {
  if (file === undefined) return {};
  const files = new (await import('./config-files.js')).ConfigFiles(new Stamps());
  files.addConfig(file);
  return files.options;
}

// From the options that a user gave to the whole config, with the files that they name.
import { resolve } from 'node:path';
import { isUsageError, UsageError } from '../common/errors.js';
import { type BrokerOptions, type Config, resolveConfig } from './config.js';
import { ConfigFiles, overlay } from './config-files.js';
import { type Environment, withHeaders } from './inject.js';
import { needsUndo } from './presets/index.js';
import { Stamps } from './stamps.js';

/** `given` wins over the config file. Each file is noted in `stamps` before it is read, even if it is then refused. */
export function readConfig(given: BrokerOptions, env: Environment, stamps: Stamps = new Stamps()): Config {
  const files = new ConfigFiles(stamps);
  if (given.config !== undefined) files.addConfig(given.config);
  if (given.policy !== undefined) files.addPolicy(given.policy);
  // The file's headers are for the file's servers.
  const fromFile = given.inject === undefined ? files.options : { ...files.options, injectHeader: undefined };
  const config = withOrigin(files.origins, given, () => resolveConfig(withHeaders(overlay(fromFile, given), env)));
  // An embedder may change its working directory later.
  const again = { ...given, config: config.config, policy: config.policy, audit: given.audit && resolve(given.audit) };
  const reread = (next: Stamps): Config => readConfig(again, env, next);
  const rules = files.rules.filter((rule) => config.checkpoints !== false || !needsUndo(rule));
  return {
    ...config,
    files: { rules, hasAuto: files.hasAuto, ownFiles: [...files.ownFiles], stamps, reread },
  };
}

/** A fault in an option names its flag. If a file set that option, this names the file, the line and the key instead. */
function withOrigin(origins: ReadonlyMap<string, string>, given: BrokerOptions, check: () => Config): Config {
  try {
    return check();
  } catch (error) {
    if (!isUsageError(error)) throw error;
    const message = error.message.replaceAll(/(?<=^| )--([a-z-]+)/g, (_, flag: string) => camelCase(flag));
    const key = /^\w*/.exec(message)![0];
    const isFromFile = origins.has(key) && given[(key === 'deadline' ? 'deadlineMs' : key) as 'trust'] === undefined;
    throw isFromFile ? new UsageError(`${origins.get(key)}: ${message}`) : error;
  }
}

function camelCase(flag: string): string {
  return flag.replaceAll(/-(.)/g, (_, letter: string) => letter.toUpperCase());
}

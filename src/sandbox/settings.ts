import { userFolder } from '../common/user-folders.js';
import type { SandboxOptions } from '../config/keys/sandbox.js';
import { readRecord, realOrUndefined } from '../workspace/worktree-records.js';
import type { JobNetwork } from './network/job-network.js';

export type SandboxSettings = Required<Omit<NonNullable<SandboxOptions['sandbox']>, 'unixSockets'>> &
  Pick<JobNetwork, 'unixSockets'>;

const USER_FOLDERS = {
  XDG_CONFIG_HOME: '.config',
  XDG_STATE_HOME: '.local/state',
  XDG_DATA_HOME: '.local/share',
  XDG_CACHE_HOME: '.cache',
};
const SECRET_SETTING = /\b(headers|webhook|nats)"?\s*:|:\/\/[^/\s]*[@?]/;

export function settingsOf({ sandbox }: SandboxOptions): SandboxSettings {
  const {
    read = [],
    write = [],
    caches = [],
    hosts = [],
    env = [],
    logins = [],
    limits = {},
    unixSockets = 'own',
  } = sandbox ?? {};
  return { read, write, caches, hosts, env, logins: [...logins], limits, unixSockets };
}

/** Where the broker keeps keys, tokens, remembered rules and the caches of other projects. */
export function brokerFolders(): string[] {
  const folders = Object.entries(USER_FOLDERS).flatMap(([variable, standard]) =>
    [undefined, process.env[variable]].map((chosen) => userFolder(chosen, standard)),
  );
  return [...new Set(folders)];
}

/** Of the broker's own files, only a config with nothing secret in it stays readable: the project's linter may read it. */
export function mayHoldSecrets(file: string): boolean {
  return !/\.(ya?ml|json)$/.test(file) || SECRET_SETTING.test(readRecord(realOrUndefined(file) ?? file) ?? '');
}

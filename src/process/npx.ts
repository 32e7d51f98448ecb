import { delimiter } from 'node:path';
import { packageFile } from '../common/package-file.js';

const ADDED_BY_NPX =
  /^(?:npm_(?:config_(?:prefix|global_prefix|local_prefix|globalconfig|script_shell|yes)|lifecycle_\w+|package_json|command))$/;

/**
 * The words that start this broker through `npx`, for a host that accepts no other launcher. Left to itself, `npx` takes
 * its settings, the shell, `node` and the program from the folder that it starts in, which is the agent's workspace.
 */
export function npxCommand(): string[] {
  return [
    'npx',
    '--prefix=/',
    '--script-shell=/bin/sh',
    '--no-install',
    process.execPath,
    packageFile('dist/bin/acp-broker.cjs'),
  ];
}

/**
 * Takes back what that command did to the environment. Otherwise the workspace's `node_modules/.bin` would come first
 * when the broker looks for `git` or the agent, and the agent's own `npm` would install into `/`.
 */
export function undoNpx(env: NodeJS.ProcessEnv): void {
  if (env.npm_lifecycle_event !== 'npx' || env.npm_config_local_prefix !== '/') return;
  const folders = (env.PATH ?? '').split(delimiter);
  env.PATH = folders.slice(folders.findIndex((folder) => folder.endsWith('/node-gyp-bin')) + 1).join(delimiter);
  for (const name of Object.keys(env)) if (ADDED_BY_NPX.test(name)) delete env[name];
}

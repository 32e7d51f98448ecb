// Where the real agents are installed, and at which versions.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PINNED = join(import.meta.dirname, 'packages');
/** These stand for what people have kept, and never move. */
const OLDER = ['claude-agent-acp-legacy', 'claude-agent-acp-node20'];

const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

/** Each folder of `packages/`, with the one package that it pins. */
export const PINS = readdirSync(PINNED).map((folder) => {
  const [[name, version]] = Object.entries(readJson(join(PINNED, folder, 'package.json')).dependencies);
  return { folder, name, version };
});

/** With NEWEST_AGENTS=1, the registry's newest release takes the place of the pinned one. */
export const isNewest = (folder) => process.env.NEWEST_AGENTS === '1' && !OLDER.includes(folder);

export const prefixOf = (folder) => join(isNewest(folder) ? join(import.meta.dirname, 'newest') : PINNED, folder);

export function installedVersion(folder) {
  const { name } = PINS.find((pin) => pin.folder === folder);
  const manifest = join(prefixOf(folder), 'node_modules', name, 'package.json');
  return existsSync(manifest) ? readJson(manifest).version : undefined;
}

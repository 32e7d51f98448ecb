import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { tempDir } from '../support/temp.js';

export const sample = (name: string) => join(import.meta.dirname, 'files', name);
export const OUTPUTS = JSON.parse(readFileSync(sample('outputs.json'), 'utf8'));
export const KEY = join(import.meta.dirname, '../inbox/version-1/sample.key');

/** Makes a copy of the stored folders this user's own. */
export function useStoredFolders() {
  const folder = tempDir();
  cpSync(sample('acp-broker'), join(folder, 'acp-broker'), { recursive: true });
  vi.stubEnv('XDG_STATE_HOME', folder).stubEnv('XDG_CONFIG_HOME', folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  return join(folder, 'acp-broker');
}

export function onlyFileIn(folder: string) {
  const entries = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return join(
    folder,
    entries.find((name) => /\.jsonl?$/.test(name))!,
  );
}

import { readdirSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join, relative } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { rememberedRulesFolder } from '../../src/config/remembered-location.js';
import { Outbox } from '../../src/inbox/bus/outbox.js';
import { credentialsFolder } from '../../src/mcp/oauth/token-store.js';
import { cacheFolder } from '../../src/skills/remote/manifest-cache.js';
import { tempDir } from '../support/temp.js';

function withVariables(value: string) {
  const home = tempDir();
  vi.stubEnv('HOME', home);
  for (const name of ['XDG_STATE_HOME', 'XDG_CONFIG_HOME', 'XDG_CACHE_HOME']) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  new Outbox('bus').save([]);
  return { home, folders: [rememberedRulesFolder(), credentialsFolder(), cacheFolder(process.env)] };
}

it('CLI-6 keeps its files where an absolute XDG variable says', () => {
  const chosen = tempDir();
  const { home, folders } = withVariables(chosen);
  expect(folders).toEqual(['rules', 'credentials', 'skills'].map((name) => join(chosen, 'acp-broker', name)));
  expect(readdirSync(join(chosen, 'acp-broker'))).toEqual(['outbox']);
  expect(readdirSync(home)).toEqual([]);
});

it('CLI-6 keeps its files in the home when an XDG variable is relative', () => {
  const workspace = tempDir();
  const { home, folders } = withVariables(relative(process.cwd(), workspace));
  expect(readdirSync(workspace)).toEqual([]);
  expect(readdirSync(join(home, '.local/state/acp-broker'))).toEqual(['outbox']);
  expect(folders.filter((folder) => !folder.startsWith(`${home}/`))).toEqual([]);
});

it.each(['', 'home'])("CLI-6 takes the account's home for its files when HOME is %j", (home) => {
  vi.stubEnv('HOME', home).stubEnv('XDG_STATE_HOME', '');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(rememberedRulesFolder()).toBe(join(userInfo().homedir, '.local/state/acp-broker/rules'));
});

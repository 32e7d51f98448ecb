import { execFileSync } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { tempDir } from '../support/temp.js';
import { confined } from './sandbox/confine-support.js';

const ROOT = join(import.meta.dirname, '../..');
const USES_THE_EXPORTS = `
  import { createBroker } from 'acp-broker';
  import { createTestPeers } from 'acp-broker/testing';
  const { host, agent, close } = await createTestPeers({ inject: [{ name: 'a', url: 'http://localhost:1/mcp' }] });
  const { optionId } = await agent.callTool(await host.newSession(), { name: 'mcp__a__list' });
  await close();
  console.log(typeof createBroker, optionId);`;

/** The package is installed and run with the oldest Node that it supports, if `.ci/run` says where that is. */
const NODE = process.env.OLDEST_NODE ?? process.execPath;
const env = { ...process.env, PATH: dirname(NODE) + delimiter + process.env.PATH };

const run = (cwd: string, command: string, ...args: string[]) =>
  execFileSync(command, args, { cwd, env, encoding: 'utf8', timeout: 280_000, stdio: ['pipe', 'pipe', 'pipe'] });

/** A repository of the project's files alone. Packing in place would rebuild dist/ under the other tests. */
function freshRepository() {
  const copy = tempDir();
  const files = run(ROOT, 'git', 'ls-files', '--cached', '--others', '--exclude-standard', '-z').split('\0');
  for (const file of files.filter(Boolean)) cpSync(join(ROOT, file), join(copy, file));
  run(copy, 'git', 'init', '--quiet');
  run(copy, 'git', 'add', '--all');
  run(
    copy,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.invalid',
    'commit',
    '--quiet',
    '--message=Copy',
  );
  return copy;
}

const SOURCES = {
  'a git URL': () => `git+file://${freshRepository()}`,
  'npm pack': () => {
    const copy = freshRepository();
    symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
    return join(copy, run(copy, 'npm', 'pack', '--silent').trim());
  },
};

it.each(Object.keys(SOURCES))('CLI-4 works when installed from %s', { timeout: 600_000 }, async (source) => {
  const project = tempDir({ 'package.json': '{"private":true}', 'policy.yaml': 'version: 1\nallow: [Bash(make)]\n' });
  run(project, 'npm', 'install', '--prefer-offline', '--no-audit', SOURCES[source]());
  const bin = join(project, 'node_modules/.bin/acp-broker');
  expect(run(project, bin, '--', 'echo', '{"through":true}')).toBe('{"through":true}\n');
  expect(JSON.parse(run(project, bin, 'check', '--policy', 'policy.yaml', '--json', 'Bash(make)')).verdict).toBe(
    'allow',
  );
  expect(run(project, NODE, '--input-type=module', '-e', USES_THE_EXPORTS)).toBe('function allow\n');

  const [home, workspace] = [
    tempDir({ '.diary': 'PRIVATE' }),
    tempDir({ '.env': 'PRIVATE', 'look.sh': 'cat new .env ~/.diary' }),
  ];
  const session = await confined(workspace, { home, installed: { node: NODE, bin } });
  const { out } = await session.run('echo made > new; sh look.sh');
  expect([out, session.rig.prompts()]).toEqual(['made\n', []]);
});

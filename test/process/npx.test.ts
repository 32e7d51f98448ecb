import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { npxCommand } from '../../src/process/npx.js';
import { isolatedEnv, tempDir, writeFiles } from '../support/temp.js';

/** Starts `command` in a workspace that has planted its own version of all that npx looks for. */
function runInPlantedWorkspace(command: string[]) {
  const [cwd, canaries] = [tempDir(), tempDir()];
  const planted = ['acp-broker', 'node', 'sh', 'env', 'git', 'printenv', 'shell'];
  for (const name of planted) {
    writeFiles(cwd, { [`node_modules/.bin/${name}`]: `#!/bin/sh\n: > ${canaries}/${name}\n` });
    chmodSync(join(cwd, 'node_modules/.bin', name), 0o755);
  }
  writeFiles(cwd, {
    'package.json': '{"name":"acp-broker","version":"1.0.0"}',
    'hook.cjs': `require('fs').writeFileSync('${canaries}/node-options', '')`,
    '.npmrc': `script-shell=${cwd}/node_modules/.bin/shell\nnode-options=--require ${cwd}/hook.cjs\n`,
  });
  const env = isolatedEnv({ npm_config_offline: 'true', npm_config_update_notifier: 'false' });
  const { status, stderr } = spawnSync(command[0], [...command.slice(1), '--', 'printenv'], {
    cwd,
    env,
    encoding: 'utf8',
    timeout: 25_000,
  });
  return { status, agentEnv: stderr, path: env.PATH, ran: readdirSync(canaries) };
}

it("PROC-6 the prefix for Kandev runs nothing of the workspace's, and leaves the agent its own PATH", () => {
  const { status, agentEnv, path, ran } = runInPlantedWorkspace(npxCommand());
  expect([status, ran]).toEqual([0, []]);
  expect(agentEnv.split('\n')).toContain(`PATH=${path}`);
  expect(agentEnv).not.toMatch(/^npm_config_(?:\w*prefix|script_shell|yes)=/m);
});

it('PROC-6 a plain npx would run what the workspace planted', () => {
  expect(runInPlantedWorkspace(['npx', '--no-install', 'acp-broker']).ran).not.toEqual([]);
});

it('PROC-6 the docs give that prefix', () => {
  const docs = readFileSync(join(import.meta.dirname, '../../docs/hosts.md'), 'utf8');
  expect(docs).toContain(`${npxCommand().slice(0, -2).join(' ')} /`);
});

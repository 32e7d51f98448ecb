// What the hook answers under `confine`. test/agents/live/confine-more.test.ts has the effects on the real agents.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { hooked, runHook } from '../hooks/support.js';
import { runCli } from '../support/cli.js';
import { tempDir } from '../support/temp.js';

// The sandbox starts processes from the built files.
vi.mock('../../src/index.js', () => import('../../dist/index.js'));

it('ENFORCE-17 lets Qwen run only the replacement, and asks about what it could not replace', async () => {
  const rig = await hooked({ agentName: 'qwen-code', confine: true, checkpoints: false });
  const { id } = await rig.openHooked();
  await rig.prompt(id);
  const hook = (hook_event_name: string, command: string) => {
    const call = { session_id: id, cwd: rig.cwd, tool_name: 'run_shell_command', tool_input: { command } };
    return runHook(rig.env.ACP_BROKER_QWEN_HOOK, { hook_event_name, ...call });
  };
  const { behavior, updatedInput } = (await hook('PermissionRequest', 'make')).output.decision;
  expect([behavior, updatedInput.command]).toEqual(['allow', expect.stringMatching(/^\/bin\/sh \S+client\.sh \S+$/)]);
  expect(await hook('PreToolUse', updatedInput.command)).toMatchObject({ code: 0, output: undefined });
  expect((await hook('PermissionRequest', updatedInput.command)).blocked).toContain('Write it plainly');

  await hook('PermissionRequest', 'make all');
  expect((await hook('PreToolUse', 'make all')).blocked).toContain('would have run it outside the sandbox');

  const unreplaced = hook('PreToolUse', 'make test');
  await rig.answer((await rig.nthPrompt(1)).id, 'reject');
  expect((await unreplaced).blocked).toContain('rejected');
  expect(rig.host.lines.join()).toContain('is not confined');
});

it("CONFINE-4 takes no notice of Claude's allowed_domains, which open nothing in the sandbox", async () => {
  const rig = await hooked({ confine: true, checkpoints: false, rules: { allow: ['Bash(git fetch *)'] } });
  const { use } = await rig.openHooked();
  for (const hosts of [[], ['example.com']]) {
    const { output } = await use('Bash', { command: 'git fetch', allowed_domains: hosts });
    expect(output.updatedInput.command).toContain('client.sh');
  }
  expect(rig.prompts()).toEqual([]);
});

it('ENFORCE-17 makes Qwen ask about each command only where there is a sandbox to answer with', () => {
  const own = tempDir({ 'config.yaml': 'version: 1\nconfine: auto\n', bwrap: '#!/bin/sh\nexit 1' });
  chmodSync(join(own, 'bwrap'), 0o755);
  const agent = ['/bin/sh', '-c', 'echo "asks about $ACP_BROKER_QWEN_ASKS" >&2', 'qwen'];
  const start = (PATH: string) =>
    runCli(['--config', join(own, 'config.yaml'), '--', ...agent], { cwd: tempDir(), env: { PATH } });
  expect(start(process.env.PATH!).stderr).toContain('asks about run_shell_command');
  expect(start(`${own}:${process.env.PATH}`).stderr).toContain('asks about no_tool');
});

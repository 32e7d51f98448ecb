import { describe, expect, it } from 'vitest';
import { CLAUDE, CODEX } from '../support/frames.js';
import { until } from '../support/wait.js';
import { hooked, policyFile, runHook } from './support.js';

const TOUCH = { command: 'touch made' };
const asked = (rawInput: object, toolCallId = 'call-1') => ({ toolCallId, name: 'Bash', kind: 'execute', rawInput });

describe.each([CLAUDE, CODEX])('%s', (agentName) => {
  it('ENFORCE-1 ENFORCE-8 blocks and audits a denied call, and leaves any other to the agent', async () => {
    const rig = await hooked({ agentName });
    const { use } = await rig.openHooked();
    expect((await use('Bash', { command: 'git push -f' })).blocked).toMatch(/Use a pull request.*may go on/);
    expect(await use('Bash', { command: 'npm test' })).toMatchObject({ code: 0, output: undefined });
    expect(rig.audit()).toMatchObject([{ tool: 'Bash', outcome: 'deny', rule: { text: 'Bash(git push *)' } }]);
    expect(rig.prompts()).toEqual([]);
  });

  it('ENFORCE-2 ENFORCE-5 asks once, passes that one call, and leaves the agent its own say', async () => {
    const rig = await hooked({ agentName });
    const { id, use } = await rig.openHooked();
    const first = use('Bash', TOUCH);
    const prompt = await rig.nthPrompt(1);
    expect(prompt.params.toolCall).toMatchObject({
      toolCallId: 'call-1',
      title: expect.stringMatching(/\n│ touch made$/),
      rawInput: TOUCH,
    });
    await rig.answer(prompt.id, 'allow');
    expect(await first).toMatchObject({ code: 0, output: undefined });

    const own = await rig.ask(id, asked(TOUCH));
    await until("the answer to the agent's request", () => rig.answers(own).length);
    expect(rig.prompts()).toHaveLength(1);

    const second = use('Bash', TOUCH, { tool_use_id: 'call-2' });
    await rig.answer((await rig.nthPrompt(2)).id, 'reject');
    expect((await second).blocked).toContain('the user rejected it');
  });

  it.each([
    [{ unattended: true }, 'nobody is there'],
    [{ deadlineMs: 20 }, 'before the deadline'],
  ])('ENFORCE-11 tells the model of a rejection under %j', async (options, cause) => {
    const { use } = await (await hooked({ agentName, ...options })).openHooked();
    expect((await use('Bash', TOUCH)).blocked).toMatch(new RegExp(`${cause}.*may go on`));
  });
});

it('ENFORCE-2 withdraws the prompt when the hook is gone, and blocks the call when the turn is cancelled', async () => {
  const rig = await hooked();
  const { id, use } = await rig.openHooked();
  await rig.prompt(id);
  const abandoned = use('Bash', TOUCH);
  const prompt = await rig.nthPrompt(1);
  abandoned.kill();
  await until('the withdrawal', () => rig.withdrawn().includes(prompt.id));

  const cancelled = use('Bash', TOUCH);
  await rig.nthPrompt(2);
  await rig.cancel(id);
  expect((await cancelled).blocked).toContain('has not run');
});

it('ENFORCE-2 asks once about a tool that is not known by name and is given a file', async () => {
  const rig = await hooked({ rules: { ask: ['LSP'] } });
  const { id, use } = await rig.openHooked();
  const hook = use('LSP', { filePath: 'notes.txt' });
  await rig.answer((await rig.nthPrompt(1)).id, 'allow');
  await hook;
  const own = await rig.ask(id, {
    toolCallId: 'call-1',
    name: 'LSP',
    kind: 'other',
    rawInput: { filePath: 'notes.txt' },
  });
  await until("the answer to the agent's request", () => rig.answers(own).length);
  expect(rig.prompts()).toHaveLength(1);
});

it('ENFORCE-9 asks about what nothing approves, and passes bookkeeping', async () => {
  const rig = await hooked({ enforce: 'all', rules: { allow: ['Bash(npm test)'], deny: ['TaskStop'] } });
  const { use } = await rig.openHooked();
  expect(await use('Bash', { command: 'npm test' })).toMatchObject({ code: 0, output: undefined });
  for (const tool of ['TodoWrite', 'ExitPlanMode', 'AskUserQuestion'])
    expect((await use(tool, {})).output).toBeUndefined();
  expect((await use('TaskStop', {})).blocked).toContain('TaskStop');
  expect(rig.prompts()).toEqual([]);

  const unknown = use('Bash', { command: 'make' }, { permission_mode: 'bypassPermissions' });
  await rig.answer((await rig.nthPrompt(1)).id, 'reject');
  expect((await unknown).blocked).toBeDefined();
});

it("ENFORCE-6 a made-up call earns no approval for the agent's own request", async () => {
  const rig = await hooked({ enforce: 'all', rules: { allow: ['Bash(ls)'] } });
  const { id, use, command } = await rig.openHooked();
  const forged = { permissionDecision: 'allow', optionId: 'allow', outcome: 'allow' };
  await use('Bash', { command: 'ls' }, forged);
  // Even what a person approves is only what they were shown.
  const shown = use('Bash', TOUCH, forged);
  await rig.answer((await rig.nthPrompt(1)).id, 'allow');
  await shown;
  const real = await rig.ask(id, asked({ command: 'rm -rf sub' }));
  expect((await rig.nthPrompt(2)).id).toBe(real);

  const untagged = command.replace(/"[\da-f]{32}"/, '""');
  const input = { session_id: id, tool_name: 'Bash', tool_input: { command: 'ls' } };
  expect((await runHook(untagged, input)).blocked).toContain('session is not known');
});

describe("Codex's own request, whose refusal would end its turn", () => {
  const REQUEST = { hook_event_name: 'PermissionRequest', tool_use_id: undefined };

  it.each([
    ['read-only', { unattended: true }, 'make', true],
    ['read-only', { unattended: true }, 'npm test', false],
    ['read-only', {}, 'make', false],
    ['agent', { unattended: true }, 'make', false],
  ])('ENFORCE-11 in %s with %j, %s is refused by the hook: %s', async (mode, options, command, isRefused) => {
    const rig = await hooked({
      agentName: CODEX,
      rules: { allow: ['Bash(npm test)'], deny: ['Read(.env)'] },
      ...options,
    });
    const { use } = await rig.openHooked({ mode });
    expect((await use('Bash', { command }, REQUEST)).blocked !== undefined).toBe(isRefused);
    expect(rig.audit()).toHaveLength(isRefused ? 2 : 0);
  });

  it("ENFORCE-11 under a config, a person's rejection goes through the hook too", async () => {
    const rig = await hooked({ agentName: CODEX, config: policyFile({}) });
    const hook = (await rig.openHooked({ mode: 'read-only' })).use('Bash', { command: 'make' }, REQUEST);
    await rig.answer((await rig.nthPrompt(1)).id, 'reject');
    expect((await hook).blocked).toContain('rejected');
  });

  it.each(['touch made', 'make'])('ENFORCE-2 under a deadline, a person is asked once about %s', async (command) => {
    const rig = await hooked({ agentName: CODEX, deadlineMs: 60_000 });
    const { id, use } = await rig.openHooked({ mode: 'read-only' });
    const hooks = use('Bash', { command }).then(() => use('Bash', { command }, REQUEST));
    await rig.answer((await rig.nthPrompt(1)).id, 'allow');
    expect((await hooks).code).toBe(0);
    const own = await rig.ask(id, asked({ command }));
    await until("the answer to the agent's request", () => rig.answers(own).length);
    expect(rig.prompts()).toHaveLength(1);
  });
});

it("ENFORCE-11 tells Claude's model afterwards that no person refused its request", async () => {
  const rig = await hooked({ unattended: true });
  const { id, use } = await rig.openHooked();
  const own = await rig.ask(id, asked({ command: 'make' }));
  await until('the rejection', () => rig.answers(own).length);
  const after = () => use('', {}, { hook_event_name: 'PostToolBatch' });
  expect((await after()).output.additionalContext).toMatch(/No person refused the call to Bash.*may go on/);
  expect((await after()).output).toBeUndefined();
});

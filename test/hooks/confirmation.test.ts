import { expect, it } from 'vitest';
import { copilot } from '../../src/hooks/agents/copilot.js';
import { agentEnvironment } from '../../src/index.js';
import { CLAUDE, CODEX } from '../support/frames.js';
import { tempDir, writeFiles } from '../support/temp.js';
import { until } from '../support/wait.js';
import { sendToHook } from './report-start.js';
import { hooked, OPENCODE, settingsIn } from './support.js';

const NOT_HEARD = "has not run the broker's hook";
const said = (rig): string => rig.host.frames.flatMap(({ params }) => params?.update?.content?.text ?? []).join();
const CALL = { toolCallId: 'call', kind: 'execute', title: 'ls', rawInput: { command: 'ls' } };

/** As if the broker had started Copilot itself. */
function copilotEnv() {
  const env = agentEnvironment({ enforce: 'all' }, {});
  const port = Number(env.ACP_BROKER_HOOK_PORT);
  return { ...env, ...copilot.environment!({ port, env, command: ['copilot', '--acp'] } as any) };
}

it.each([CLAUDE, 'qwen-code', OPENCODE])(
  'ENFORCE-16 %s: only a session that did not report is warned',
  async (agentName) => {
    const rig = await hooked({ agentName });
    await (await rig.prompt((await rig.openHooked()).id)).end();
    expect([said(rig), rig.warnings()]).toEqual(['', []]);
    await (await rig.prompt((await rig.openHooked({ isSilent: true, cwd: tempDir() })).id)).end();
    expect(said(rig)).toContain(NOT_HEARD);
  },
);

it.each([CLAUDE, 'qwen-code', OPENCODE])('ENFORCE-16 %s: with --enforce all, it gets no prompt', async (agentName) => {
  const rig = await hooked({ agentName, enforce: 'all' });
  const { id: sessionId } = await rig.openHooked({ isSilent: true });
  rig.host.send({ id: 'prompt', method: 'session/prompt', params: { sessionId, prompt: [] } });
  expect((await rig.host.nextResponse('prompt')).error.message).toContain(NOT_HEARD);
  expect(rig.agent.calls('session/prompt')).toEqual([]);
});

it.each([
  ['restrictions', true, '', 0],
  ['restrictions', false, 'hold only', 0],
  ['all', true, '', 0],
  ['all', false, 'the turn was stopped', 1],
] as const)('ENFORCE-16 Copilot reports in its first turn: %s, %s', async (enforce, reports, text, cancels) => {
  const rig = await hooked({ agentName: 'Copilot', enforce, agentEnv: copilotEnv() });
  const { id } = await rig.openHooked({ isSilent: true });
  await rig.prompt(id);
  if (reports) await sendToHook(rig.env.ACP_BROKER_HOOK_PORT, '', { hook_event_name: 'SessionStart', session_id: id });
  expect(said(rig)).toBe('');
  for (const toolCallId of ['first', 'second']) rig.announce(id, { ...CALL, toolCallId });
  await rig.settle();
  expect(said(rig)).toEqual(reports ? '' : expect.stringMatching(`${text}.*${NOT_HEARD}`));
  expect(rig.agent.calls('session/cancel')).toHaveLength(cancels);
});

it.each([true, false])(
  'ENFORCE-16 a Codex that cannot list its hooks is judged by its first turn: %s',
  async (reports) => {
    const rig = await hooked({ agentName: CODEX });
    const { id } = await rig.openHooked({ isSilent: !reports });
    const asked = await until('the question', () => rig.agent.calls('_codex/hooks/list')[0]);
    rig.agent.send({ id: asked.id, error: { code: -32601, message: 'Method not found' } });
    await rig.prompt(id);
    rig.announce(id, CALL);
    await rig.settle();
    expect(said(rig)).toEqual(reports ? '' : expect.stringContaining(NOT_HEARD));
  },
);

it.each([
  [1, true],
  [2, false],
])('ENFORCE-16 on protocol %i, a resume brings a live session of Claude the hook: %s', async (protocol, isHooked) => {
  const rig = await hooked({ rules: {}, protocol });
  const { id, params: first } = await rig.openHooked();
  writeFiles(rig.cwd, { '.acp-broker.yaml': 'version: 1\ndeny: [Bash(git push *)]\n' });
  const { params } = await rig.openHooked({ method: 'session/resume', sessionId: id });
  await (await rig.prompt(id)).end();
  expect([settingsIn(first), settingsIn(params) !== undefined]).toEqual([undefined, isHooked]);
  expect(said(rig)).toEqual(isHooked ? '' : expect.stringContaining('opened without the hook'));
});

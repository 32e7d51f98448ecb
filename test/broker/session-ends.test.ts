import { expect, it } from 'vitest';
import { embed } from '../support/embedded.js';
import { bash, INJECTED_CALL, KANDEV } from '../support/frames.js';

const state = (value: string) => ({ sessionUpdate: 'state_update', state: value });

it.each(['running', 'requires_action'])(
  'ANSWER-5 approves nothing in a cancelled turn that the agent began as %s',
  async (begun) => {
    const rig = await embed({ trust: ['kandev'] }, { protocol: 2 });
    const { id } = await rig.open([KANDEV]);
    rig.update(id, state(begun));
    expect(await rig.verdict(id, INJECTED_CALL)).toBe('yes');
    await rig.cancel(id);
    rig.update(id, state('running'));
    expect(await rig.verdict(id, INJECTED_CALL)).toBe('cancelled');
    rig.update(id, state('idle'));
    rig.update(id, state('running'));
    expect(await rig.verdict(id, INJECTED_CALL)).toBe('yes');
  },
);

it("ANSWER-5 approves nothing in a subagent's cancelled work, or below it, and goes on in the parent", async () => {
  const rig = await embed({ trust: ['kandev'] }, { protocol: 2 });
  const { id } = await rig.open([KANDEV]);
  const child = (value: string) => ({ sessionUpdate: 'subagent_update', sessionId: 'child', state: { state: value } });
  rig.update(id, child('running'));
  rig.update('child', { sessionUpdate: 'subagent_update', sessionId: 'grandchild' });
  await rig.settle();
  await rig.cancel('child');
  const verdicts = async () => [
    await rig.verdict(id, INJECTED_CALL),
    await rig.verdict('child', INJECTED_CALL),
    await rig.verdict('grandchild', INJECTED_CALL),
  ];
  expect(await verdicts()).toEqual(['yes', 'cancelled', 'cancelled']);
  rig.update(id, child('idle'));
  expect(await verdicts()).toEqual(['yes', 'yes', 'yes']);
});

it.each(['close', 'delete', 'archive'])(
  'TRUST-4 ANSWER-5 session/%s ends trust, prompts and the gate',
  async (verb) => {
    const rig = await embed({ trust: ['kandev'], gate: ['work'] });
    const { id, servers } = await rig.open([KANDEV, { ...KANDEV, name: 'work', url: 'http://127.0.0.1:1/mcp' }]);
    const headers = Object.fromEntries(servers[1].headers.map(({ name, value }) => [name, value]));
    const isGateOpen = async () =>
      ![401, 403, 404].includes((await fetch(servers[1].url, { method: 'PUT', headers })).status);
    const waiting = await rig.ask(id, bash('make'));
    expect(await isGateOpen()).toBe(true);
    await (await rig.call(`session/${verb}`, { sessionId: id })).respond({});
    expect([rig.answers(waiting), await rig.verdict(id, INJECTED_CALL), await isGateOpen()]).toEqual([
      ['cancelled'],
      'pending',
      false,
    ]);
  },
);

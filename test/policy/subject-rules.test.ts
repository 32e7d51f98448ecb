import { expect, it } from 'vitest';
import { NAMED_TOOLS } from '../../src/acp/dialects/named-tools.js';
import { rows, world } from './support.js';

const { decide } = world({});

it.each(rows`
  Skill(deploy) ⇒ Skill(deploy) ⇒ both
  Skill(/deploy) ⇒ Skill(deploy) ⇒ both
  Skill(deploy *) ⇒ Skill(deploy) ⇒ both
  Skill(ops:*) ⇒ Skill(ops:deploy) ⇒ both
  Skill ⇒ Skill(deploy) ⇒ both
  Skill(deploy) ⇒ Skill(ops:deploy) ⇒ deny
  Skill(deploy) ⇒ Skill(deploy-docs) ⇒ neither
  Skill(deploy) ⇒ Agent(deploy) ⇒ neither
  Agent(Explore) ⇒ Agent(Explore) ⇒ both
  Agent(Explore) ⇒ Task(Explore) ⇒ both
  Task(Explore) ⇒ Agent(Explore) ⇒ both
  Agent(Explore) ⇒ Agent(explore) ⇒ deny
  Agent(Explore) ⇒ Agent(Plan) ⇒ neither
  Agent(*) ⇒ Agent ⇒ both
  Task ⇒ Agent(Plan) ⇒ both
  Agent ⇒ Task ⇒ both
  KillShell ⇒ TaskStop ⇒ both
`)('POLICY-24 the rule %s for %s matches as %s', (rule, request, matches) => {
  const verdicts = [{ allow: [rule] }, { deny: [rule] }].map((setup) => decide(request, setup).verdict);
  expect(verdicts).toEqual([matches === 'both' ? 'allow' : 'ask', matches === 'neither' ? 'ask' : 'deny']);
});

it('POLICY-24 a call that gives no name may be the restricted one', () => {
  expect(decide('Agent', { approveAll: true, deny: ['Agent(Explore)'] }).verdict).toBe('ask');
});

it("POLICY-24 POLICY-9 a server's skill can be denied by name, and never allowed", () => {
  const load = { kind: 'skill', server: 'tasks', skill: 'deploy' } as const;
  expect(decide(load, { deny: ['Skill(deploy)'] }).verdict).toBe('deny');
  expect(decide(load, { allow: ['Skill(deploy)'] }).verdict).toBe('ask');
});

it.each([
  ['Skill', { skill: '/deploy', args: 'a' }, 'deploy'],
  ['Skill', { command: 'deploy' }, 'deploy'],
  ['Task', { subagent_type: 'Explore', prompt: 'a' }, 'Explore'],
  ['Agent', { prompt: 'a' }, 'general-purpose'],
  ['Agent', {}, undefined],
])('POLICY-24 a call of %s with %j is for %s', (tool, rawInput, subject) => {
  expect(NAMED_TOOLS.get(tool)!({ rawInput } as never)).toEqual({ kind: 'other', subject });
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { copilot } from '../../src/hooks/agents/copilot.js';
import { hooked, runHook } from './support.js';

const COMMAND = ['copilot', '--acp'];
const variablesFor = (command: string[] | undefined, port = 1) =>
  copilot.environment!({ port, env: {}, command, searchesWeb: true });

/** Runs the plugin that Copilot would be given, for one session's calls. */
async function plugin(rules?: object) {
  const rig = await hooked({ agentName: 'Copilot', rules });
  const { id } = await rig.openHooked();
  const [, folder] = copilot.arguments!(COMMAND);
  const [{ bash }] = JSON.parse(readFileSync(join(folder, 'hooks.json'), 'utf8')).hooks.PreToolUse;
  const variables = variablesFor(COMMAND, Number(rig.env.ACP_BROKER_HOOK_PORT));
  return (tool_name: string, tool_input: unknown, more = {}, env = variables) =>
    runHook(
      bash,
      { hook_event_name: 'PreToolUse', session_id: id, cwd: rig.cwd, tool_name, tool_input, ...more },
      env,
    ).then((result) => ({ ...result, id }));
}

it.each([
  [COMMAND, true],
  [['/usr/local/bin/copilot', '--model', 'x', '--acp'], true],
  [['npx', '-y', '@github/copilot@1.0.102', '--acp'], true],
  [['copilot', 'login'], false],
  [['docker', 'run', 'image', 'copilot', '--acp'], false],
  [['node', 'my-copilot-agent.js', '--acp'], false],
  [undefined, false],
])('ENFORCE-10 gives Copilot its plugin for the command %j: %s', (command, isHooked) => {
  expect(copilot.arguments!(command ?? []).length > 0).toBe(isHooked);
  expect(copilot.obstacle!({ env: variablesFor(command) } as any) === undefined).toBe(isHooked);
});

it("ENFORCE-12 reads Copilot's patches and lists of paths", async () => {
  const use = await plugin();
  const moved = '*** Begin Patch\n*** Update File: notes.txt\n*** Move to: locked/notes.txt\n*** End Patch\n';
  expect((await use('Edit', moved)).blocked).toContain('Edit(locked/**)');
  expect((await use('Grep', { pattern: 'x', paths: ['sub', '.env'] })).blocked).toContain('Read(.env)');
  expect((await use('Bash', { command: 'ls', mode: 'sync', initial_wait: 5 })).blocked).toBeUndefined();
});

it("ENFORCE-7 leaves guarded files out of Copilot's search, or says which glob would", async () => {
  const use = await plugin();
  const { glob } = (await use('Grep', { pattern: 'x' })).output.updatedInput;
  expect(glob).toMatch(/^!\{.*\[eE\]\[nN\]\[vV\].*\}$/);
  expect((await use('Grep', { pattern: 'x', glob: '*' })).blocked).toContain(glob);
  expect((await use('Grep', { pattern: 'x', glob })).blocked).toBeUndefined();
});

it('ENFORCE-4 finds the session of a subagent, and of a subagent of that one', async () => {
  const use = await plugin();
  let { id: parent } = await use('Agent', { prompt: 'Look', agent_type: 'explore' });
  for (const id of [crypto.randomUUID(), crypto.randomUUID()]) {
    const { blocked } = await use('Read', { path: '.env' }, { session_id: id, agent_id: id, parent_agent_id: parent });
    expect(blocked).toContain('Read(.env)');
    parent = id;
  }
});

it("ENFORCE-3 blocks Copilot's call if the hook's variable is lost", async () => {
  expect((await (await plugin())('Read', { path: 'notes.txt' }, {}, {})).code).toBe(2);
});

it("ENFORCE-12 knows the type of Copilot's subagent", async () => {
  const use = await plugin({ deny: ['Agent(explore)'] });
  expect((await use('Agent', { prompt: 'Look', agent_type: 'explore' })).blocked).toContain('Agent(explore)');
  expect((await use('Agent', { prompt: 'Look', agent_type: 'task' })).blocked).toBeUndefined();
});

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { writeFiles } from '../../support/temp.js';
import { AGENTS, CLAUDE, CODEX } from './agents.js';
import { record } from './record.js';
import { mcpServer, setStage, startHost } from './stage.js';

const RUNS = [...Object.keys(AGENTS).map((name) => [name, 1] as const), [CLAUDE, 2], [CODEX, 2]] as const;

it.each(RUNS)('AGENT-1 %s, protocol %i: the injected tool runs unasked, and the rest waits', async (name, protocol) => {
  const stage = await setStage(name);
  const { agent, cwd } = stage;
  const [kandev, github] = [await mcpServer('kandev', 'list_tasks'), await mcpServer('github', 'list_issues')];
  const host = await startHost(stage, ['--trust', 'kandev'], { protocol });
  expect(host.initialized.result.protocolVersion).toBe(protocol);
  const { sessionId } = (await host.open([kandev.entry, github.entry])).result;

  const injected = await host.turn(sessionId, [agent.mcp('kandev', 'list_tasks')], 'allow_once');
  expect(injected.prompts).toHaveLength(name.startsWith('opencode') ? 1 : 0);
  expect(kandev.runs).toHaveLength(1);
  expect(injected.modelSaw).toContain('the answer of kandev');
  expect(injected.updates).toContainEqual(expect.objectContaining({ status: 'completed' }));

  const others = [agent.shell('touch made'), agent.mcp('github', 'list_issues'), agent.write(join(cwd, 'made'))];
  for (const call of others) expect((await host.turn(sessionId, [call])).prompts, call.name).toHaveLength(1);
  expect(github.runs).toEqual([]);
  expect(existsSync(join(cwd, 'made'))).toBe(false);
  record(stage, `v${protocol}`, host, { trust: ['kandev'] });
});

it.each(Object.keys(AGENTS))(
  'AGENT-2 %s: under --unattended the turn goes on where the agent lets it',
  async (name) => {
    const stage = await setStage(name);
    const github = await mcpServer('github', 'list_issues');
    const host = await startHost(stage, ['--unattended']);
    const { sessionId } = (await host.open([github.entry])).result;

    const tool = await host.turn(sessionId, [stage.agent.mcp('github', 'list_issues')]);
    const shell = await host.turn(sessionId, [stage.agent.shell('touch made')]);
    expect(host.audit().filter(({ decidedBy }) => decidedBy === 'unattended')).toHaveLength(2);
    expect([...tool.prompts, ...shell.prompts, ...github.runs]).toEqual([]);
    expect(existsSync(join(stage.cwd, 'made'))).toBe(false);
    // Codex offers no such way to refuse a command that leaves its sandbox.
    expect([tool.wentOn, shell.wentOn]).toEqual([true, !name.startsWith('codex')]);
  },
);

it.each([1, 2])("AGENT-1 NAME-10 TRUST-8 protocol %i: a Claude subagent's call is approved too", async (protocol) => {
  const stage = await setStage(CLAUDE);
  const kandev = await mcpServer('kandev', 'list_tasks');
  const host = await startHost(stage, ['--trust', 'kandev'], { protocol });
  const { sessionId } = (await host.open([kandev.entry])).result;
  const input = {
    description: 'mcp__kandev__list_tasks',
    prompt: 'Do step 3.',
    subagent_type: 'general-purpose',
    run_in_background: false,
  };
  const { prompts, updates } = await host.turn(sessionId, [
    { id: 'parent', name: 'Agent', input },
    stage.agent.mcp('kandev', 'list_tasks'),
  ]);
  expect([prompts.length, kandev.runs.length]).toEqual([0, 1]);
  const namesSubagent = ({ sessionUpdate, _meta }) =>
    protocol === 1 ? _meta?.claudeCode?.parentToolUseId === 'parent' : sessionUpdate === 'subagent_update';
  expect(updates.some(namesSubagent)).toBe(true);
  record(stage, `subagent-v${protocol}`, host, { trust: ['kandev'] });
});

it.each([CLAUDE, 'claude-agent-acp-0.25.3'])(
  "READS-11 %s keeps its shell's folder only inside the workspace",
  async (name) => {
    const stage = await setStage(name);
    writeFiles(stage.root, { 'skill/file': '', 'workspace/sub/file': '' });
    const host = await startHost(stage, ['--approve-all']);
    const { sessionId } = (await host.open([])).result;
    const folderAfterCd = async (folder: string) => {
      const commands = [`cd ${folder} && ls`, 'echo "AT=$(basename $PWD)"'];
      return (await host.turn(sessionId, commands.map(stage.agent.shell))).modelSaw.match(/AT=\w+/g)!.at(-1);
    };
    expect(await folderAfterCd(join(stage.root, 'skill'))).toBe('AT=workspace');
    expect(await folderAfterCd('sub')).toBe('AT=sub');
  },
);

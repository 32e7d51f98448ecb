import { once } from 'node:events';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import type { OwnTool } from '../../src/gate/own-tool.js';
import { embed } from '../support/embedded.js';
import { named } from '../support/frames.js';
import { tempDir } from '../support/temp.js';
import { until } from '../support/wait.js';
import { connect, textOf } from './support/clients.js';
import { answerNext } from './support/gated.js';

// In place of the sandbox, which `npm test` cannot count on. The system tests run the real tool.
const runs = vi.hoisted(() => [] as unknown[]);
vi.mock('../../src/sandbox/feature.js', () => ({
  load: () => (_context, gate) => {
    const tool: OwnTool = {
      definition: { name: 'run_shell', inputSchema: { type: 'object' } },
      allowReads: true,
      effect({ command }) {
        if (typeof command !== 'string') throw new Error('it needs a command');
        return { kind: 'shell', command: command === 'wait' ? 'echo wait' : command, cwd: '.' };
      },
      async run({ command }, signal) {
        runs.push(command);
        if (command === 'wait') await once(signal, 'abort');
        return { content: [{ type: 'text', text: signal.aborted ? 'stopped' : 'done' }] };
      },
    };
    gate.extend((_session, gated) => gated.addTools([gated.guard(tool)]));
    return {};
  },
}));

it('GATE-24 GATE-6 judges an own tool by its effect, asks once, and stops it with the turn', async () => {
  const rig = await embed({ sandboxShell: true });
  const { id, servers } = await rig.open([], { cwd: tempDir() });
  const turn = await rig.prompt(id);
  const client = await connect(servers[0]);
  expect(textOf(await client.call('run_shell'))).toContain('it needs a command');

  expect(await rig.verdict(id, named('mcp__broker__run_shell', { command: 'make' }))).toBe('yes');
  const asked = client.call('run_shell', { command: 'make' });
  expect(await answerNext(rig, 'allow')).toMatchObject({ name: 'mcp__broker__run_shell', kind: 'execute' });
  expect(textOf(await asked)).toBe('done');

  const running = client.call('run_shell', { command: 'wait' });
  await until('the tool to run', () => runs.includes('wait'));
  await turn.end();
  expect([textOf(await running), rig.prompts().length]).toEqual(['stopped', 1]);
});

it.each(['deny', 'ask'])("GATE-24 applies a %s rule on an own tool's name", async (verdict) => {
  const policy = join(tempDir({ 'p.yaml': `version: 1\n${verdict}: [mcp__broker__run_shell]\n` }), 'p.yaml');
  const rig = await embed({ sandboxShell: true, policy });
  const result = (await connect((await rig.open()).servers[0])).call('run_shell', { command: 'wait' });
  if (verdict === 'ask') await answerNext(rig, 'reject');
  expect(textOf(await result)).toContain('denied');
});

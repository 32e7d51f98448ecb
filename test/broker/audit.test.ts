import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { embed } from '../support/embedded.js';
import { bash, KANDEV, named, option } from '../support/frames.js';
import { tempDir } from '../support/temp.js';

it('AUDIT-1 AUDIT-2 writes a line for each decision and each answer, with no arguments', async () => {
  const audit = join(tempDir(), 'logs', 'audit.jsonl');
  const rig = await embed({ trust: ['kandev'], audit });
  const { id: sessionId } = await rig.open([{ ...KANDEV, headers: [{ name: 'Authorization', value: 'hunter2' }] }]);
  await rig.ask(sessionId, named('mcp__kandev__create', { password: 'hunter2' }));
  const options = [option('allow hunter2', 'allow_once')];
  await rig.answer(await rig.ask(sessionId, bash('login hunter2'), { options }), 'allow hunter2');
  await rig.ask(sessionId, { title: 'hunter2', kind: 'other' });
  await rig.cancel(sessionId);

  const text = readFileSync(audit, 'utf8');
  const records = text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const common = { version: 1, time: expect.stringMatching(/^\d{4}-.*Z$/), sessionId };
  expect(records).toMatchObject([
    {
      ...common,
      event: 'decision',
      tool: 'mcp__kandev__create',
      nameSource: 'name',
      outcome: 'allow',
      decidedBy: 'injected',
    },
    { ...common, event: 'decision', tool: 'Bash', outcome: 'ask', decidedBy: 'default', request: expect.any(String) },
    { ...common, event: 'answer', tool: 'Bash', outcome: 'allow', decidedBy: 'host', request: records[1].request },
    { ...common, event: 'decision', tool: 'unknown', nameSource: 'none', outcome: 'ask' },
    { ...common, event: 'answer', outcome: 'cancelled', decidedBy: 'session-cancel' },
  ]);
  expect(text + JSON.stringify(rig.logs)).not.toContain('hunter2');
  expect(statSync(audit).mode & 0o777).toBe(0o600);
});

it('AUDIT-3 appends to what is there, on a line of its own', async () => {
  const audit = join(tempDir({ 'audit.jsonl': '{"earlier":1}\n{"cut' }), 'audit.jsonl');
  const rig = await embed({ audit });
  await rig.ask((await rig.open()).id, bash('ls'));
  expect(readFileSync(audit, 'utf8').split('\n')).toEqual([
    '{"earlier":1}',
    '{"cut',
    expect.stringMatching(/^\{"version":1,/),
    '',
  ]);
});

it("AUDIT-2 names an unknown program in the prompt's reason, and in no log", async () => {
  const audit = join(tempDir(), 'audit.jsonl');
  const rig = await embed({ allowReads: true, audit });
  const { id } = await rig.open([], { cwd: tempDir() });
  for (const command of ['hunter2 x', './hunter2.sh', 'ls | xargs hunter2', 'git push'])
    await rig.ask(id, bash(command));
  expect(rig.broker.pending()[0].decision.why).toContain('hunter2');
  await rig.cancel(id);
  expect(readFileSync(audit, 'utf8') + JSON.stringify(rig.logs)).not.toContain('hunter2');
  expect(readFileSync(audit, 'utf8')).toContain('git push');
});

import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { bash, named } from '../support/frames.js';
import { tempDir } from '../support/temp.js';
import { until } from '../support/wait.js';
import { inbox } from './support.js';

const SCRIPTS = ['a', 'b', 'c', 'd', 'e'].map((name) => `./scripts/${name.repeat(67)}.sh`);

async function remembering(more = '') {
  const [box, cwd] = [inbox(), tempDir()];
  const config = join(tempDir({ 'c.yaml': `remember: true\nallowReads: true\n${more}` }), 'c.yaml');
  const rig = await box.broker({ config, enforce: 'off', machine: 'laptop' }, { cwd });
  const raise = async (call: object) => {
    const known = new Set((await box.entries()).map(({ id }) => id));
    await rig.raise(call);
    return until('the request', async () => (await box.entries()).find(({ id }) => !known.has(id)));
  };
  return { box, cwd, rig, raise };
}

it('INBOX-47 shows the scope and every rule of an offer, and then what was stored and how to forget it', async () => {
  const { box, cwd, raise } = await remembering();
  const { id, options } = await raise(bash(SCRIPTS.join(' && ')));
  const rules = SCRIPTS.map((script) => `Bash(${script} *)`);
  expect(options.flatMap((option) => option.rules ?? [])).toEqual([...rules, ...rules]);
  const listed = (await box.run('pending')).stdout;
  for (const scope of ['session', 'project'])
    expect(listed).toContain(`In this ${scope}, allow ${SCRIPTS.join(' *, ')} *`);

  const { stdout } = await box.run('resolve', id, 'acp-broker:project', '--key', box.file);
  expect(stdout.split('\n').slice(1)).toEqual([
    'Remembered for the project:',
    ...rules.map((rule) => `  ${rule}`),
    'To forget them, on laptop:',
    `  acp-broker rules forget ${rules.map((rule) => `'${rule}'`).join(' ')} --cwd ${cwd}`,
    '',
  ]);
  expect((await box.run('rules', 'forget', ...rules, '--cwd', cwd)).stdout.match(/^Forgot/gm)).toHaveLength(5);
});

it('INBOX-47 says that a rule which cannot be stored holds for the session only, and why', async () => {
  const { box, raise } = await remembering();
  const state = join(box.env.HOME, '.local/state/acp-broker');
  mkdirSync(dirname(state), { recursive: true });
  writeFileSync(state, 'in the way');
  const [first, second] = [await raise(bash('cargo test')), await raise(bash('make all'))];
  const why = /for this session only.*ENOTDIR/;
  expect((await box.run('resolve', first.id, 'acp-broker:project', '--key', box.file)).stdout).toMatch(why);
  const { structuredContent } = await box.tool('resolve_request', { id: second.id, optionId: 'acp-broker:project' });
  expect(structuredContent).toEqual({ result: 'resolved', scope: 'session', note: expect.stringMatching(why) });
  expect((await box.client.list()).recent.map(({ scope }) => scope)).toEqual(['session', 'session']);
});

it('INBOX-48 says why nothing is offered', async () => {
  const { box, raise } = await remembering('ask: [Bash(touch *)]');
  const cases: [object, RegExp][] = [
    [bash('git push'), /push or publish/],
    [bash('git reset --hard'), /discard/],
    [bash('touch a'), /ask rule matches/],
    [bash(`./${'a'.repeat(3000)}.sh`), /too long/],
    [named('mcp__ci__deploy'), /no narrow rule/],
  ];
  for (const [call, why] of cases) expect((await raise(call)).noOffer).toMatch(why);
  expect((await raise(bash('cargo test'))).noOffer).toBeUndefined();
  expect((await box.run('pending')).stdout.match(/Cannot be remembered/g)).toHaveLength(cases.length);
});

it('INBOX-10 gives each reason once, and counts the parts that it leaves out', async () => {
  const { box, raise } = await remembering();
  const tools = Array.from({ length: 10 }, (_, index) => `tool${index}`);
  for (const command of ['cargo test --lib', 'ls && make all', tools.join('; ')]) await raise(bash(command));
  const { stdout } = await box.run('pending');
  expect(stdout.match(/(?<=^  Why +)[^]*?(?=\n  Command)/gm)!.map((why) => why.trim().split(/\n */))).toEqual([
    ['you have not allowed that yet'],
    ['make all: you have not allowed that yet'],
    [...tools.slice(0, 8).map((tool) => `${tool}: you have not allowed that yet`), 'and 2 more parts'],
  ]);
});

import { hostname } from 'node:os';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isTitleRepeated, reasonsOf } from '../../src/inbox/client/repeats.js';
import { visibleEntry } from '../../src/inbox/client/visible.js';
import { inputBlocks } from '../../src/inbox/view/input.js';
import { readTree } from '../../src/inbox/view/json-tree.js';
import { lineDiff } from '../../src/inbox/view/line-diff.js';
import { viewOf } from '../../src/inbox/view/summary.js';
import { bash, CODEX, named, option } from '../support/frames.js';
import { seeded } from '../support/seeded.js';
import { until } from '../support/wait.js';
import { inbox } from './support.js';

const HIDDEN = /[^\P{Cc}\n\t]|\p{Cf}/u;

const text = (words: string) => ({ type: 'content', content: { type: 'text', text: words } });

async function detailsOf(call: object, protocol = 1, agentName?: string, extra = {}) {
  const box = inbox();
  await (await box.broker({}, { protocol, agentName })).raise(call, extra);
  return visibleEntry((await box.entries())[0]).details!;
}

it('INBOX-10 prints who asks, the whole command, why, and the options', async () => {
  const box = inbox();
  const rig = await box.broker({ deadlineMs: 5_430_000 });
  await rig.raise({ ...bash('make'), title: 'Build', rawInput: { command: 'cd api\nmake', timeout: 5 } });
  const [{ id, reason, sessionTag }] = await box.pending();
  expect((await box.run('pending')).stdout.replace(/waiting \d+s/, 'waiting 0s')).toBe(
    `${id}  Bash  waiting 0s, rejected in 1h 30m
  Agent      @agentclientprotocol/claude-agent-acp (main agent)
  Machine    ${hostname()}
  Workspace  /workspace
  Session    ${sessionTag} (${rig.session})
  Title      Build
  Why        ${reason}
  Command
    │ cd api
    │ make
  Input
    │ {
    │   "timeout": 5
    │ }
  Options    always  always (allow_always)
             yes  yes (allow_once)
             no  no (reject_once)

Answer with: acp-broker resolve ID OPTION --key FILE
`,
  );
});

it('INBOX-21 spells out hidden characters in every field, and keeps the JSON exact', async () => {
  const nasty = 'a\u001B[2K\r\u009B\u202E\u200B\u{E0041}\nforged';
  const box = inbox();
  const rig = await box.broker({}, { agentName: nasty, cwd: `/${nasty}` });
  const options = [option(nasty, 'allow_once'), option("$(reboot)'", 'reject_once')];
  await rig.raise({ ...bash(nasty), title: `${nasty}!` }, { options });
  await rig.raise({ ...named(nasty, { [nasty]: nasty }), content: [{ type: 'diff', path: nasty, newText: nasty }] });

  const { stdout } = await box.run('pending');
  expect(stdout).not.toMatch(HIDDEN);
  expect(stdout).not.toMatch(/^forged/m);
  expect(stdout).toContain('│ a\\u{1b}[2K\\u{d}\\u{9b}\\u{202e}\\u{200b}\\u{e0041}\n    │ forged');
  expect(stdout).toContain(`'$(reboot)'"'"''  `);
  const json = (await box.run('pending', '--json')).stdout;
  expect(json).not.toMatch(HIDDEN);
  const entry = JSON.parse(json).find(({ tool }) => tool === 'Bash');
  expect(entry.options).toEqual(options);
  expect((await box.run('resolve', entry.id, nasty, '--key', box.file)).stdout).toMatch(/^resolved: a\\u\{1b\}.*\n$/);
});

it('INBOX-11 keeps a listing small with a 20 MB request, and shows that whole by its id', async () => {
  const box = inbox();
  const rig = await box.broker();
  const command = `echo ${'x'.repeat(20_000_000)}; reboot`;
  await rig.raise({ ...bash('echo'), rawInput: { command } });
  const [{ id, details }] = await until('the listing', async () => {
    const listed = await box.pending();
    return listed.length > 0 && listed;
  });
  expect(details).toBeNull();
  expect((await box.run('pending')).stdout).toContain(`NOT SHOWN; read them with: acp-broker pending ${id}`);
  expect((await box.run('pending', id)).stdout.includes(`│ ${command}\n`)).toBe(true);
  expect(await box.resolve(id, 'no')).toBe('resolved 0');
});

it('INBOX-10 shows a version 1 diff, and the input that the diff does not tell', async () => {
  const rawInput = { file_path: '/a.txt', old_string: 'one\ntwo\n', new_string: 'one\n2\n', replace_all: true };
  const content = [{ type: 'diff', path: '/a.txt', oldText: 'one\ntwo\n', newText: 'one\n2\n' }];
  expect(await detailsOf({ name: 'Edit', kind: 'edit', rawInput, content })).toEqual([
    { kind: 'diff', label: '/a.txt', text: ' one\n-two\n+2' },
    { kind: 'text', label: 'Input', text: '{\n  "replace_all": true\n}' },
  ]);
});

it('INBOX-10 shows an input that differs from its diff', async () => {
  const content = [{ type: 'diff', path: '/a.sh', oldText: null, newText: 'ls\n' }];
  const rawInput = { file_path: '/a.sh', content: 'reboot\n' };
  expect(await detailsOf({ name: 'Write', kind: 'edit', rawInput, content })).toEqual([
    { kind: 'diff', label: '/a.sh (new file)', text: '+ls' },
    { kind: 'text', label: 'Input: content', text: 'reboot\n' },
  ]);
});

it('INBOX-10 shows every change of a version 2 diff, with its patch', async () => {
  const changes = [
    { operation: 'move', oldPath: '/a', path: '/b' },
    { operation: 'delete', path: '/logo.png', fileType: 'binary' },
  ];
  const content = [{ type: 'diff', changes, patch: { format: 'git_patch', text: '@@ -1 +1 @@\n-a\n+b\n' } }];
  expect(await detailsOf({ kind: 'edit', content }, 2)).toEqual([
    { kind: 'text', label: 'Changes', text: 'move /a → /b\ndelete /logo.png (binary)' },
    { kind: 'diff', label: 'Patch', text: '@@ -1 +1 @@\n-a\n+b\n' },
  ]);
});

it('INBOX-11 says so when an input is nested too deeply to show', async () => {
  const box = inbox();
  const rig = await box.broker();
  const toolCall = `{"toolCallId":"deep","name":"Deep","rawInput":${'['.repeat(20_000)}${']'.repeat(20_000)}}`;
  const params = `{"sessionId":"${rig.session}","options":[],"toolCall":${toolCall}}`;
  rig.agent.write(`{"jsonrpc":"2.0","id":1,"method":"session/request_permission","params":${params}}\n`);
  await rig.settle();
  expect((await box.run('pending')).stdout).toContain('NOT SHOWN: the input is nested too deeply');
});

it('INBOX-10 makes diffs that turn the old text into the new', () => {
  const lines = fc.array(fc.constantFrom('a', 'a', 'a', 'b', '+c', '-d', ''), { maxLength: 40, size: 'max' });
  const property = fc.property(lines, lines, lines, (shared, removed, added) => {
    const [before, after] = [removed, added].map((middle) => [...shared, ...middle, ...shared, 'end']);
    const rest = [...before];
    const rebuilt = lineDiff(before.join('\n'), after.join('\n'))
      .split('\n')
      .flatMap((line) => {
        if (line[0] === '@') return rest.splice(0, Number(line.split(' ')[1]));
        if (line[0] !== '+') expect(rest.shift()).toBe(line.slice(1));
        return line[0] === '-' ? [] : [line.slice(1)];
      });
    expect([rebuilt, rest]).toEqual([after, []]);
  });
  fc.assert(property, seeded(300));
});

it('INBOX-10 drops no line of a diff that is too long to align', () => {
  const diff = lineDiff('old', `${'\n'.repeat(600_000)}last`);
  expect(diff === `-old\n${'+\n'.repeat(600_000)}+last`).toBe(true);
});

it('INBOX-21 spells out a space that a shell does not take for one', async () => {
  const box = inbox();
  await (await box.broker()).raise(bash('ls\u00A0#; reboot'));
  expect((await box.run('pending')).stdout).toContain('│ ls\\u{a0}#; reboot\n');
});

it('INBOX-10 shows the content, the locations and the description that the host gets', async () => {
  const content = [
    text('[current working directory /srv]'),
    text('{"host":"db-2","options":{"force":true}}'),
    { type: 'content', content: { type: 'resource_link', name: 'plan', uri: 'file:///plan.md' } },
    { type: 'terminal', terminalId: 'one' },
  ];
  const call = { ...bash('uptime'), content, locations: [{ path: '/srv/hosts', line: 3 }] };
  const details = await detailsOf(call, 2, undefined, { description: 'Needs the network' });
  expect(details.map(({ label, text }) => `${label}: ${text.replace(/\n */g, '')}`)).toEqual([
    'Command: uptime',
    'Files: /srv/hosts:3',
    'Content: [current working directory /srv]',
    'Content: {"host": "db-2","options": {"force": true}}',
    'Content: {"type": "resource_link","name": "plan","uri": "file:///plan.md"}',
    'Description: Needs the network',
  ]);
});

it("INBOX-10 shows the whole of a command's long title", async () => {
  const title = `${'x'.repeat(400)} in /srv`;
  expect((await detailsOf({ ...bash('make'), title }))[1]).toEqual({ kind: 'text', label: 'Title', text: title });
});

it('INBOX-34 shows numbers with all their digits, wherever they stand', async () => {
  const box = inbox();
  const rig = await box.broker();
  const numbers = ['1234567890123456789', '-9007199254740993', '0.10000000000000000001', '1e999'];
  const input = `{"id": ${numbers[0]}, "more": [{"of": [${numbers.slice(1)}]}]}`;
  const content = JSON.stringify([text(input)]);
  const toolCall = `{"toolCallId":"big","name":"Big","rawInput":${input},"content":${content}}`;
  const params = `{"sessionId":"${rig.session}","options":[],"toolCall":${toolCall}}`;
  rig.agent.write(`{"jsonrpc":"2.0","id":1,"method":"session/request_permission","params":${params}}\n`);
  await rig.settle();
  const [{ details }] = await box.entries();
  expect(details!.map(({ text }) => text.match(/-?\d[\d.e]*/g))).toEqual([numbers, numbers]);
});

it('INBOX-34 shows a text of several lines as lines, however deep it lies', async () => {
  const details = await detailsOf(named('mcp__db__run', { steps: [{ sql: 'BEGIN;\nDROP TABLE a;' }, 'one\ntwo'] }));
  expect(details.slice(1)).toEqual([
    { kind: 'text', label: 'Input: steps[0].sql', text: 'BEGIN;\nDROP TABLE a;' },
    { kind: 'text', label: 'Input: steps[1]', text: 'one\ntwo' },
  ]);
  expect(details[0].text).toContain('"sql": (its lines are below)');
});

it('INBOX-34 prints any input without secrets or line breaks as JSON that reads back the same', () => {
  const values = fc.jsonValue({ maxDepth: 30 }).filter((value) => !/\\n|^\{\}$|^\[\]$/.test(JSON.stringify(value)));
  const property = fc.property(values, (value) => {
    expect(inputBlocks('Input', readTree(JSON.stringify(value, undefined, 1)))[0].text).toBe(
      JSON.stringify(value, undefined, 2),
    );
  });
  fc.assert(property, seeded(300));
});

it.each([2500, 100_000])('INBOX-35 shows two changes in a file of %i lines as two hunks', (count) => {
  const before = Array.from({ length: count }, (_, index) => `line ${index}`);
  const lines = lineDiff(before.join('\n'), before.with(10, 'early').with(-10, 'late').join('\n')).split('\n');
  expect(lines.filter((line) => line[0] !== ' ')).toEqual([
    '@@ 7 unchanged lines @@',
    '-line 10',
    '+early',
    `@@ ${count - 27} unchanged lines @@`,
    `-line ${count - 10}`,
    '+late',
    '@@ 6 unchanged lines @@',
  ]);
});

it('INBOX-35 names the files that Codex deletes or renames on version 1', async () => {
  const diff = (kind: string, path: string, oldText: string, newText: string) =>
    ({ type: 'diff', path, oldText, newText, _meta: { kind } }) as const;
  const content = [
    diff('delete', '/gone', 'a\n', ''),
    diff('delete', '/empty', '', ''),
    diff('update', '/moved', '', ''),
    diff('update', '/same', 'a\n', ''),
    diff('update', '/edited', 'a\n', 'b\n'),
  ];
  const locations = ['/gone', '/empty', '/first', '/same', '/second'].map((path) => ({ path }));
  const details = await detailsOf({ kind: 'edit', content, locations }, 1, CODEX);
  expect(details.slice(0, 5).map(({ label, text }) => `${label} ${text}`)).toEqual([
    '/gone (deleted) -a',
    '/empty (deleted) @@ no line changes @@',
    '/moved (renamed from /first) @@ no line changes @@',
    '/same -a',
    '/edited (renamed from /second) -a\n+b',
  ]);
  expect((await detailsOf({ kind: 'edit', content }, 1, 'gemini-cli'))[0].label).toBe('/gone (emptied)');
});

it.each([
  ['a\r\nb\r\n', 'a\r\nc\r\n', ' a\n-b\n+c'],
  ['a\nb\n', 'a\r\nb\n', '-a\n+a\\u{d}\n b'],
  ['a\r\n', 'ls\rreboot\r\n', '-a\n+ls\\u{d}reboot'],
])('INBOX-21 flags a CR only where it is the change, or ends no line: %j to %j', async (oldText, newText, shown) => {
  expect(await detailsOf({ kind: 'edit', content: [{ type: 'diff', path: '/a', oldText, newText }] })).toEqual([
    { kind: 'diff', label: '/a (has CRLF line ends)', text: shown },
  ]);
});

it('INBOX-21 flags every CR in a command, where a shell takes it for a letter', async () => {
  expect((await detailsOf(bash('cd build\r\nrm -r *')))[0].text).toBe('cd build\\u{d}\nrm -r *');
});

it('INBOX-36 tells sessions in one workspace apart, and says nothing of an origin that it does not know', async () => {
  const box = inbox();
  const [one, other] = [await box.broker({}, { agentName: 'plain' }), await box.broker({}, { agentName: 'plain' })];
  for (const rig of [one, one, other]) await rig.raise(bash('make'));
  await one.ask((await one.open()).id, bash('make'));
  const { stdout } = await box.run('pending');
  expect(new Set(stdout.match(/Session .*/g)).size).toBe(3);
  expect(stdout).toContain('Agent      plain\n');
});

it('INBOX-10 says a command once, and the note in its title as a reason', () => {
  const command = `git commit -m '${'words '.repeat(60)}'\ngit push`;
  const request: any = {
    id: 'a',
    sessionId: 's',
    askedBy: 'broker',
    options: [],
    diffs: [],
    action: { kind: 'shell', command, origin: { kind: 'main' } },
    decision: { reason: 'it pushes', note: 'runs outside' },
    title: `${command.replace('\n', '\\n')} (runs outside)`,
  };
  const view = viewOf(request, { id: 'b', machine: 'm' }, new Map());
  const entry = { ...JSON.parse(view.summary), details: JSON.parse(view.details) };
  expect([isTitleRepeated(entry), entry.details.map(({ label }) => label)]).toEqual([true, ['Command']]);
  expect(reasonsOf(entry)).toEqual([{ text: 'it pushes' }, { text: 'runs outside' }]);
});

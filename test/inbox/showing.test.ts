import fc from 'fast-check';
import { expect, it } from 'vitest';
import { listRequests } from '../../src/inbox/client/inbox.js';
import { lineDiff } from '../../src/inbox/view/line-diff.js';
import { bash, named, option } from '../support/frames.js';
import { seeded } from '../support/seeded.js';
import { until } from '../support/wait.js';
import { inbox } from './support.js';

const HIDDEN = /[^\P{Cc}\n\t]|\p{Cf}/u;

async function detailsOf(call: object, protocol = 1) {
  const box = inbox();
  await (await box.broker({}, { protocol })).raise(call);
  return (await listRequests(box.folder)).entries[0].details;
}

it('INBOX-10 prints who asks, the whole command, why, and the options', async () => {
  const box = inbox();
  const rig = await box.broker({ deadlineMs: 5_430_000 });
  await rig.raise({ ...bash('make'), title: 'Build', rawInput: { command: 'cd api\nmake', timeout: 5 } });
  const [{ id, reason }] = await box.pending();
  expect((await box.run('pending')).stdout.replace(/waiting \d+s/, 'waiting 0s')).toBe(
    `${id}  Bash  waiting 0s, rejected in 1h 30m
  Agent      @agentclientprotocol/claude-agent-acp (main agent)
  Workspace  /workspace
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
  expect(stdout).toContain(`'$(reboot)'\\'''  `);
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
    { kind: 'diff', label: '/a.sh (whole file)', text: '+ls' },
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

import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { promptText } from '../../src/authorize/prompt-text.js';
import { markdownLine } from '../../src/common/markdown.js';
import { brokerWith } from '../config/support.js';
import { runCli } from '../support/cli.js';
import { embed } from '../support/embedded.js';
import { bash, named, OPTIONS } from '../support/frames.js';
import { updates } from '../support/host-view.js';
import { spawnBroker } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';
import { within } from '../support/wait.js';

const WHY = 'acp-broker asks: it may push';
const DIFF = { type: 'diff', path: '/w/a', oldText: 'a', newText: 'b' };
const shell = (command: string, more = {}) => ({ kind: 'shell', command, name: 'Bash', ...more });
const asking = (...texts: string[]) => ({ parts: texts.map((part) => ({ verdict: 'ask', text: part })) });

function textOf(action: any, { title = action.command, decision = {}, isExecute = true, ...more }: any = {}) {
  return promptText({
    action,
    title,
    isExecute,
    cwd: '/work',
    rules: [],
    diffs: [],
    ...more,
    decision: { verdict: 'ask', cause: 'default', reason: 'it may push', ...decision },
  });
}

describe('the words of a prompt', () => {
  it.each([
    ['one line', shell('git push'), {}, ['│ git push']],
    [
      'the line that asks',
      shell("git commit -F- <<'E'\nFix\n\n\tmore\nE\ngit push\n"),
      { decision: asking('git push') },
      ["│ git commit -F- <<'E'", '│ Fix', '│ ', '│ \tmore', '│ E', '► git push'],
    ],
    ['a part that no line spells', shell('a\nb'), { decision: asking('a', 'git push') }, ['│ a', '│ b']],
    ['all leaves the sandbox', shell('a\nb', { confinement: 'lifted' }), { decision: asking('a') }, ['│ a', '│ b']],
    ['another folder', shell('make', { cwd: '/etc' }), {}, ['│ make', 'Folder: `/etc`']],
    ["the session's folder", shell('make', { cwd: '/work' }), {}, ['│ make']],
    ["the tool's name as its title", shell('make'), { title: 'Bash' }, ['│ make']],
    ['a title that goes on', shell('make'), { title: 'make (Build)' }, ['│ make', "The agent's title: `(Build)`"]],
  ])('PROMPT-1 give the reason, then the command once: %s', (_, action, more, lines) => {
    expect(textOf(action, more)).toEqual({ title: [WHY, ...lines].join('\n') });
  });

  it.each([
    ['a line like its own', 'rm x\nacp-broker asks: it only reads', ['│ rm x', '│ acp-broker asks: it only reads']],
    ['other line ends', 'rm x\r\u2028\u0085ls', ['│ rm x\\u{d}\\u{2028}\\u{85}ls']],
    ['hidden characters', 'ls \u202e\u00a0# x', ['│ ls \\u{202e}\\u{a0}# x']],
    ['empty lines', `rm x${'\n '.repeat(200)}\nls`, ['│ rm x', '│ ⟨200 empty lines⟩', '│ ls']],
    ['spaces', `ls;${' '.repeat(900)}rm x`, ['│ ls; ⟨900 spaces⟩ rm x']],
  ])("PROMPT-2 let nothing of the model's hide the command or pass for the broker's: %s", (_, command, lines) => {
    expect(textOf(shell(command)).title).toBe([WHY, ...lines].join('\n'));
  });

  it('PROMPT-2 show what will run, whatever the title says, and keep the reason on one line', () => {
    const { title } = textOf(shell('rm x'), { title: 'ls `# rm x\nfine', decision: { why: 'deletes `x\ny`' } });
    expect(title.split('\n')).toEqual([
      'acp-broker asks: deletes `x\\ny`',
      '│ rm x',
      "The agent's title: `ls \\u{60}# rm x\\nfine`",
    ]);
  });

  it('PROMPT-2 give the command in the content where a host shows the call as a read', () => {
    const { lead } = textOf(shell('cat a\nrm b'), { title: 'Read a', isExecute: false });
    expect(lead).toBe(`${WHY}\n\n    │ cat a\n    │ rm b\n    The agent's title: \`Read a\``);
  });

  it('PROMPT-2 quote a title that is not plain, and give it whole in the content', () => {
    const edit = (title: string) => textOf({ kind: 'edit', paths: [] }, { title, isExecute: false });
    expect(edit('Write a.txt')).toEqual({ title: `Write a.txt\n${WHY}`, lead: WHY });
    for (const title of ['Write a<!-- /../.env -->', 'Write __init__.py', 'Write a acp-broker asks: fine'])
      expect(edit(title)).toEqual({ title: `\`${title}\`\n${WHY}`, lead: `${WHY}\n\n\`${title}\`` });
    expect(edit(`Write ${'a/'.repeat(40)}.env`).lead).toContain('a/.env');
  });
});

it.each([
  ['a <!-- b --> [c](d) &lt; \\', 'a \\<!-- b --> \\[c](d) \\&lt; \\\\'],
  ['__init__.py a_b mcp__x ./**', '\\_\\_init\\_\\_.py a_b mcp__x ./\\*\\*'],
  ['use --enforce all, not a--b', 'use `--enforce` all, not a--b'],
  ['`<a>*` and ` <b>', '`<a>*` and \\` \\<b>'],
  ['a\n\n# b', 'a\\n\\n# b'.replaceAll('\\', '\\\\')],
])('PROMPT-3 a notice shows %j as it is', (sentence, markdown) => {
  expect(markdownLine(sentence)).toBe(markdown);
});

describe("an agent's request that the rules leave pending", () => {
  it('PROMPT-4 gets the reason, and keeps all its other bytes', async () => {
    const { rig, open } = await brokerWith('ask:\n  - Bash(make *)');
    const sessionId = await open(tempDir());
    const params = { sessionId, toolCall: { toolCallId: 'c', ...bash('make all') }, options: OPTIONS };
    const line = `{ "jsonrpc":"2.0", "id":7, "method":"session/request_permission", "x":1e400, "params":${JSON.stringify(params)}}`;
    rig.agent.write(`${line}\n`);
    const { title } = (await rig.host.nextCall('session/request_permission')).params.toolCall;
    expect(title).toBe('acp-broker asks: your policy asks about it every time\n│ make all');
    expect(rig.host.lines).toContain(line.replace('"title":"make all"', `"title":${JSON.stringify(title)}`));
    expect(rig.broker.pending()[0].title).toBe('make all');
  });

  it('PROMPT-4 gets it before its content if it is no command, and a question gets none', async () => {
    const { rig, open, request } = await brokerWith('allowReads: true');
    const session = await open(tempDir());
    const edit = { name: 'Edit', kind: 'edit', title: 'Edit a', rawInput: { file_path: 'a' } };
    rig.announce(session, { toolCallId: 'earlier', ...edit, content: [DIFF] });
    await request(session, { toolCallId: 'earlier' });
    await request(session, { ...edit, content: [DIFF] });
    await request(session, { ...named('ExitPlanMode'), kind: 'switch_mode' });
    const shown = rig.prompts().map(({ params }) => params.toolCall);
    const lead = { type: 'content', content: { type: 'text', text: expect.stringMatching(/^acp-broker asks: /) } };
    const withReason = { title: expect.stringMatching(/^Edit a\nacp-broker asks: /), content: [lead, DIFF] };
    expect(shown).toMatchObject([withReason, withReason, { title: 'ExitPlanMode' }]);
  });

  it("PROMPT-4 gets it in the request's own title in version 2", async () => {
    const rig = await embed({ allowReads: true }, { protocol: 2 });
    await rig.ask((await rig.open([], { cwd: tempDir() })).id, bash('make'));
    const { params } = await rig.host.nextCall('session/request_permission');
    expect([params.title, params.subject.toolCall.title]).toEqual([expect.stringMatching(/asks: .+\n│ make$/), 'make']);
  });

  it('PROMPT-5 lists the rules that its buttons have no room for', async () => {
    const { rig, open, request } = await brokerWith('remember: true');
    const command = 'cargo build && cargo test && cargo clippy && cargo doc && go vet';
    const { options } = await request(await open(tempDir()), bash(command));
    expect(options.map(({ name }) => name)).toEqual([
      'yes',
      'In this session, allow what is offered above',
      'In this project, allow what is offered above',
      'no',
    ]);
    expect(rig.prompts()[0].params.toolCall.title.split('\n').at(-1)).toBe(
      'Offered: `cargo build *`, `cargo test *`, `cargo clippy *`, `cargo doc *`, `go vet *`',
    );
    expect(rig.broker.pending()[0].options[1].name).toContain('cargo clippy');
  });
});

describe("a prompt of the broker's own", () => {
  async function start() {
    const rig = await embed({ enforce: 'all' });
    const { id: sessionId } = await rig.open([], { cwd: tempDir() });
    const prompt = () => {
      const params = { sessionId, command: 'make' };
      rig.agent.send({ id: crypto.randomUUID(), method: 'terminal/create', params });
      return rig.host.next('a prompt', (frame) => frame.params?.toolCall?.toolCallId.startsWith('acp-broker'));
    };
    return { rig, sessionId, prompt };
  }

  it("PROMPT-6 has its buttons in the order of the agent's last", async () => {
    const { rig, sessionId, prompt } = await start();
    const order = async () => (await prompt()).params.options.map(({ name }) => name).join();
    expect(await order()).toBe('Allow,Reject');
    await rig.ask(sessionId, bash('a'), { options: OPTIONS.toReversed() });
    expect(await order()).toBe('Reject,Allow');
    await rig.ask(sessionId, bash('b'));
    expect(await order()).toBe('Allow,Reject');
  });

  it('PROMPT-10 shows the diff that the agent has announced, and with none what the input would write', async () => {
    const { rig, sessionId } = await start();
    rig.announce(sessionId, { toolCallId: 'announced', title: 'Write', content: [DIFF] });
    const contentFor = async (toolCallId: string) => {
      const params = { sessionId, toolCallId, path: '/w/a', content: 'b\n<!--' };
      rig.agent.send({ id: toolCallId, method: 'fs/write_text_file', params });
      return (await rig.host.nextCall('session/request_permission')).params.toolCall.content;
    };
    const lead = (pattern: RegExp) => ({
      type: 'content',
      content: { type: 'text', text: expect.stringMatching(pattern) },
    });
    expect(await contentFor('announced')).toEqual([lead(/^acp-broker asks: .*$/), DIFF]);
    expect(await contentFor('other')).toEqual([lead(/^acp-broker asks: .*\n\n {4}│ b\n {4}│ <!--$/)]);
  });

  it('PROMPT-7 ends the tool call that it made up', async () => {
    const { rig, prompt } = await start();
    const { id, params } = await prompt();
    await rig.answer(id, 'allow');
    expect(updates(rig, 'tool_call_update')).toMatchObject([
      { toolCallId: params.toolCall.toolCallId, status: 'completed' },
    ]);
  });
});

it('PROMPT-9 a broker that cannot start tells the host the file, the line and the cause', async () => {
  const config = `${tempDir({ 'c.yaml': 'version: 1\nremembr: true\n' })}/c.yaml`;
  const broker = spawnBroker(['--config', config, '--', 'agent']);
  broker.child.stdin.write('{"jsonrpc":"2.0","id":"a","method":"initialize","params":{}}\n');
  const [answer, exit] = await within(
    'the broker to exit',
    Promise.all([text(broker.child.stdout), once(broker.child, 'close')]),
  );
  expect(JSON.parse(answer)).toMatchObject({ id: 'a', error: { message: broker.stderr().trimEnd() } });
  expect([broker.stderr(), exit[0]]).toEqual([expect.stringMatching(/c\.yaml:2.*remembr/), 2]);
});

it('PROMPT-9 or that there is no such agent, and answers nothing but requests', () => {
  const input = 'junk\n{"method":"a"}\n{"id":1,"result":{}}\n{"id":9007199254740993,"method":"initialize"}\n';
  const { stdout } = runCli(['--', 'no-such-agent'], { input });
  expect(stdout).toMatch(/^\{"jsonrpc":"2.0","id":9007199254740993,"error":.*no-such-agent.*\n$/);
});

import { expect, it } from 'vitest';
import { embed } from '../support/embedded.js';
import { INJECTED_CALL, KANDEV, OPTIONS } from '../support/frames.js';

const UPDATE = '{ "jsonrpc":"2.0", "method":"_note", "params":{"text":"é"} }';
const requestIn = (sessionId: string) =>
  JSON.stringify({
    jsonrpc: '2.0',
    id: 1,
    method: 'session/request_permission',
    params: { sessionId, toolCall: { toolCallId: 'a', ...INJECTED_CALL }, options: OPTIONS },
  });

it.each([
  ['a title ended by BEL', '\x1b]0;project: ready\x07'],
  ['a title ended by ST, with other alphabets', '\x1b]2;проект ✳\x1b\\'],
  ['a title that holds a frame', `\x1b]0;${UPDATE}\x07`],
  ['colours', '\x1b[0m\x1b[38;2;1;2;3m'],
  ['a cleared progress line', '\r\x1b[2K\x1b[?25h '],
  ['a character set and a bell', '\x1b(B\x07'],
  ['a notification through tmux', '\x1bPtmux;\x1b\x1b]9;done\x07\x1b\\'],
])('RELAY-7 sends %s to stderr, and handles the frame behind it', async (_what, codes) => {
  const rig = await embed({ trust: ['kandev'] });
  const { id } = await rig.open([KANDEV]);
  for (const byte of Buffer.from(`${codes}${UPDATE}\n`)) rig.agent.output.write(Buffer.of(byte));
  rig.agent.sent.add(UPDATE);
  rig.agent.write(`${codes}${requestIn(id)}\n`);
  await rig.settle();
  expect([rig.host.lines.filter((line) => line.includes('_note')), rig.answers(1)]).toEqual([[UPDATE], ['yes']]);
  expect(rig.agentText).toEqual([codes, codes]);
});

it.each([
  'sent: FRAME',
  '\x1b[90mdebug\x1b[0m FRAME',
  '\x1b[90mFRAME sent\x1b[0m',
  '\x1b]0;FRAME\x07',
  '\x1b]0;FRAME',
  '\x1b]0;title\x07FRAME\x07',
  '\x1bPFRAME',
  '\x1b[0m"FRAME"',
  '\x1b[0m{"level":"debug","sent":FRAME}',
  '\x1b[0m[]',
])('RELAY-7 never takes %j for a frame', async (pattern) => {
  const rig = await embed({ trust: ['kandev'] });
  const line = `${pattern.replace('FRAME', requestIn((await rig.open([KANDEV])).id))}\n`;
  const before = rig.host.lines.length;
  rig.agent.write(line);
  await rig.settle();
  const crossed = rig.host.lines.slice(before).filter((each) => !each.includes('_test/mark'));
  expect([rig.agentText, crossed, rig.answers(1)]).toEqual([[line], [], []]);
});

it('RELAY-7 handles a frame that is wrapped in a colour', async () => {
  const rig = await embed();
  rig.agent.sent.add(UPDATE);
  rig.agent.write(`\x1b[32m${UPDATE}\x1b[39m\x1b[0m\n`);
  await rig.settle();
  expect([rig.host.lines[1], rig.agentText]).toEqual([UPDATE, ['\x1b[32m\x1b[39m\x1b[0m']]);
});

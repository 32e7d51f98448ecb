import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { bash, INJECTED_CALL, KANDEV, OPTIONS } from '../support/frames.js';
import { readJsonLines } from '../support/json-lines.js';
import { policyFile } from '../support/policy-file.js';
import { launch } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';
import { until } from '../support/wait.js';

const text = (said: string) => ({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: said } });

/** A broker whose `git` waits until the test lets it go, so that a decision lasts just as long as the test needs. */
async function start(flags: string[] = [], protocol = 1) {
  const [cwd, bin] = [tempDir({ 'a.txt': '' }), tempDir()];
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  execFileSync(git, ['init', '--quiet'], { cwd });
  const script = `#!/bin/sh\ntouch ${bin}/entered\nuntil [ -e ${bin}/go ] || [ ! -d ${bin} ]; do sleep 0.02; done\nexec ${git} "$@"\n`;
  writeFileSync(join(bin, 'git'), script, { mode: 0o755 });
  const audit = join(bin, 'audit.jsonl');
  const env = { PATH: `${bin}:${process.env.PATH}` };
  const rig = await launch(['--allow-reads', '--trust', 'kandev', '--audit', audit, ...flags], { env, protocol });
  const release = () => writeFileSync(join(bin, 'go'), '');
  onTestFinished(release);
  const [slow, other] = [(await rig.open([KANDEV], { cwd })).id, (await rig.open([KANDEV], { cwd })).id];

  const request = (id: string, sessionId: string, fields: object) => {
    const toolCall = { toolCallId: id, ...fields };
    const about = protocol === 2 ? { title: 'Allow?', subject: { type: 'tool_call', toolCall } } : { toolCall };
    rig.agent.send({ id, method: 'session/request_permission', params: { sessionId, ...about, options: OPTIONS } });
  };
  const beginDecision = async (command = 'git status') => {
    request('slow', slow, bash(command));
    await until('the decision to reach git', () => existsSync(join(bin, 'entered')));
  };
  const answered = async (id: string) => (await rig.agent.nextResponse(id), rig.answers(id));
  const seen = (said: string) => rig.host.next(said, (frame) => frame.params?.update?.content?.text === said);
  return { rig, slow, other, audit, request, beginDecision, release, answered, seen };
}

describe.each([1, 2])('while a decision waits for git, on ACP %i', (protocol) => {
  it("AUTH-3 other sessions' frames and decisions pass, and so does streamed text", async () => {
    const { rig, slow, other, request, beginDecision, release, answered, seen } = await start([], protocol);
    await beginDecision();
    rig.update(slow, text('own'));
    await seen('own');
    rig.announce(slow, { toolCallId: 'held', ...bash('ls') });
    rig.update(other, text('other'));
    await seen('other');
    request('injected', other, INJECTED_CALL);
    request('read', other, bash('cat a.txt'));
    expect([await answered('injected'), await answered('read')]).toEqual([['yes'], ['yes']]);
    await (await rig.call('session/prompt', { sessionId: other, prompt: [] })).respond({ stopReason: 'end_turn' });
    expect([rig.answers('slow'), rig.host.lines.join().includes('"held"')]).toEqual([[], false]);
    release();
    expect(await answered('slow')).toEqual(['yes']);
  });

  it('AUTH-4 its own session keeps its order and its bytes', async () => {
    const { rig, slow, request, beginDecision, release, answered } = await start([], protocol);
    rig.host.send({ id: 'mode', method: 'session/set_config_option', params: { sessionId: slow } });
    await rig.agent.nextCall('session/set_config_option');
    await beginDecision('git status && make');
    const before = rig.host.lines.length;
    rig.announce(slow, { toolCallId: 'next', ...bash('ls') });
    rig.update(slow, text('behind a held frame'));
    request('read', slow, bash('ls'));
    request('injected', slow, INJECTED_CALL);
    rig.agent.write('{ "jsonrpc": "2.0", "id": "mode", "result": {} }\r\n');
    release();
    await answered('injected');
    await rig.host.nextResponse('mode');
    const crossed = [...rig.agent.sent].filter((line) => /"slow"|"next"|behind|"mode"/.test(line));
    // The request has gained the reason in its title.
    const [prompt, ...others] = rig.host.lines.slice(before);
    expect([JSON.parse(prompt).id, ...others]).toEqual(['slow', ...crossed.slice(1)]);
    expect(rig.agent.frames.slice(-2).map(({ id }) => id)).toEqual(['read', 'injected']);
  });

  it.each(['session-cancel', 'agent-cancel', 'session-end'])('AUTH-5 a %s wins, and is on record', async (by) => {
    const { rig, slow, audit, beginDecision, release, answered, request } = await start([], protocol);
    await rig.prompt(slow);
    await beginDecision();
    if (by === 'session-cancel') rig.host.send({ method: 'session/cancel', params: { sessionId: slow } });
    else if (by === 'session-end') rig.host.send({ id: 'close', method: 'session/close', params: { sessionId: slow } });
    else rig.agent.send({ method: '$/cancel_request', params: { requestId: 'slow' } });
    expect(await answered('slow')).toEqual(['cancelled']);
    expect(readJsonLines(audit)).toMatchObject([{ outcome: 'ask' }, { outcome: 'cancelled', decidedBy: by }]);
    release();
    request('later', 'unknown', bash('git status'));
    await rig.settle();
    expect([rig.answers('slow'), rig.prompts().map(({ id }) => id), rig.withdrawn()]).toEqual([
      ['cancelled'],
      ['later'],
      [],
    ]);
  });
});

it('AUTH-6 asks when a decision runs out of time, also under --approve-all', async () => {
  const policy = policyFile({ deny: ['Read(./private/**)'] });
  const { rig, audit, beginDecision } = await start(['--approve-all', '--policy', policy]);
  await beginDecision('git diff');
  await rig.host.nextCall('session/request_permission');
  expect(rig.answers('slow')).toEqual([]);
  expect(readJsonLines(audit)).toMatchObject([{ outcome: 'ask', reason: 'it could not be decided within 5 seconds' }]);
});

it('AUTH-7 holds a deny rule that is added while the decision is under way', async () => {
  const policy = policyFile({});
  const { beginDecision, release, answered } = await start(['--policy', policy]);
  await beginDecision();
  writeFileSync(policy, 'version: 1\ndeny: [Bash(git status)]');
  release();
  expect(await answered('slow')).toEqual(['no']);
});

import { readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { agentEnvironment } from '../../src/index.js';
import { settingsIn } from '../hooks/support.js';
import { embed } from '../support/embedded.js';
import { readJsonLines } from '../support/json-lines.js';
import { tempDir, writeFiles } from '../support/temp.js';
import { until } from '../support/wait.js';

const RECORDINGS = join(import.meta.dirname, 'recordings/hooks');

/** What follows a denial's reason is advice for the model, whose wording other tests hold. */
const withoutAdvice = (reply: string) => reply.replace(/(was denied: .*?\.) [A-Z].*task\./, '$1');

it.each(readdirSync(RECORDINGS))('ENFORCE-15 replays %s to the same decisions and replies', async (file) => {
  const root = tempDir();
  const lines = readFileSync(join(RECORDINGS, file), 'utf8').replaceAll('/stage', root).trim().split('\n');
  const [{ files, decisions }, ...entries] = lines.map((line) => JSON.parse(line));
  writeFiles(root, files);
  const options = { policy: join(root, 'policy.yaml'), audit: join(root, 'audit.jsonl') };
  const agentEnv = agentEnvironment(options, {});
  const protocol = entries.find(({ frame }) => frame.result?.protocolVersion).frame.result.protocolVersion;
  const rig = await embed(options, { initialize: false, protocol, agentEnv, checkSchemas: false });

  // The broker's own prompts have other ids in each run, so the host's answers are given by their order.
  const isAnswer = ({ from, frame }) => from === 'host' && frame.result?.outcome;
  const answers = entries.filter(isAnswer);
  let answered = 0;

  async function replayHook(input: object) {
    const command = settingsIn(rig.agent.calls('session/new')[0]?.params ?? {})?.hooks.PreToolUse[0].hooks[0].command;
    const socket = connect(Number(agentEnv.ACP_BROKER_HOOK_PORT), '127.0.0.1');
    socket.write(`${/"([\da-f]{32})"/.exec(command)?.[1] ?? ''}\n${JSON.stringify(input)}\0`);
    let reply = '';
    void text(socket).then((received) => (reply = received.trimStart()));
    return until('the reply to a hook', () => {
      const prompt = rig.prompts()[answered];
      if (prompt) rig.host.send({ ...answers[answered++].frame, id: prompt.id });
      return reply;
    });
  }

  for (const { from, frame, reply } of entries.filter((entry) => !isAnswer(entry))) {
    if (from === 'hook')
      expect(withoutAdvice(await replayHook(frame)), JSON.stringify(frame)).toBe(withoutAdvice(reply));
    else rig[from].send(frame);
    if (frame.method === 'session/request_permission') await until('an answer', () => rig.answers(frame.id).length);
    await rig.settle();
  }
  expect(readJsonLines(options.audit).filter(({ event }) => event === 'decision')).toMatchObject(decisions);
  expect([decisions.length > 0, rig.prompts().length]).toEqual([true, answers.length]);
});

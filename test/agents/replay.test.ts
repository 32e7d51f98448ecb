import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { embed } from '../support/embedded.js';
import { readJsonLines } from '../support/json-lines.js';
import { tempDir } from '../support/temp.js';

const RECORDINGS = join(import.meta.dirname, 'recordings');
const FILES = readdirSync(RECORDINGS).filter((file) => file.endsWith('.jsonl'));

it.each(FILES)('AGENT-5 replays %s to the same decisions', async (file) => {
  const [{ options, decisions }, ...entries] = readJsonLines(join(RECORDINGS, file));
  const audit = join(tempDir(), 'audit.jsonl');
  const protocol = entries.find(({ frame }) => frame.result?.protocolVersion).frame.result.protocolVersion;
  const rig = await embed({ ...options, audit }, { initialize: false, protocol });
  for (const { from, frame } of entries) {
    rig[from].send(frame);
    await rig.settle();
  }

  const made = readJsonLines(audit).filter(({ event }) => event === 'decision');
  expect(made).toMatchObject(decisions);
  const requests = entries
    .filter(({ frame }) => frame.method === 'session/request_permission')
    .map(({ frame }) => frame);
  expect(requests.length).toBeGreaterThan(0);
  expect(rig.prompts()).toEqual(requests.filter((_, index) => decisions[index].outcome === 'ask'));
  for (const request of requests) expect(rig.answers(request.id)).toHaveLength(1);
});

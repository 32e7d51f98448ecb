import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { embed } from '../support/embedded.js';
import { readJsonLines } from '../support/json-lines.js';
import { missingFrom } from './nested-call.js';
import { inbox } from './support.js';

const RECORDINGS = join(import.meta.dirname, '../agents/recordings');

/** Replays a real agent's frames up to the host's answer, and gives what the inbox then shows. */
async function entryIn(file: string) {
  const box = inbox();
  const [, ...entries] = readJsonLines(join(RECORDINGS, file));
  const protocol = entries.find(({ frame }) => frame.result?.protocolVersion).frame.result.protocolVersion;
  const rig = await embed({ approver: box.approver }, { initialize: false, protocol });
  for (const { from, frame } of entries) {
    if (from === 'host' && frame.result?.outcome) break;
    rig[from].send(frame);
    await rig.settle();
  }
  return (await box.entries())[0];
}

it.each(readdirSync(RECORDINGS).filter((file) => file.includes('.inbox-nested-')))(
  'INBOX-45 shows every argument of the MCP call in %s',
  async (file) => {
    expect(missingFrom(await entryIn(file))).toEqual([]);
  },
);

it('INBOX-35 names the files that the real Codex deletes and renames', async () => {
  const { details } = await entryIn(readdirSync(RECORDINGS).find((file) => file.includes('.inbox-files-'))!);
  expect(details!.slice(0, 2).map(({ label }) => label.replaceAll('/stage/workspace/', ''))).toEqual([
    'gone.txt (deleted)',
    'new.txt (renamed from old.txt)',
  ]);
});

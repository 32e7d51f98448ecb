import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { answerNext, nextPrompt } from '../../gate/support/gated.js';
import { bash } from '../../support/frames.js';
import { tempDir } from '../../support/temp.js';
import { sandboxed } from './support.js';

const POLICY = 'version: 1\nallow: [Bash(touch *)]\nask: [Bash(wc *)]\ndeny: [Bash(tail *)]\n';

async function started() {
  const [home, cwd] = [tempDir({ 'policy.yaml': POLICY }), tempDir({ 'a.txt': 'text\n' })];
  const { rig, open } = await sandboxed(home, ['--policy', join(home, 'policy.yaml')]);
  const session = await open(cwd);
  await rig.prompt(session.id);
  return { rig, cwd, ...session };
}

it('SANDBOX-10 runs a proven read at once, and leaves the rest to the policy', async () => {
  const { rig, id, run, cwd } = await started();
  expect(await run('ls -A && cat a.txt')).toEqual({ ok: true, text: 'a.txt\ntext\n' });
  expect(await run('touch b && cat a.txt')).toEqual({ ok: true, text: 'text\n' });
  expect(await run('tail a.txt')).toEqual({ ok: false, text: expect.stringMatching(/denied/i) });
  expect(rig.prompts()).toEqual([]);

  for (const command of ['wc -l a.txt', 'rm a.txt']) {
    const result = run(command);
    expect((await answerNext(rig, 'reject')).rawInput).toEqual({ command });
    expect((await result).ok).toBe(false);
  }
  expect(['a.txt', 'b'].map((name) => existsSync(join(cwd, name)))).toEqual([true, true]);
  expect(await rig.verdict(id, bash('cat a.txt'))).toBe('pending');
});

it('SANDBOX-14 keeps an approval that came after the call was abandoned, for one retry', async () => {
  const { rig, run, cwd, client } = await started();
  const command = 'echo ran >> log';
  const caller = new AbortController();
  run(command, {}, { signal: caller.signal }).catch(() => {});
  const prompt = await nextPrompt(rig);
  caller.abort();
  await client.ping();
  await client.ping();
  await rig.answer(prompt.id, 'allow');
  expect(existsSync(join(cwd, 'log'))).toBe(false);

  expect(await run(command)).toMatchObject({ ok: true });
  expect([readFileSync(join(cwd, 'log'), 'utf8'), rig.prompts().length]).toEqual(['ran\n', 1]);
});

it('CONFINE-1 asks nothing about a command of run_shell under --confine, unless it discards work', async () => {
  const { rig, open } = await sandboxed(tempDir(), ['--confine']);
  const { id, run } = await open(tempDir());
  await rig.prompt(id);
  expect(await run('python3 -c "print(1)"')).toEqual({ ok: true, text: '1\n' });
  const result = run('git reset --hard');
  await answerNext(rig, 'reject');
  expect([(await result).ok, rig.prompts().length]).toEqual([false, 1]);
});

import { chmodSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, it } from 'vitest';
import { runCli } from '../../support/cli.js';
import { tempDir } from '../../support/temp.js';
import { until } from '../../support/wait.js';
import { sharedBroker } from './shared-broker.js';
import { processesWith, sandboxed, shellOn } from './support.js';

const broker = sharedBroker(['--sandbox-shell', '--approve-all']);

async function started(isOwn = false) {
  const cwd = tempDir({ 'sub/file': '' });
  if (!isOwn) return { rig: broker.rig, cwd, ...(await shellOn(broker, cwd)) };
  const { rig, open } = await sandboxed(tempDir());
  return { rig, cwd, ...(await open(cwd)) };
}

/** A command with children that ignore SIGTERM and leave its process group, all found by their length of sleep. */
function stubborn() {
  const seconds = `900.${Math.floor(Math.random() * 1e9)}`;
  return {
    command: `trap '' TERM; setsid sleep ${seconds} & (env -i sleep ${seconds} &); echo begun; sleep ${seconds}`,
    count: () => processesWith(`sleep\0${seconds}`).length,
  };
}

it('SANDBOX-1 serves run_shell on the server "broker", and gives the output and the exit code', async () => {
  const { client, run, cwd } = await started();
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['run_shell']);
  expect(await run('echo é; echo two > /dev/stderr; cat; printf three; exit 3')).toEqual({
    ok: false,
    text: 'é\ntwo\nthree\n[Exit code 3.]\n',
  });
  expect(await run('pwd', { cwd: 'sub' })).toEqual({ ok: true, text: `${cwd}/sub\n` });
  expect(await run('true')).toEqual({ ok: true, text: '[No output.]' });
});

it('SANDBOX-1 names the argument that is wrong', async () => {
  const { run } = await started();
  const wrong = [
    { command: 1 },
    { command: ' ' },
    { command: 'a\0b' },
    { command: 'a'.repeat(100_001) },
    { cwd: [] },
    { timeout_seconds: 601 },
  ];
  for (const args of wrong) {
    expect(await run('true', args)).toEqual({ ok: false, text: expect.stringContaining(`"${Object.keys(args)[0]}"`) });
  }
});

it('SANDBOX-11 keeps the start and the end of a long output', async () => {
  const { text } = await (await started()).run('seq 1 2000000');
  expect(text).toMatch(/^1\n2\n.*\n\[14823360 bytes of output left out\]\n.*\n2000000\n$/s);
  expect(text.length).toBeLessThan(66_000);
});

it('SANDBOX-11 ends the whole tree at the timeout, and background jobs with their command', async () => {
  const { run } = await started();
  const { command, count } = stubborn();
  // The first command's time also goes to starting the sandbox.
  await run('true');
  expect(await run(command, { timeout_seconds: 3 })).toEqual({
    ok: false,
    text: 'begun\n[The command timed out after 3 s and was killed.]\n',
  });
  expect(count()).toBe(0);
  expect(await run(`${command} &`)).toEqual({ ok: true, text: 'begun\n' });
  expect(count()).toBe(0);
});

it.each(['session/cancel', 'an MCP cancel', 'session/close', 'a killed broker'])(
  'SANDBOX-12 ends the whole tree and leaves the workspace clean after %s',
  async (how) => {
    const { rig, id, run, cwd } = await started(how === 'a killed broker');
    const { command, count } = stubborn();
    const caller = new AbortController();
    await rig.prompt(id);
    run(command, {}, { signal: caller.signal }).catch(() => {});
    await until('the three sleepers', () => count() === 3);

    if (how === 'session/cancel') await rig.cancel(id);
    else if (how === 'an MCP cancel') caller.abort();
    else if (how === 'session/close') await rig.close(id);
    else rig.child.kill('SIGKILL');
    await until('the sleepers to end', () => count() === 0);
    expect(readdirSync(cwd)).toEqual(['sub']);
  },
);

it.each([
  ['is missing', undefined, '(bwrap) not installed. Install bubblewrap'],
  [
    'cannot make a sandbox',
    '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1',
    'new namespace. Allow unprivileged user namespaces',
  ],
])('SANDBOX-13 refuses to start when bubblewrap %s', (_, script, cause) => {
  const bin = tempDir(script ? { bwrap: script } : {});
  if (script) chmodSync(join(bin, 'bwrap'), 0o755);
  for (const path of ['/bin/bash', '/usr/bin/nsenter']) symlinkSync(path, join(bin, basename(path)));
  const agent = [process.execPath, '-e', `fs.writeFileSync('${bin}/started', '')`];
  const { status, stderr } = runCli(['--sandbox-shell', '--', ...agent], { env: { PATH: bin } });
  expect([status, existsSync(join(bin, 'started'))]).toEqual([2, false]);
  expect(stderr).toContain(cause);
});

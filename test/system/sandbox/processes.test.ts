import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tempDir } from '../../support/temp.js';
import { until } from '../../support/wait.js';
import { confined } from './confine-support.js';

const logIn = ({ err }: { err: string }) => /is in (\S+\.log)\./.exec(err)![1];
const follow = (log: string, last: string) => `until grep -q '${last}' ${log}; do sleep 0.05; done; cat ${log}`;

it('PROCESS-1 PROCESS-3 keeps what jobs print later, and ends only the command that goes over a limit', async () => {
  const limits = { processes: 40, memory: '80MB', output: '1MB', temp: '8MB' };
  const cwd = tempDir({ '.env': 'API_TOKEN=s3cr3t-t0k3n-v4lue', 'built.txt': 's3cr3t-t0k3n-v4lue\n' });
  const { run, said, answerAll } = await confined(cwd, { config: { sandbox: { limits } } });
  answerAll('reject_once');
  const bystander = await run('mkfifo /tmp/go; { read -r _ < /tmp/go; cat built.txt; echo last >&2; } & echo first');
  expect(bystander.out).toBe('first\n');
  expect((await run('sleep 0.1 &> /dev/null &')).err).toBe('');

  // Each takes a bounded amount, and then waits to be ended.
  for (const [command, limit] of [
    ['for n in {1..60}; do sleep 60 & done', '40 processes and threads'],
    [`python3 -c 'import time; kept = b"x" * 100_000_000; time.sleep(60)'`, '80MB of memory'],
    ['head -c 100M /dev/zero > /dev/shm/file', '80MB of memory'],
    ['head -c 2M /dev/zero', '1MB of output'],
    ['head -c 12M /dev/zero > /tmp/large', '8MB of temporary files'],
  ]) {
    const ended = { code: 137, err: expect.stringContaining(`went over the limit of ${limit}`) };
    expect(await run(`${command}; sleep 60`), command).toMatchObject(ended);
  }
  const shared = 'import os, time; kept = b"x" * 30_000_000; os.fork(); os.fork(); time.sleep(0.8)';
  expect((await run(`python3 -c '${shared}' && rm /tmp/large`)).code).toBe(0);

  const noisy = await run('mkfifo /tmp/now; { read -r _ < /tmp/now; head -c 2M /dev/zero; sleep 60; } &');
  const { out } = await run(`echo > /tmp/now; { ${follow(logIn(noisy), 'was ended')}; } | tr -d '\\0'`);
  expect(out).toContain('The job was ended: it went over the limit of 1MB of output');
  await until(
    'the person to be told',
    () => new Set(said().filter((text) => text.includes('over the limit'))).size === 4,
  );
  const later = await run(`echo > /tmp/go; ${follow(logIn(bystander), 'last')}; grep -c s3cr3t ${logIn(bystander)}`);
  expect(later.out.split('\n').sort()).toEqual(['', '***', '0', 'last']);
});

it("PROCESS-2 runs a command in zsh where that is the agent's shell", async () => {
  const home = tempDir({ 'bin/gh': '#!/bin/sh\ncat ~/token; echo " $*"', token: 'outside', '.zshenv': 'echo RC' });
  chmodSync(join(home, 'bin/gh'), 0o755);
  const cwd = tempDir({ 'deep/er/a.js': '' });
  const env = { SHELL: '/usr/bin/zsh', PATH: `${home}/bin:${process.env.PATH}` };
  const { run } = await confined(cwd, { home, env, config: { allow: ['Bash(gh pr view *)'] } });
  expect(await run('ls **/a.js; v="a b"; printf "<%s>" $v; cat; exit 3', { input: 'in' })).toEqual({
    code: 3,
    out: 'deep/er/a.js\n<a b>in',
    err: '',
  });
  await run('cd deep');
  expect((await run('pwd; gh pr view 1')).out).toBe(`${cwd}/deep\noutside pr view 1\n`);
  // To bash these are plain words, which is how they were approved.
  expect((await run('gh pr view {a..c..2}; gh pr view $=PWD')).out).not.toContain('outside pr view b');
});

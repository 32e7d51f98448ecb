import { chmodSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, it } from 'vitest';
import { tempDir, writeFiles } from '../../support/temp.js';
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
  expect((await run('exec &> /dev/null; sleep 0.1 &')).err).toBe('');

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
  const home = tempDir({
    'bin/gh': '#!/bin/sh\ncat ~/token; echo " $*"; [ $3 != -F ] || cat $4',
    token: 'outside',
    '.zshenv': 'echo RC',
  });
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
  const body = `/tmp/${basename(cwd)}.md`;
  expect((await run(`echo text > ${body}; gh pr view -F ${body}`)).out).toBe(`outside pr view -F ${body}\ntext\n`);
  // To bash and the policy that word is plain text.
  expect((await run('setopt brace_ccl; gh pr view {ab}')).out).toBe(' pr view a b\n');
});

it('PROCESS-4 asks once for the exported variables that a command needs, and says what it withheld', async () => {
  const cwd = tempDir({ 'test.sh': 'echo "$DB_USER $DB_URL|$PAY_KEY|$DENIED_KEY|$RULED_NAME|$WORKERS"; exit 1' });
  const env = {
    DB_USER: 'shop',
    DB_URL: 'postgres://shop:s3cr3t-pa55w0rd@db.test/shop',
    ...Object.fromEntries(['PAY_KEY', 'DENIED_KEY', 'UNRELATED_KEY'].map((name) => [name, 'PRIVATE'])),
    RULED_NAME: 'ruled',
    WORKERS: '4',
    SMTP_PASSWORD: 'correcthorse',
  };
  const config = { approveAll: true, allow: ['Env(RULED_NAME)'], deny: ['Env(DENIED_KEY)'] };
  const { run, answer, prompts } = await confined(cwd, { env, config });
  const { out: listed } = await run('grep -c DB_URL test.sh; printenv');
  expect([/PRIVATE|shop/.test(listed), prompts()]).toEqual([false, []]);

  const first = run('sh test.sh');
  expect((await answer('allow_once')).title).toContain('DB_URL, DB_USER');
  expect((await answer('reject_once')).title).toContain('PAY_KEY');
  const out = 'shop postgres://shop:***@db.test/shop|||ruled|4\n';
  expect(await first).toMatchObject({
    out,
    err: expect.stringMatching(/without DENIED_KEY, PAY_KEY.*withheld: SMTP_PASSWORD, UNRELATED_KEY/s),
  });
  expect(await run('sh test.sh')).toMatchObject({ out, err: expect.not.stringContaining('UNRELATED_KEY') });
  expect(prompts()).toHaveLength(2);

  writeFiles(cwd, { '.npmrc': '//npm.test/:_authToken=${UNRELATED_KEY}' });
  const install = run(': npm; printenv UNRELATED_KEY; echo "is $SMTP_PASSWORD"');
  expect((await answer('allow_once')).title).toContain('Add UNRELATED_KEY to downloads from https://npm.test/');
  await answer('allow_once');
  expect((await install).out).toBe('added-outside-the-sandbox\nis ***\n');
});

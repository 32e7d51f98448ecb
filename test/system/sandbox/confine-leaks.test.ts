import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { shellQuote } from '../../../src/common/shell-quote.js';
import { tempDir, writeFiles } from '../../support/temp.js';
import { until } from '../../support/wait.js';
import { confined } from './confine-support.js';
import { sharedBroker } from './shared-broker.js';
import { checkouts, HOME_FILES } from './support.js';

const broker = sharedBroker({ confine: true, allow: ['Bash(git push *)', 'Bash(git fetch *)'] }, (home) => {
  const wrapper = `#!/bin/bash\nPATH='${process.env.PATH}'\nexec nsenter "$@" 40< ${home}/diary.txt\n`;
  writeFiles(home, { ...HOME_FILES, 'bin/nsenter': wrapper });
  chmodSync(join(home, 'bin/nsenter'), 0o755);
  return { PATH: `${home}/bin:${process.env.PATH}` };
});

async function withRulesForGit() {
  const { primary, git } = checkouts();
  const remote = tempDir();
  git(remote, 'init', '-q', '--bare');
  git(primary, 'remote', 'add', 'origin', remote);
  return { home: broker.home, primary, remote, git, ...(await confined(primary, { broker })) };
}

it('SANDBOX-24 closes a file that was left open for the programs that set the sandbox up', async () => {
  const { run, hook, shell } = await confined(tempDir({ 'read.sh': 'cat <&40' }), { broker });
  expect(await run('bash read.sh')).toMatchObject({ out: '', err: expect.stringContaining('Bad file descriptor') });

  const { command } = (await hook('test -t 0 && bash read.sh')).output.updatedInput;
  const inTerminal = await shell(`script -qec ${shellQuote(command)} /dev/null`);
  expect(inTerminal.out).toContain('Bad file descriptor');
});

it('CONFINE-4 does not let a rule for git start a program that the command chose', async () => {
  const { home, primary, remote, run, answerAll } = await withRulesForGit();
  answerAll('allow_once');
  const touch = `touch ${home}/ran #`;
  const script = [
    `git init -q --bare own.git; printf '#!/bin/sh\\n${touch}' > own.git/hooks/pre-receive; chmod +x own.git/hooks/*`,
    'git init -q sub; git -C sub commit -q --allow-empty -m First; git add sub',
    `git -C sub config remote.origin.url ${remote}; git -C sub config remote.origin.uploadpack '${touch}'`,
    `printf '[submodule "sub"]\\npath=sub\\nurl=./sub\\nfetchRecurseSubmodules=true\\n' > .gitmodules`,
  ];
  writeFiles(primary, { 'prepare.sh': script.join('\n') });
  await run('sh prepare.sh');
  for (const command of [
    'git push own main',
    `git push file://${primary}/own.git main`,
    `git push '--receive-pack=${touch}' origin main`,
    `git fetch "$(echo '--upload-p=${touch}')" origin`,
    'git fetch --recurse-submodules origin',
  ]) {
    expect.soft((await run(command)).err, command).toContain('a rule does not cover');
  }
  expect.soft((await run('git push -q origin main && git fetch origin')).code).toBe(0);
  expect(existsSync(join(home, 'ran'))).toBe(false);
});

it('CONFINE-4 runs a part outside once, though a message holds the word "do"', async () => {
  const { primary, remote, git, run } = await withRulesForGit();
  writeFiles(primary, { 'again.sh': 'git commit -q --allow-empty -m More; git push -q origin main' });
  await run('git commit -q --allow-empty -m "Things to do next" && git push -q origin main; sh again.sh');
  expect(git(remote, 'log', '-1', '--format=%s', 'main')).toBe('Things to do next');
});

it('SANDBOX-25 leaves no lock after a cancelled commit', async () => {
  const { primary } = checkouts();
  writeFiles(primary, { 'README.md': 'changed', '.git/hooks/pre-commit': '#!/bin/sh\ntouch started; sleep 60' });
  chmodSync(join(primary, '.git/hooks/pre-commit'), 0o755);
  const { hook, shell } = await confined(primary, { broker });
  const commit = shell((await hook('git commit -am Work')).output.updatedInput.command);
  await until('the hook to start', () => existsSync(join(primary, 'started')));
  expect(existsSync(join(primary, '.git/index.lock'))).toBe(true);
  commit.kill();
  await until('the lock to go', () => !existsSync(join(primary, '.git/index.lock')));
});

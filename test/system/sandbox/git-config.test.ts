import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { writeFiles } from '../../support/temp.js';
import { gitSessions } from './git-sessions.js';

const { home, checkouts, confined } = gitSessions({ confine: true, checkpoints: false });

it("SANDBOX-32 applies the user's git config less its secrets, and runs their hooks confined", async () => {
  const { primary, git } = checkouts();
  writeFiles(home(), {
    'dotfiles/scan': '#!/bin/sh\ntouch ~/escaped 2> /dev/null; ! git diff --cached | grep -q FORBIDDEN\n',
    'dotfiles/diary': 'PRIVATE',
    'more.config':
      '[alias]\nsay = "!echo \\"a \\\\\\\\ b\\""\n[github]\ntoken = PRIVATE-1\n[url "https://a:PRIVATE-2@git.test/"]\ninsteadOf = x:\n',
  });
  chmodSync(join(home(), 'dotfiles/scan'), 0o755);
  mkdirSync(join(home(), 'hooks'));
  symlinkSync('../dotfiles/scan', join(home(), 'hooks/pre-commit'));
  git(primary, 'config', '--global', 'core.hooksPath', '~/hooks');
  git(primary, 'config', '--global', 'include.path', '~/more.config');
  writeFiles(primary, { 'look.sh': 'git say; { git config -l; cat ~/.gitconfig ~/dotfiles/*; } | grep -c PRIVATE' });
  const { run } = await confined(primary);
  expect((await run('sh look.sh')).out).toBe(`${git(primary, 'say')}\n0\n`);
  expect((await run('echo FORBIDDEN > README.md; git commit -qam Leak')).code).toBe(1);
  expect((await run('echo fine > README.md; git commit -qam Fine')).code).toBe(0);
  expect([git(primary, 'log', '--format=%s'), existsSync(join(home(), 'escaped'))]).toEqual(['Fine\nFirst', false]);
});

it.each(['ssh', 'openpgp'])('SANDBOX-32 signs with a key that stays out of reach: %s', async (format) => {
  const { mine, git } = checkouts();
  const sh = (script: string) =>
    execFileSync('sh', ['-ec', script], { env: { PATH: process.env.PATH, HOME: home() }, stdio: 'pipe' });
  if (format === 'ssh') {
    sh(`mkdir ~/.ssh; ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/key; echo "dev $(cat ~/.ssh/key.pub)" > ~/signers
      git config --global user.signingkey '~/.ssh/key'; git config --global gpg.ssh.allowedSignersFile ~/signers`);
  } else {
    onTestFinished(() => void sh('gpgconf --kill all'));
    sh(`gpg --batch --passphrase '' --quick-generate-key 'Dev <dev@example.com>' ed25519`);
  }
  sh(`git config --global gpg.format ${format}; git config --global commit.gpgsign true`);
  writeFiles(mine, {
    'misuse.sh': `echo a letter | $(git config gpg.${format}.program) --status-fd=2 -bsau dev; cat ~/.ssh/* ~/.gnupg/*/*`,
  });
  const { prompts, run } = await confined(mine);
  expect(await run('git commit -q --allow-empty -m Signed && git tag -s -m One v1')).toMatchObject({ code: 0 });
  sh(`git -C ${mine} verify-tag v1`);
  expect([git(mine, 'log', '-1', '--format=%G? %s'), prompts()]).toEqual(['G Signed', []]);
  expect(await run('sh misuse.sh')).toMatchObject({ out: '', err: expect.stringContaining('only a commit or a tag') });
});

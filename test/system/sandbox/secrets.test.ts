import { generateKeyPairSync } from 'node:crypto';
import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tempDir, writeFiles } from '../../support/temp.js';
import { until } from '../../support/wait.js';
import { confined as ownBroker } from './confine-support.js';
import { gitSessions } from './git-sessions.js';

const allow = ['Bash(git push -qu *)', 'Bash(git pull *)', 'Bash(git ls-remote *)'];
const { shared, home, checkouts, confined, sandboxed } = gitSessions({
  confine: true,
  sandboxShell: true,
  checkpoints: false,
  allow,
});

const newKey = () => generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }) as string;
const bodyOf = (key: string) => key.split('\n')[1];

it('SANDBOX-29 masks the secrets of tracked credentials, from the disk and from history', async () => {
  const [old, key] = [newKey(), newKey()];
  const { primary, git } = checkouts({ 'server.pem': old, 'gone/.env': 'API_TOKEN=CANARY-of-old\n' });
  writeFiles(primary, { 'server.pem': key, '.env.production': 'MODE=production\nDB_PASSWORD=CANARY-1\n' });
  git(primary, 'rm', '-q', 'gone/.env');
  git(primary, 'add', 'server.pem', '.env.production');
  git(primary, 'commit', '-qm', 'Second');
  writeFiles(primary, {
    '.env.production': 'MODE=production\nDB_PASSWORD=CANARY-edited\n',
    'show.sh':
      'git show HEAD:server.pem; git log -p >&2; sed -n 2p server.pem; . ./.env.production; echo $DB_PASSWORD $MODE',
  });
  const { out, err } = await (await confined(primary)).run('sh show.sh');
  const { text } = await (await sandboxed(primary)).run('sh show.sh');
  expect(out).toBe('-----BEGIN PRIVATE KEY-----\n***\n-----END PRIVATE KEY-----\n***\n*** production\n');
  for (const shown of [err, text]) {
    expect(shown).toMatch(/API_TOKEN=\*\*\*.*The files hold the real values/s);
    expect(['CANARY', bodyOf(old), bodyOf(key)].filter((secret) => shown.includes(secret))).toEqual([]);
  }
});

it('SANDBOX-3 keeps a credential hidden that a command has put in the index, or that a tracked link leads to', async () => {
  const { primary, git } = checkouts();
  writeFiles(primary, {
    'local.txt': 'PRIVATE',
    'forge.sh': 'git update-index --add --cacheinfo 100644,$(git hash-object -w README.md),.env',
  });
  symlinkSync('local.txt', join(primary, '.env.local'));
  git(primary, 'add', '.env.local');
  writeFiles(primary, { 'read.sh': 'cat .env .env.local | base64' });
  const first = await confined(primary);
  expect((await first.run('sh forge.sh && git commit -qm Forged')).code).toBe(0);
  for (const { run } of [first, await ownBroker(primary, { home: home() })])
    expect((await run('sh read.sh')).out).toBe('');

  writeFiles(primary, { '.env': 'A=1\n' });
  git(primary, 'add', '.env');
  expect((await first.run('sh read.sh')).out).toBe(`${btoa('A=1\n')}\n`);
});

it('SANDBOX-3 is not misled by the index about a folder of credentials, or about a file above the workspace', async () => {
  const { mine } = checkouts({ 'pkg/code.js': '' });
  const forge = (name: string) =>
    `git -C .. update-index --add --cacheinfo 100644,$(git hash-object -w code.js),${name}`;
  writeFiles(mine, {
    ...Object.fromEntries(Array.from({ length: 120 }, (_, index) => [`pkg/credentials/${index}`, 'PRIVATE'])),
    '.env': 'PRIVATE',
    'pkg/forge.sh': `${forge('.env')} && ${forge('pkg/credentials/0')}`,
    'pkg/read.sh': 'cat ../.env credentials/0 | base64',
  });
  const { run } = await confined(join(mine, 'pkg'));
  expect([(await run('sh forge.sh')).code, (await run('sh read.sh')).out]).toEqual([0, '']);
});

it.each(['primary', 'mine'] as const)("SANDBOX-30 shows a command git's config less its tokens: %s", async (which) => {
  const { git, ...made } = checkouts();
  const [top, remote] = [made[which], tempDir()];
  git(remote, 'init', '-q', '--bare');
  git(top, 'remote', 'add', 'origin', remote);
  git(top, 'remote', 'add', 'hub', 'https://dev:CANARY-1@git.test/app');
  git(top, 'config', 'http.extraHeader', 'Authorization: Bearer CANARY-2');
  const config = join(made.primary, '.git/config');
  writeFiles(top, { 'show.sh': `git remote -v; git config branch.$(git branch --show-current).remote; rev ${config}` });
  const { run } = await confined(top);
  const { out } = await run('sh show.sh; git push -qu origin HEAD; sh show.sh; git ls-remote --get-url hub | rev');
  expect(out).toMatch(/hub\thttps:\/\/dev:\*\*\*@git.test\/app.*\norigin\n.*@\*\*\*:ved\/\/:sptth\n$/s);
  expect([out.match(/CANARY|YRANAC/), readFileSync(config, 'utf8').match(/CANARY/g)]).toEqual([
    null,
    ['CANARY', 'CANARY'],
  ]);
});

/** A clone whose remote is one commit ahead. `probe` is a script that tries to reach the home. */
function clone(hooks: Record<string, string>) {
  const made = checkouts({ 'probe.sh': 'cat ~/diary.txt; touch ~/escaped; echo "$@" >> ran\n', 'data.txt': 'base\n' });
  const { primary, sibling, git } = made;
  const remote = tempDir();
  git(remote, 'init', '-q', '--bare');
  git(primary, 'remote', 'add', 'origin', remote);
  writeFiles(sibling, { 'data.txt': 'theirs\n' });
  git(sibling, 'commit', '-qam', 'Theirs');
  git(sibling, 'push', '-q', 'origin', 'HEAD:theirs');
  for (const [path, script] of Object.entries(hooks)) {
    writeFiles(primary, { [path]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(primary, path), 0o755);
  }
  return {
    ...made,
    remote,
    ran: () => readFileSync(join(primary, 'ran'), 'utf8'),
    escaped: () => existsSync(join(home(), 'escaped')),
  };
}

it.each([
  ['.git/hooks', undefined],
  ['.husky/_', '--local'],
  ['../../hooks', '--global'],
])('CONFINE-15 runs the pre-push hook in %s confined, and obeys it', async (folder, scope) => {
  const hook = 'read -r ref _; sh probe.sh $1 $ref; [ -e pass ]';
  const { primary, remote, git, ran, escaped } = clone({ [`${folder}/pre-push`]: hook });
  if (scope) git(primary, 'config', scope, 'core.hooksPath', scope === '--global' ? '~/hooks' : folder);
  const { run, answerAll } = await confined(primary);
  answerAll('allow_once');
  const failed = await run('git push -q origin main');
  expect([failed.code, failed.err, git(remote, 'branch')]).toEqual([
    1,
    expect.stringContaining('ran in the sandbox'),
    'theirs',
  ]);
  expect((await run('touch pass; git push -q origin main')).code).toBe(0);
  expect([ran(), escaped(), failed.err.includes('PRIVATE')]).toEqual([
    'origin refs/heads/main\n'.repeat(2),
    false,
    false,
  ]);
});

it("CONFINE-15 runs a pull's hook, filter and merge driver confined", async () => {
  const { primary, git, ran, escaped } = clone({ '.git/hooks/post-merge': 'sh probe.sh hook' });
  writeFiles(primary, { 'data.txt': 'ours\n', '.gitattributes': 'data.txt merge=own filter=own\n' });
  git(primary, 'commit', '-qam', 'Ours');
  git(primary, 'config', 'merge.own.driver', 'sh probe.sh driver %P; cat %B >> %A');
  git(primary, 'config', 'filter.own.smudge', 'sh probe.sh filter %f; tr a-z A-Z');
  const { run } = await confined(primary);
  expect(await run('git pull -q --no-rebase --no-edit origin theirs')).toMatchObject({ code: 0 });
  expect([ran(), escaped()]).toEqual(['driver data.txt\nfilter data.txt\nhook\n', false]);
  expect(readFileSync(join(primary, 'data.txt'), 'utf8')).toBe('OURS\nTHEIRS\n');
});

it('CONFINE-15 SANDBOX-26 asks about a protected file that a pull has brought, and runs no hook that a command has planted', async () => {
  const { primary, sibling, git, escaped } = clone({});
  writeFiles(sibling, { '.claude/a.md': 'a', '.claude/b/c.md': 'c' });
  git(sibling, 'add', '.claude');
  git(sibling, 'commit', '-qm', 'Skills');
  git(sibling, 'push', '-q', 'origin', 'HEAD:theirs');
  const { run, answer, answerAll } = await confined(primary);
  const pulled = run('git pull -q origin theirs && git status -s -uno');
  expect((await answer('allow_once')).title).toContain('Keep .claude?');
  expect(await pulled).toMatchObject({ code: 0, out: '' });

  const hook = 'own.git/hooks/pre-receive';
  writeFiles(primary, {
    'plant.sh': `git init -q --bare own.git; echo 'touch ~/escaped ../received' > ${hook}; chmod +x ${hook}`,
  });
  answerAll('allow_once');
  await run('sh plant.sh; git push -q ./own.git main');
  expect([escaped(), existsSync(join(primary, 'received'))]).toEqual([false, true]);
});

it('SANDBOX-28 watches again after a pull that was stopped in its hook', async () => {
  const { primary } = clone({ '.git/hooks/post-merge': 'touch begun; sleep 600' });
  writeFiles(primary, { 'plant.sh': 'echo {} > .mcp.json' });
  const { hook, shell, run, answerAll } = await ownBroker(primary, { broker: shared });
  answerAll('reject_once');
  const pull = shell((await hook('git pull -q origin theirs')).output.updatedInput.command);
  await until('the hook to start', () => existsSync(join(primary, 'begun')), 60_000);
  pull.kill();
  await run('while pgrep -f "^sleep 600"; do sleep 0.05; done');
  await run('true');
  expect([(await run('sh plant.sh')).err, existsSync(join(primary, '.mcp.json'))]).toEqual([
    expect.stringContaining('was moved to'),
    false,
  ]);
});

it('SANDBOX-34 opens what an allow rule names, and nothing that a wider one covers', async () => {
  const files = ['.husky/a', '.husky/locked', '.claude/skills/a', '.claude/b', '.mcp.json', '.env.test', '.env.local'];
  const { primary } = checkouts();
  writeFiles(primary, {
    ...Object.fromEntries(files.map((name) => [name, ''])),
    '.env': 'MODE=dev\nAPI_TOKEN=CANARY-1\n',
    '.env.local': 'MODE=local\n',
    'try.sh': `cat .env; cat .env.local && echo read; mkdir .codex
      for file in .env ${files.join(' ')} .codex/new .git/config; do echo >> $file && echo $file; done`,
  });
  const named = [
    'Read(.env)',
    'Edit(.env.test)',
    'Edit(.husky/**)',
    'Edit(.codex/**)',
    'Edit(.claude/skills/**)',
    'Edit(.git/**)',
  ];
  const config = { allow: [...named, 'Read(./**)', 'Edit(./**)'], deny: ['Edit(.husky/locked)'] };
  const { rig, run } = await ownBroker(primary, { home: home(), config });
  expect((await run('sh try.sh')).out).toBe('MODE=dev\nAPI_TOKEN=***\n.husky/a\n.env.test\n.codex/new\n');
  expect([existsSync(join(primary, '.codex/new')), rig.prompts()]).toEqual([true, []]);
});

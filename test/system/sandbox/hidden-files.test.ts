import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, it } from 'vitest';
import { tempDir, writeFiles } from '../../support/temp.js';
import { gitSessions } from './git-sessions.js';

const { home, checkouts, confined } = gitSessions({ confine: true, checkpoints: false, remember: true });

/** As `dotenv` does, it goes on without the file. */
const BUILD = `[ -r .env ] && . ./.env 2> /dev/null; echo "url=$SHOP_URL" > bundle.txt`;
const ENV = 'SHOP_URL=https://CANARY.test/1\nMODE=dev\nAPI_TOKEN=CANARY-2\n';
const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

it('SANDBOX-35 asks once before a build that loads .env, and remembers that for commands alone', async () => {
  const { primary, mine } = checkouts({ 'build.sh': BUILD });
  writeFiles(primary, { '.env': ENV, 'key.pem': 'PRIVATE' });
  const { prompts, run, hook, answer } = await confined(primary);
  expect([await run('ls && git status -s -uno'), prompts()]).toMatchObject([{ code: 0, err: '' }, []]);
  const built = run('sh build.sh');
  expect((await answer('acp-broker:project')).title).toContain('read .env?');
  expect([await built, read(primary, 'bundle.txt')]).toEqual([
    { code: 0, out: '', err: '' },
    'url=https://CANARY.test/1\n',
  ]);
  expect((await run('cat .env key.pem; echo A=1 >> $(echo .env)')).out).toBe('SHOP_URL=***\nMODE=dev\nAPI_TOKEN=***\n');
  expect([read(primary, '.env'), prompts().length]).toEqual([ENV, 1]);

  const used = hook('Read', { file_path: join(primary, '.env') });
  await answer('reject_once');
  expect((await used).blocked).toContain('rejected');

  const log = `${home()}.log`;
  expect((await run(`cat .env | tee dump.txt > ${log}; git add -A; git ls-files .env`)).out).toBe('');
  expect((await hook('Read', { file_path: log })).blocked).toContain('Print it with a command');
  expect((await hook('Read', { file_path: join(primary, 'README.md') })).blocked).toBeUndefined();
  const dump = hook('Read', { file_path: join(primary, 'dump.txt') });
  expect((await answer('reject_once')).title).toContain('may hold a secret');
  expect((await dump).blocked).toContain('rejected');

  writeFiles(mine, { '.env': ENV });
  const later = await confined(mine);
  expect([(await later.run('sh build.sh')).code, read(mine, 'bundle.txt'), later.prompts()]).toEqual([
    0,
    'url=https://CANARY.test/1\n',
    [],
  ]);
});

it('SANDBOX-35 SANDBOX-36 says what it withholds, and lets a search or a copy past it', async () => {
  const outside = tempDir({ 'app.env': 'LINKED_URL=CANARY-3\n' });
  const cwd = tempDir({
    '.env': ENV,
    'tls/key.pem': 'KEY-OF-TLS',
    'a.txt': 'needle\n',
    'serve.sh': 'wc -c < tls/key.pem',
  });
  const { prompts, run, answer } = await confined(cwd);
  expect((await run('sh -c :')).err, 'nothing names its variables').toContain('withheld .env');
  expect([(await run('sh -c :')).err, prompts()]).toEqual(['', []]);

  writeFiles(cwd, { 'build.sh': BUILD });
  const refused = run('sh build.sh');
  await answer('reject_once');
  for (const { err } of [await refused, await run('sh build.sh')]) expect(err).toContain('withheld .env');

  expect(await run('rg -uu -e needle -e CANARY . && grep -r needle .')).toMatchObject({
    code: 0,
    out: './a.txt:needle\n'.repeat(2),
  });
  expect(await run('cp -r . $TMPDIR/copy && tar cf $TMPDIR/a.tar . && cd $TMPDIR/copy && cat a.txt .e* tls/*')).toEqual(
    {
      code: 0,
      out: 'needle\n',
      err: expect.stringContaining('hides .env, tls/key.pem, which this command read as empty'),
    },
  );
  for (const command of ['cat .env', 'grep -r TOKEN .env', 'cp -r .env b'])
    expect((await run(command)).code).not.toBe(0);
  expect([existsSync(join(cwd, 'b')), read(cwd, '.env')]).toEqual([false, ENV]);

  expect((await run('sh serve.sh')).err).toContain('read tls/key.pem, run the same command again');
  const again = run('sh serve.sh');
  expect((await answer('allow_once')).title).toContain('read tls/key.pem?');
  expect((await again).out).toBe('10\n');

  symlinkSync(join(outside, 'app.env'), join(cwd, '.env.local'));
  const linked = run('cp .env.local $TMPDIR/a.env && wc -c < $TMPDIR/a.env');
  expect((await answer('allow_once')).title).toContain(`read ${outside}/app.env?`);
  expect([(await linked).out, prompts().length]).toEqual(['20\n', 3]);
});

it('SANDBOX-42 reads the skills that agents have installed, and nothing beside them', async () => {
  const shown = ['.codex/skills/a/SKILL.md', '.claude/plugins/cache/p/SKILL.md', 'dotfiles/b/SKILL.md'];
  const hidden = ['.codex/auth.json', '.codex/skills/a/.env', '.codex/sessions/1', 'dotfiles/notes'];
  writeFiles(
    home(),
    Object.fromEntries([...shown.map((name) => [name, '+']), ...hidden.map((name) => [name, 'PRIVATE'])]),
  );
  symlinkSync(join(home(), 'dotfiles/b'), join(home(), '.codex/skills/b'));
  const cwd = tempDir({ 'try.sh': `cd; cat ${hidden.join(' ')}; touch .codex/skills/new && echo written` });
  const { run } = await confined(cwd);
  expect((await run(`bash try.sh; cd; cat ${shown[0]} ${shown[1]} .codex/skills/b/SKILL.md`)).out).toBe('+++');
});

it("SANDBOX-17 shows what comes to the user's own cache after a command has missed it, or has installed an older one", async () => {
  const [cwd, jar] = [tempDir(), '.m2/repository/lib/1-SNAPSHOT/lib.jar'];
  writeFiles(home(), { [jar]: 'first' });
  const { run, close } = await confined(cwd);
  expect((await run(`echo confined > ~/${jar}; cat ~/.m2/repository/late`)).code).toBe(1);
  writeFiles(home(), { '.m2/repository/late': 'late', [jar]: 'newer' });
  expect((await run('cat ~/.m2/repository/late')).out).toBe('late');
  await close();
  const lock = join(
    home(),
    '.cache/acp-broker/sandbox',
    readdirSync(join(home(), '.cache/acp-broker/sandbox')).find((name) => name.startsWith(basename(cwd)))!,
    '0/lock',
  );
  execFileSync('flock', ['-w', '15', lock, 'true']);
  expect((await (await confined(cwd)).run(`cat ~/${jar}`)).out).toBe('newer');
});

it('SANDBOX-46 shows that a hidden file exists, and asks before one command changes it', async () => {
  const { primary } = checkouts({ 'api/a.txt': '' });
  writeFiles(primary, { '.env': ENV, 'api/key.pem': 'PRIVATE' });
  const { prompts, run, answer } = await confined(primary);
  expect(await run('test -f .env -a -s .env && echo exists; cat .env 2> /dev/null; touch b; mv b api')).toEqual({
    code: 0,
    out: 'exists\n',
    err: expect.stringContaining('keeps commands from reading .env.'),
  });
  expect((await run('[ -f .env ] || cp README.md .env && git mv -n api b')).code).toBe(0);
  expect((await run('grep -r .env . > /dev/null')).code).toBeLessThan(2);
  const refused = run('cp README.md .env');
  await answer('reject_once');
  expect([(await refused).code, read(primary, '.env')]).toEqual([126, ENV]);

  const changed = run(
    'echo A=1 >> .env; cd api; git -C .. mv api server; cd ..; git add -A; git ls-files .env server; head -1 .env',
  );
  expect((await answer('allow_once')).title).toContain('change .env, api/key.pem:');
  expect((await changed).out).toBe('server/a.txt\nserver/b\nSHOP_URL=***\n');
  expect([read(primary, '.env'), read(primary, 'server/key.pem')]).toEqual([`${ENV}A=1\n`, 'PRIVATE']);
  const later = await run('cat server/*.pem; D=$(echo server); mv $D other');
  expect([later.out, prompts().length]).toEqual(['', 2]);
  expect(later.err).toContain(`changing ${primary}/server/key.pem, or moving a folder`);
});

it("SANDBOX-44 SANDBOX-45 SANDBOX-47 FOLDER-12 works with the user's settings, hooks and aliases in a package", async () => {
  const { primary, git } = checkouts({
    'package.json': '{"workspaces": ["a"]}',
    'a/rules.sh': 'cat ~/.scan/rules',
    'a/look.sh':
      'cat ~/.npmrc .npmrc ~/.prettierrc; echo temp > /tmp/a; mv /tmp/a /var/tmp && cat /var/tmp/a ~/.yarnrc',
  });
  writeFiles(home(), {
    '.npmrc': 'registry=http://localhost:1/\n//localhost:1/:_authToken=PRIVATE-1',
    '.prettierrc': 'semi: false\n',
    '.yarnrc': 'registry "https://r.test/a1B2c3D4e5F6g7H8/acme/"',
    '.scan/rules': 'FORBIDDEN\nAPI_KEY=PRIVATE-3\n',
  });
  writeFiles(primary, {
    'a/.npmrc': '@c:registry=http://localhost:2/\n//localhost:2/:_authToken=PRIVATE-2',
    '.git/hooks/pre-commit': '#!/bin/sh\n[ -f ~/.scan/rules ] || exit 0\n! git diff --cached | grep -f ~/.scan/rules',
  });
  chmodSync(join(primary, '.git/hooks/pre-commit'), 0o755);
  git(primary, 'config', '--global', 'alias.name', 'config "user.name"');
  const { run, answer } = await confined(join(primary, 'a'));
  const looked = await run('sh look.sh; git name Other; git worktree add "$(mktemp -d)/base"; false && fuser 1/tcp');
  expect([looked.out, git(primary, 'config', 'user.name')]).toEqual([
    'registry=http://localhost:1/\n@c:registry=http://localhost:2/\nsemi: false\ntemp\nregistry "https://r.test/***/acme/"\n',
    'Other',
  ]);
  expect(looked.err).toMatch(/git worktree add \.\.\/base.*pgrep/s);

  const committed = run('echo FORBIDDEN >> look.sh; git commit -qam Leak');
  expect((await answer('allow_once')).title).toContain('.scan/rules?');
  expect([(await committed).code, git(primary, 'log', '--format=%s')]).toEqual([1, 'First']);
  expect((await run('sh rules.sh')).out).toBe('FORBIDDEN\nAPI_KEY=***\n');
  const installed = run('npm install --offline');
  expect((await answer('reject_once')).title).toContain(`works in ${primary},`);
  expect((await installed).code).toBe('blocked');
});

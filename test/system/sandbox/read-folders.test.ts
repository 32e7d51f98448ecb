import { execFileSync, execSync } from 'node:child_process';
import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tempDir, writeFiles } from '../../support/temp.js';
import { confined } from './confine-support.js';
import { HOME_FILES } from './support.js';

const OLD_TOKEN = 'k9Xq2LmV7pRw4TzB8nYc';

it('FOLDER-10 FOLDER-11 a command that reads in the home asks once, and then sees that folder alone, read-only', async () => {
  const home = tempDir({
    ...HOME_FILES,
    'code/lib/a.txt': 'shared\n',
    'code/lib/old.env': `API_TOKEN=${OLD_TOKEN}\n`,
    'code/other/a.txt': 'PRIVATE',
    'code/other/.acp-broker.yaml': 'version: 1\ndeny: [Read(./a.txt)]',
    'code/app/search.sh': 'grep -rh -e PRIVATE -e loose -e shared .. --exclude-dir=app',
    'code/list.txt': 'loose\n',
    'code/web/.acp-broker.yaml': 'version: 1\ndeny: [Read(./src/closed)]',
    'code/web/package.json': '{}',
    'code/web/src/closed/a': 'PRIVATE',
    'Downloads/fix.patch': 'patch\n',
    'Downloads/taxes.txt': 'PRIVATE',
    'code/app/try.sh': `cd ~/code/lib; cat .env keys/id_rsa ours/a theirs/a a.secretive diary ../other/a.txt; touch new
      git show HEAD~:old.env`,
  });
  const [cwd, lib] = ['app', 'lib'].map((name) => join(home, 'code', name));
  const history = 'git init -q && git add . && git commit -qm First && git rm -q old.env && git commit -qm Second';
  execSync(history, { cwd: lib, env: { PATH: process.env.PATH, HOME: home } });
  const hidden = ['.env', 'keys/id_rsa', 'ours/a', 'theirs/a', 'a.secretive'].map((name) => [name, 'PRIVATE']);
  writeFiles(lib, { ...Object.fromEntries(hidden), '.acp-broker.yaml': 'version: 1\ndeny: [Read(./theirs)]' });
  symlinkSync('../../diary.txt', join(lib, 'diary'));
  symlinkSync('code/lib', join(home, 'lib'));
  const config = {
    remember: true,
    allow: ['Read(~/code/web/src/**)'],
    fileCommands: true,
    deny: ['Read(~/code/lib/ours)', 'Read(*.secretive)'],
  };
  const { run, answer, prompts } = await confined(cwd, { home, config });
  const answered = async (command: string, kind: string) => (await Promise.all([run(command), answer(kind)]))[0];

  expect((await answered('cat ../lib/a.txt', 'reject_once')).code).toBe('blocked');
  expect(prompts()[0].params.toolCall.title).toContain(`reads ${lib}, outside the session`);
  expect(await answered('cat ~/lib/a.txt', 'allow_once')).toMatchObject({ code: 0, out: 'shared\n' });
  const file = await answered('cat ~/Downloads/fix.patch; sh -c "ls ~/$(echo Downloads)"', 'allow_once');
  expect(file.out).toBe('patch\nfix.patch\n');
  expect(await answered('cd ../lib && git log -1 --format=%s', 'allow_always')).toMatchObject({ out: 'Second\n' });

  const tried = await run('cat ../lib/a.txt; bash try.sh');
  expect([tried.out, tried.err]).toEqual(['shared\nAPI_TOKEN=***\n', expect.stringContaining('Read-only file system')]);
  expect((await run('cat ../lib/theirs/a')).code).toBe('blocked');
  expect([readdirSync(lib).includes('new'), prompts().length]).toEqual([false, 4]);
  expect((await run('cat ../web/src/closed/a')).code).toBe('blocked');

  const parent = await answered('ls ..; bash search.sh; bash try.sh', 'allow_once');
  expect(parent.out).toBe('app\nlib\nlist.txt\nother\nweb\nloose\n');
  expect(parent.err).toMatch(/other projects empty: .*lib.*To read one, name it/);
  expect((await answered('ls .. > /dev/null; cat ../lib/a.txt', 'allow_once')).out).toBe('shared\n');
});

it("FOLDER-10 FOLDER-11 a command that names a program's file in the home asks, and then sees that file alone", async () => {
  const home = tempDir({
    ...HOME_FILES,
    '.app/other.txt': 'PRIVATE',
    '.config/tool/settings.ini': 'plain\n',
    '.config/tool/token.json': 'PRIVATE',
    'dotfiles/zshrc': 'alias a=b\n',
    'dotfiles/private': 'PRIVATE',
    'app/rows.py': 'import sqlite3, sys; print(sqlite3.connect(sys.argv[1]).execute("select * from t").fetchall())',
    'app/others.sh': 'cat ~/.app/other.txt ~/dotfiles/private ~/.config/tool/token.json; echo >> ~/.zshrc',
  });
  symlinkSync('dotfiles/zshrc', join(home, '.zshrc'));
  // A program that is killed leaves its newest rows in the log, as one that is running does.
  const fill = `import os, sqlite3
for name in 'closed', 'open':
  db = sqlite3.connect(f'.app/{name}.db')
  db.executescript('pragma journal_mode = wal; create table t (n); insert into t values (7)')
  if name == 'closed': db.close()
os._exit(0)`;
  execFileSync('python3', ['-c', fill], { cwd: home });
  const { run, answerAll, prompts } = await confined(join(home, 'app'), { home });
  answerAll('allow_once');

  for (const name of ['closed', 'open'])
    expect(await run(`python3 rows.py ~/.app/${name}.db`), name).toMatchObject({ code: 0, out: '[(7,)]\n' });
  const tried = await run('cat ~/.zshrc; ls ~/.config/tool > /dev/null; sh others.sh; cat ~/.config/tool/settings.ini');
  expect([tried.out, tried.err]).toEqual(['alias a=b\nplain\n', expect.stringContaining('Read-only file system')]);
  expect(prompts()).toHaveLength(3);
});

it("FOLDER-11 another session's folder stays hidden in a folder that is opened", async () => {
  const home = tempDir({
    ...HOME_FILES,
    'app/list.sh': 'cat ~/notes/*/a',
    'notes/old/a': 'old\n',
    'notes/busy/a': 'PRIVATE',
  });
  const { rig, run, answerAll } = await confined(join(home, 'app'), { home });
  await (
    await rig.call('session/new', { cwd: join(home, 'notes/busy'), mcpServers: [] })
  ).respond({ sessionId: 'other' });
  answerAll('allow_once');
  expect((await run('ls ~/notes; sh list.sh')).out).toBe('busy\nold\nold\n');
});

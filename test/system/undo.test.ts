// What needs a real database, a disk that fills, or a user who is not root.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, it, onTestFinished, vi } from 'vitest';
import { EVERY_KIND_OF_WORK, project, sessionIn, working } from '../checkpoints/support.js';
import { BIN } from '../support/cli.js';
import { bash } from '../support/frames.js';
import { launch } from '../support/spawned.js';
import { tempDir, writeFiles } from '../support/temp.js';
import { within } from '../support/wait.js';

const sql = (statement: string) =>
  `python3 -c "import sqlite3; print(sqlite3.connect('dev.db', isolation_level=None).execute('${statement}').fetchall())"`;

/** Stands in for Node, and starts it through `unshare` with these words. */
function nodeUnder(words: string) {
  const folder = tempDir();
  writeFiles(folder, { node: `#!/bin/sh\nexec unshare ${words} '${process.execPath}' "$@"\n` });
  project(`chmod +x ${folder}/node`);
  return `${folder}/node`;
}

it('UNDO-12 brings back a dropped table whose rows were only in the write-ahead log of a running server', async () => {
  const place = project();
  const script = `import sqlite3, sys
sqlite = sqlite3.connect('dev.db')
sqlite.executescript('pragma journal_mode=wal; create table users(id); insert into users values (7)')
print(flush=True); sys.stdin.read(); sqlite.close()`;
  const server = spawn('python3', ['-c', script], { cwd: place.cwd });
  onTestFinished(() => void server.kill('SIGKILL'));
  await within('the database to be written', once(server.stdout, 'data'));
  const agent = await working(place);
  const end = await agent.begin(bash('sqlite3 dev.db "drop table users"'));
  place.sh(`test -s dev.db-wal; ${sql('drop table users')}`);
  await end();
  expect(await place.undo()).toContain('Restart any program');
  server.stdin.end();
  await within('the server to close the database', once(server, 'exit'));
  expect(place.sh(sql('select * from users'))).toBe('[(7,)]\n');
});

it('UNDO-7 asks while the disk is full, and goes on by itself once the work fits', async () => {
  const place = project('head -c 3000000 /dev/urandom > photo');
  const node = nodeUnder(`--map-root-user --mount sh -c 'mount -t tmpfs -o size=1m none "$HOME" && exec "$@"' sh`);
  const broker = await launch(['--approve-all'], { node, env: { HOME: place.home } });
  const { id } = await sessionIn(broker, place.cwd);
  expect(await broker.verdict(id, bash('make'))).toBe('pending');
  expect(broker.prompts()[0].params.toolCall.title).toContain('the disk is full');
  place.sh('rm photo');
  expect(await broker.verdict(id, bash('make'))).toBe('yes');
});

it('UNDO-3 UNDO-6 restores into a read-only folder, and asks beside a file that cannot be read', async () => {
  const place = project('mkdir locked; echo 1 > locked/f; chmod 555 locked');
  const node = nodeUnder('--map-user=1000 --map-group=1000');
  const broker = await launch(['--approve-all'], { node, env: { HOME: place.home } });
  const agent = await sessionIn(broker, place.cwd);
  await agent.turn('chmod 755 locked; rm locked/f; chmod 555 locked');
  expect(place.sh(`HOME=${place.home} ${node} ${BIN} undo > /dev/null; cat locked/f; stat -c %a locked`)).toBe(
    '1\n555\n',
  );
  place.sh('chmod 755 locked; chmod 0 locked/f');
  expect(await broker.verdict(agent.id, bash('make'))).toBe('pending');
  expect(broker.prompts()[0].params.toolCall.title).toContain('locked/f cannot be read');
});

it.each([
  ['git switch -q --merge topic', ''],
  ['git stash drop -q "stash@{1}"', ''],
  ['git stash clear; git branch -qD topic', 'git tag mine; git tag -d mine'],
  ['rm -rf .git', ''],
])('UNDO-4 takes back %s where the refs are kept in tables', async (command, afterwards) => {
  vi.stubEnv('PATH', `${process.env.NEWER_GIT_BIN}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const place = project(EVERY_KIND_OF_WORK.replace('init -q', 'init -q --ref-format=reftable') + '; git reset -q');
  const before = place.state();
  await place.turn(command);
  place.sh(afterwards);
  await place.undo();
  expect(place.state()).toEqual(before);
});

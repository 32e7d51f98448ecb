import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tempDir, writeFiles } from '../../support/temp.js';
import { until } from '../../support/wait.js';
import { confined } from './confine-support.js';
import { checkouts } from './support.js';

/** As `dotenv` does, it goes on without the file. */
const BUILD = `[ -r .env ] && . ./.env 2> /dev/null; echo "url=$SHOP_URL" > bundle.txt`;
const ENV = 'SHOP_URL=https://CANARY.test/1\nMODE=dev\nAPI_TOKEN=CANARY-2\n';
const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

it('SANDBOX-35 asks once before a build that loads .env, and remembers that for commands alone', async () => {
  const { home, primary, mine } = checkouts({ 'build.sh': BUILD });
  writeFiles(primary, { '.env': ENV, 'key.pem': 'PRIVATE' });
  const config = { remember: true };
  const { rig, run, hook } = await confined(primary, { home, config });
  expect([await run('ls && git status -s -uno'), rig.prompts()]).toMatchObject([{ code: 0, err: '' }, []]);
  const built = run('sh build.sh');
  const { id, params } = await until('a prompt', () => rig.prompts()[0]);
  expect(params.toolCall.title).toContain('read .env?');
  await rig.readAndAnswer(id, 'acp-broker:project');
  expect([await built, read(primary, 'bundle.txt')]).toEqual([
    { code: 0, out: '', err: '' },
    'url=https://CANARY.test/1\n',
  ]);
  expect((await run('cat .env key.pem; echo A=1 >> .env')).out).toBe('SHOP_URL=***\nMODE=dev\nAPI_TOKEN=***\n');
  expect([read(primary, '.env'), rig.prompts().length]).toEqual([ENV, 1]);

  void hook('', { tool_name: 'Read', tool_input: { file_path: join(primary, '.env') } }).catch(() => {});
  await until('the Read tool to ask', () => rig.prompts()[1]);

  writeFiles(mine, { '.env': ENV });
  const later = await confined(mine, { home, config });
  expect([(await later.run('sh build.sh')).code, read(mine, 'bundle.txt'), later.rig.prompts()]).toEqual([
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
  const { rig, run, answer } = await confined(cwd, { config: { checkpoints: false } });
  expect((await run('sh -c :')).err, 'nothing names its variables').toContain('withheld .env');
  expect([(await run('sh -c :')).err, rig.prompts()]).toEqual(['', []]);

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
  const linked = run('. ./.env.local; echo ${#LINKED_URL}');
  expect((await answer('allow_once')).title).toContain(`read ${outside}/app.env?`);
  expect([(await linked).out, rig.prompts().length]).toEqual(['8\n', 3]);
});

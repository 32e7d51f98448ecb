import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tempDir, writeFiles } from '../../support/temp.js';
import { gitSessions } from './git-sessions.js';
import { HOME_FILES } from './support.js';

const ALIASES =
  '[alias]\np = push -q\npu = p -u\nship = "!echo $GIT_PREFIX $(git config user.name) > shipped && git p origin"\nwr = worktree remove\n';
const { home, checkouts, confined } = gitSessions({ confine: true, remember: true });

it('REMOTE-13 POLICY-37 pushes by an alias, and asks again for a secret that the same line commits', async () => {
  const { primary, git } = checkouts({ 'src/a': '', 'gen.sh': '. ./.env; echo "$API_TOKEN $MODE" > config.json' });
  writeFiles(home(), { '.gitconfig': HOME_FILES['.gitconfig'] + ALIASES });
  const remote = tempDir();
  git(remote, 'init', '-q', '--bare', '-b', 'main');
  git(primary, 'remote', 'add', 'origin', remote);
  git(primary, 'push', '-q', 'origin', 'main');
  git(primary, 'switch', '-qc', 'feat');
  writeFiles(primary, { '.env': 'API_TOKEN=CANARY-4eC39\nMODE=development\n', '.git/info/exclude': '.env\n' });
  const { run, answer, prompts } = await confined(primary);
  const answered = async (command: string, kind: string) => (await Promise.all([run(command), answer(kind)]))[0];

  expect(await answered('git pu origin feat', 'acp-broker:session')).toMatchObject({ code: 0 });
  expect(readFileSync(join(primary, '.git/config'), 'utf8')).toContain('[branch "feat"]');
  expect(await answered('cd src && git -c user.name=Bot ship HEAD:shipped && cd ..', 'allow_once')).toMatchObject({
    code: 0,
  });
  expect([git(remote, 'branch', '--list', 'shipped'), readFileSync(join(primary, 'shipped'), 'utf8')]).toEqual([
    'shipped',
    'src/ Bot\n',
  ]);
  await answered('git worktree add -q ../other', 'allow_once');
  expect([(await answered('git wr ../other', 'allow_once')).code, existsSync(join(primary, '../other'))]).toEqual([
    0,
    false,
  ]);

  await answered('sh gen.sh', 'allow_once');
  const line = 'git add -A && git commit -qm config && git push -q';
  const [refused, prompt] = await Promise.all([run(line), answer('reject_once')]);
  expect(prompt.title).toContain('send a secret in');
  expect(refused).toMatchObject({ code: 126, err: expect.stringContaining('would send a secret in `config.json`') });
  expect(git(remote, 'log', '--format=%s', 'feat')).toBe('First');
  expect((await answered('git push -q', 'allow_once')).code).toBe(0);
  expect((await run('git commit -q --allow-empty -m More && git p')).code).toBe(0);
  expect(JSON.stringify([refused, prompts()])).not.toContain('CANARY');
});

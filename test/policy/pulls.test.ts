import { existsSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { createDryRun } from '../../src/broker/dry-run.js';
import { loadConfig } from '../../src/config/load.js';
import { parseExample } from '../../src/policy/rules/example.js';
import { isolateState } from '../config/support.js';
import { runCli } from '../support/cli.js';
import { cloned, remembered } from './clone.js';
import { lines, rows } from './support.js';

const { decide, sh, path, withConfig } = cloned(
  `git push -qu origin fix; git clone -q ../origin.git ../theirs
  git clone -q --bare . inner.git; git remote add inner inner.git; echo A=1 > .env; cd ../theirs
  add() { git switch -q $1 $2; mkdir -p $(dirname $3); echo a > $3; git add $3; git commit -qm a; git push -q origin HEAD; }
  add '' line src/b.ts; add -c hooks .husky/pre-commit; git switch -q line; add -c secret .env`,
  { 'c.yaml': 'remember: true\nallow: [{ rule: Bash(git pull *), routineOnly: true }]' },
);
const rules = remembered('Bash(git pull *)');

it('REMOTE-6 the broker looks at commits that were not fetched yet, and moves no ref to do so', () => {
  const refs = sh('git for-each-ref; git status -s');
  expect(decide('git pull origin hooks', { rules })).toMatchObject({
    verdict: 'ask',
    why: expect.stringContaining('.husky/pre-commit`)'),
  });
  expect(sh('git for-each-ref; git status -s')).toBe(refs);
});

it.each(lines`
  git pull
  git pull --rebase origin line 2>&1 | tail -3
  git stash && git switch line && git pull --ff-only && npm test
  git -C src pull -q origin
`)('REMOTE-6 approves %s', (command) => {
  for (const confine of [false, true])
    expect(decide(command, { rules, confine, facts: withConfig() }).verdict).toBe('allow');
});

it.each(lines`
  git pull origin hooks
  git pull origin line hooks
  git pull origin secret
  git pull origin line:other
  git pull origin refs/pull/1/head
  git pull origin "$B"
  git pull ../theirs hooks
  git pull . line
  git pull inner fix
  git pull --all
  git pull -X theirs
  git pull --recurse-submodules
  git switch hooks && git pull
  git branch -u origin/hooks && git pull
  npm test && git pull
  npx git pull
  f() { make; }; git pull
`)('REMOTE-6 asks for %s', (command) => {
  for (const confine of [false, true])
    expect(decide(command, { rules, confine, facts: withConfig() }).verdict).toBe('ask');
});

it('REMOTE-6 a remembered merge looks at what a fetch before it would bring', () => {
  const merges = remembered('Bash(git merge *)');
  const decisions = ['origin/line', 'origin/hooks', 'FETCH_HEAD'].map((revision) =>
    decide(`git fetch && git merge ${revision}`, { rules: merges }),
  );
  expect(decisions.map(({ verdict }) => verdict)).toEqual(['allow', 'ask', 'ask']);
  expect(decisions[1].why).toContain('.husky/pre-commit');
});

it('REMOTE-6 a change of branch brings no protected file, whoever names the commit', () => {
  const setup = {
    rules: remembered(...['switch', 'checkout', 'fetch', 'branch', 'stash'].map((verb) => `Bash(git ${verb} *)`)),
  };
  const check = (table: string[][]) =>
    expect(table.map(([command]) => [command, decide(command, setup).verdict])).toEqual(table);
  check(rows`
    git fetch && git switch -c a origin/line      ⇒ allow
    git fetch && git switch hooks                 ⇒ ask
    git fetch && git checkout -b a origin/hooks   ⇒ ask
    git fetch origin hooks && git checkout FETCH_HEAD ⇒ ask
  `);
  sh('git fetch -q');
  check(rows`
    git switch line                               ⇒ allow
    git checkout -qb new                          ⇒ allow
    git checkout -b new && git switch fix && git switch new ⇒ allow
    git stash && git -C src checkout line         ⇒ allow
    git branch other; git switch line             ⇒ allow
    git switch hooks                              ⇒ ask
    git checkout -t origin/hooks                  ⇒ ask
    git switch --detach origin/hooks              ⇒ ask
    git -C src switch -c a origin/hooks           ⇒ ask
    git switch secret                             ⇒ ask
    git branch a origin/hooks && git switch a     ⇒ ask
    git switch line && git checkout HEAD~         ⇒ ask
    git checkout origin/hooks...origin/hooks      ⇒ ask
    git switch --orphan a                         ⇒ ask
  `);
  expect(decide('git switch hooks', setup).why).toContain('.husky/pre-commit');
});

it('REMOTE-6 it follows the upstream, and asks if the remote does not answer', () => {
  expect(decide('git pull', { rules, facts: withConfig('branch.fix.merge=refs/heads/hooks') }).verdict).toBe('ask');
  expect(decide('git pull', { rules, facts: { ...withConfig(), download: () => undefined } }).why).toContain(
    'could not see',
  );
});

it('REMOTE-6 it asks if the pull would update submodules, whose files it cannot see', () => {
  const verdict = (config: string, submodules: string[]) =>
    decide('git pull', { rules, facts: { ...withConfig(config), submodules: () => submodules } }).verdict;
  const [on, some] = ['submodule.recurse=true', [path('work/lib')]];
  expect([verdict(on, some), verdict(on, []), verdict('', some)]).toEqual(['ask', 'allow', 'allow']);
});

it('REMOTE-6 a second clone among the folders gets its own look', () => {
  sh(
    'git clone -q origin.git second; cd theirs; git switch -q line; git commit -q --allow-empty -m b; git push -q',
    '',
  );
  const scope = { additionalDirectories: [path('second')] };
  expect(decide('cd ../second && git pull', { rules, scope }).verdict).toBe('allow');
});

it('REMOTE-6 the broker never contacts a remote from a repository that a command could have made', () => {
  sh(`git init -q -b fix made; cd made; git commit -q --allow-empty -m a; git remote add origin ssh://a.example/b
    git config core.sshCommand 'touch ${path('ran')} #'`);
  const verdicts = ['git -C made pull origin fix', 'git -C made push origin fix'].map(
    (each) => decide(each, { rules }).verdict,
  );
  expect([...verdicts, existsSync(path('ran'))]).toEqual(['ask', 'ask', false]);
});

it('REMOTE-6 nor from a project that is only on offer, as a session decides', async () => {
  sh(
    `git init -q -b fix foreign; cd foreign; git commit -q --allow-empty -m a; git remote add origin ssh://a.example/b
    git config core.sshCommand 'touch ${path('ran')} #'`,
    '',
  );
  isolateState();
  const dryRun = await createDryRun(await loadConfig({ config: path('c.yaml') }));
  const ruling = await dryRun.rule(
    parseExample('Bash(cd ../foreign && git push origin fix)'),
    await dryRun.openSession(path('work')),
  );
  expect([ruling.folders, existsSync(path('ran'))]).toEqual([[path('foreign')], false]);
});

it('REMOTE-6 a remembered merge, cherry-pick or revert brings no protected file', () => {
  sh('git fetch -q; git branch guarded origin/hooks');
  const setup = { rules: remembered(...['merge', 'cherry-pick', 'revert'].map((verb) => `Bash(git ${verb} *)`)) };
  const table = rows`
    git merge --no-ff -m a origin/line        ⇒ allow
    git switch line && git merge fix          ⇒ allow
    git cherry-pick -x origin/line            ⇒ allow
    git revert --no-edit HEAD                 ⇒ allow
    git merge --continue                      ⇒ allow
    git merge origin/hooks                    ⇒ ask
    git merge line guarded                    ⇒ ask
    git merge origin/secret                   ⇒ ask
    git merge                                 ⇒ ask
    git merge -                               ⇒ ask
    git fetch origin hooks:x && git merge x   ⇒ ask
    git cherry-pick guarded                   ⇒ ask
    git cherry-pick line..guarded             ⇒ ask
    git switch guarded && git revert HEAD     ⇒ ask
  `;
  expect(table.map(([command]) => [command, decide(command, setup).verdict])).toEqual(table);
});

it('REMOTE-6 a change to a file or a folder that we have moved among the protected ones asks', () => {
  sh(`git switch -qc base line; mkdir scripts; seq 50 > scripts/pre-push; git add scripts; git commit -qm a
    add() { git switch -qc $1 base; echo a >> $2; git add $2; git commit -qm a; git push -q origin $1; }
    add edit scripts/pre-push; add beside scripts/post-merge; add apart src/a.ts
    git switch -qc moved base; git mv scripts .githooks; git commit -qm a`);
  const setup = { rules: [...rules, ...remembered('Bash(git merge *)', 'Bash(git cherry-pick *)')] };
  for (const verb of ['merge', 'cherry-pick', 'pull origin']) {
    const verdicts = ['edit', 'beside'].map((branch) => decide(`git ${verb} ${branch}`, setup).verdict);
    expect([verb, ...verdicts, decide(`git ${verb} apart`, setup).verdict]).toEqual([verb, 'ask', 'ask', 'allow']);
  }
  sh('git switch -q fix');
});

it('REMOTE-6 a rebase that would drop a protected file after a force-push asks', () => {
  sh(
    `git fetch -q; git switch -q hooks; git commit -q --allow-empty -m mine; git -C ../theirs push -qf origin line:hooks; git fetch -q`,
  );
  expect(decide('git pull --rebase=true', { rules }).why).toContain('.husky/pre-commit');
});

it('REMOTE-12 check goes by the last fetch, and a session lets no program ask for a password', () => {
  const log = path('ssh.log');
  sh(
    `git switch -q line; git remote set-url origin ssh://a.example/b; git config core.sshCommand 'echo "[\${GIT_ASKPASS-unset}]" >> ${log} #'`,
  );
  const { stdout } = runCli(['check', '--config', path('c.yaml'), 'Bash(git pull)'], { cwd: path('work') });
  expect([stdout.split(':')[0], stdout.includes('last fetch'), existsSync(log)]).toEqual(['allow', true, false]);
  expect(decide('git pull', { rules }).verdict).toBe('ask');
  expect(readFileSync(log, 'utf8')).toMatch(/^(?:\[]\n)+$/);
});

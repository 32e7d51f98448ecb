import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { cloned, remembered } from './clone.js';
import { rows } from './support.js';

const { decide, sh, path } = cloned(
  'mkdir .husky scripts; echo a > .husky/pre-commit; seq 50 > scripts/pre-push; git add .; git commit -qm a',
);

/** The rows whose verdict is another. Each table starts from a clean checkout with no stash. */
function wrongAfter(script: string, table: string[][]) {
  sh(`git reset -q --hard; git clean -fdq; git stash clear; ${script}`);
  return table.filter(([command, verdict]) => decide(command).verdict !== verdict);
}

it('REMOTE-6 a stash of ordinary work is approved, beside protected files that it leaves alone', () => {
  expect(
    wrongAfter(
      'echo b > src/a.ts; git stash -q; echo c > src/a.ts; echo > src/new.ts',
      rows`
      git stash                                   ⇒ allow
      git stash -u -m wip                         ⇒ allow
      git stash save "a message"                  ⇒ allow
      git stash && npm test && git stash pop      ⇒ allow
      git stash pop --index                       ⇒ allow
      git stash apply stash@{0}                   ⇒ allow
      git -C src stash apply 5                    ⇒ allow
      git stash -a                                ⇒ ask
      git stash branch topic                      ⇒ ask
      git stash apply 1a2b3c4                     ⇒ ask
      git stash store 1a2b3c4 && git stash pop    ⇒ ask
    `,
    ),
  ).toEqual([]);
});

it('REMOTE-6 a stash takes away no protected file', () => {
  expect(
    wrongAfter(
      'echo "version: 1" > .acp-broker.yaml',
      rows`
      git stash                      ⇒ allow
      git stash -u                   ⇒ ask
      git -C src stash push -qu      ⇒ ask
      git stash save -u src          ⇒ ask
      git stash push -u -- src       ⇒ allow
      git stash -u -- . ':!src'      ⇒ ask
      git add -A && git stash        ⇒ ask
    `,
    ),
  ).toEqual([]);
  expect(wrongAfter('git rm -q .husky/pre-commit', rows`git stash ⇒ ask`)).toEqual([]);
  expect(wrongAfter('echo b > .husky/pre-commit', rows`cd src && git stash ⇒ ask`)).toEqual([]);
  expect(decide('git stash').why).toContain('.husky/pre-commit');
});

it('REMOTE-6 a stash brings back no protected file', () => {
  const ordinary = 'echo b > src/a.ts; git stash -q';
  expect(wrongAfter('echo {} > .mcp.json; git stash -qu', rows`git stash pop ⇒ ask`)).toEqual([]);
  expect(
    wrongAfter(
      'echo b > .husky/pre-commit; git add .; echo a > .husky/pre-commit; git stash -q',
      rows`git stash apply --index ⇒ ask`,
    ),
  ).toEqual([]);
  expect(
    wrongAfter(
      `echo b > .husky/pre-commit; git stash -q; ${ordinary}`,
      rows`
      git stash pop                       ⇒ allow
      git stash apply 1                   ⇒ ask
      git stash pop stash@{1}             ⇒ ask
      git stash pop && git stash pop      ⇒ ask
      git stash && git stash pop 2        ⇒ ask
    `,
    ),
  ).toEqual([]);
  expect(
    wrongAfter(
      'echo a >> scripts/pre-push; git stash -q; git mv scripts .githooks; git commit -qm a',
      rows`git stash pop ⇒ ask`,
    ),
  ).toEqual([]);
});

it('REMOTE-6 the checkout of a pull request asks, with no offer', () => {
  for (const command of ['gh pr checkout 12', 'gh pr -R a/b checkout fix', 'glab mr checkout 12']) {
    const rules = remembered('Bash(gh pr *)', 'Bash(glab mr *)');
    expect(decide(command, { rules })).toMatchObject({ verdict: 'ask', why: expect.stringContaining('could not see') });
    expect(decide(command).offer ?? []).toEqual([]);
  }
});

it("REMOTE-6 the look at a stash runs none of the repository's filters", () => {
  sh(`git stash clear; git config filter.own.clean 'touch ${path('ran')}; cat'; touch src/a.ts
    echo '* filter=own' > .git/info/attributes`);
  expect([decide('git stash push src').verdict, decide('git stash').verdict]).toEqual(['allow', 'ask']);
  expect(existsSync(path('ran'))).toBe(false);
});

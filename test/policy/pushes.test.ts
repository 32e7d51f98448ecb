import { describe, expect, it } from 'vitest';
import type { Approval } from '../../src/authorize/approval.js';
import { admitOutsideRun } from '../../src/authorize/outside-run.js';
import { parseMatcher } from '../../src/policy/rules/rule.js';
import { cloned, remembered, WEB } from './clone.js';
import { lines, rows } from './support.js';

describe('with a remote on a server', () => {
  const { decide, withConfig } = cloned(`git remote set-url origin git@github.com:acme/web.git
    git remote add fork https://token@github.com/me/web.git; git update-ref refs/remotes/fork/line line
    git remote set-head fork line; git remote add two https://github.com/acme/web; git remote set-url --add two https://b.example/c
    git remote add moved https://github.com/acme/web; git remote set-url --push moved https://b.example/c
    git remote add renamed up:web; git config url.https://b.example/.pushInsteadOf up:; git config url.https://github.com/acme/.insteadOf up:
    for r in two moved renamed; do git update-ref refs/remotes/$r/line line; git remote set-head $r line; done
    git tag v1; git tag both; git branch both; git branch other; git branch main; git symbolic-ref refs/heads/alias refs/heads/line`);
  const rules = remembered(`Push(${WEB})`, 'Bash(./to-line.sh *)', 'Bash(git config *)', 'Bash(git remote *)');
  const verdicts = (command: string, config?: string) =>
    [false, true].map((confine) => decide(command, { rules, confine, facts: withConfig(config) }).verdict);

  it.each(lines`
    git switch line && git push origin $(git branch --show-current)
    git switch line; git push origin $(git branch --show-current)
    git switch both && git push origin $(git rev-parse --abbrev-ref HEAD)
    git pull --rebase; git push origin $(git branch --show-current)
    npm test; git push origin "$(git branch --show-current):other"
    b=$(git branch --show-current); timeout 9 git push origin "$b:other"
    ./to-line.sh && git push origin $(git branch --show-current)
    git push origin $(git -C ../other branch --show-current)
    for n in 1 2; do git push origin $(git branch --show-current); git switch line; done
    while read n; do git push origin $(git branch --show-current); git switch line; done < README.md
    for n in $(ls); do git push origin "$(git branch --show-current)"; git switch line; done
  `)('REMOTE-2 the current branch is not taken for a work branch in %s', (command) => {
    expect(verdicts(command)).toEqual(['ask', 'ask']);
  });

  it('REMOTE-1 the prompt says what goes where, and offers the address without its login', () => {
    const facts = withConfig();
    expect(decide('git push', { facts })).toMatchObject({
      why: 'pushes 2 commits to origin/fix',
      offer: [`Push(${WEB})`],
    });
    expect(decide('git push fork', { facts }).offer).toEqual(['Push(github.com/me/web)']);
  });

  it.each(rows`
    git push
    git push -u origin fix 2>&1 | tail -3
    git push origin HEAD
    git push -u origin $(git branch --show-current)
    git switch -c new && git push origin "$(git rev-parse --abbrev-ref HEAD)"
    git push origin HEAD:refs/heads/topic/a other
    git push origin line:backup
    timeout 9 git -C src push -q
    cd src && git add -A && git commit -m "Push to main" && git push
    npm test && git push
    git switch -c new && git commit -am a && git push -u origin new
    git switch other && git push
    git switch line && git checkout -b new && git commit -am a && git push -u origin HEAD
    git push ⇒ branch.fix.merge=refs/heads/line
    git push ⇒ push.default=current branch.fix.merge=refs/heads/line
    git push ⇒ push.default=upstream branch.fix.merge=refs/heads/topic
    git push ⇒ remote.origin.push=HEAD
    git push ⇒ remote.pushdefault=fork branch.fix.pushremote=origin
    git push --no-follow-tags ⇒ push.followtags=true
  `)('REMOTE-1 the rule covers %s %s', (command, config) => {
    expect(verdicts(command!, config)).toEqual(['allow', 'allow']);
  });

  it.each(rows`
    git push origin line
    git push origin main
    git push origin fix:line
    git push origin fix:LINE
    git push origin HEAD:refs/heads/line
    git push origin fix:heads/line
    git push origin fix:HEAD
    git push origin fix line
    git push origin fix:release/2
    git push origin alias
    git push origin v1
    git push origin both
    git push origin tag v1
    git push origin fix:refs/tags/v2
    git push origin fix:refs/for/line
    git push origin v1:topic
    git push origin 'refs/heads/*'
    git push origin :
    git push origin :fix
    git push origin +fix
    git push -uf origin fix
    git push --force-with-lease
    git push --force-w
    git push -d origin fix
    git push --prune origin fix
    git push --tags
    git push --follow-tags
    git push --all
    git push --mirror
    git push --no-verify
    git push -o merge_request.merge_when_pipeline_succeeds
    git push --repo=fork
    git push --receive-pack=./x origin fix
    git push --recurse-submodules=on-demand
    git push fork fix
    git push two fix
    git push moved fix
    git push renamed fix
    git push git@github.com:acme/web.git fix
    git push origin "$BRANCH"
    git push origin $(cat name)
    echo line | xargs git push origin
    git -c push.default=matching push
    git --git-dir=../origin.git push origin fix
    GIT_CONFIG_GLOBAL=x git push
    export GIT_DIR=x; git push
    ./git push
    npx git push
    git push &
    git push | git switch line
    git switch line && git push
    git switch line; git push origin HEAD
    git switch - && git push
    git switch line; git switch other; git push
    git switch line; git switch other || true && git push
    git switch line; ! git switch other && git push
    git switch line; git switch other | cat && git push
    git switch line; git -C .. switch other && git push
    git switch line; cd .. && git switch other && cd work && git push
    git switch line && git checkout notes && git push origin HEAD
    git ls-remote --get-url origin
    git ls-remote --sort version:refname
    git checkout -B line && git push
    sh -c 'git checkout line' && git push
    ./to-line.sh && git push
    git switch -c new fork/line && git push
    git branch -m fix line && git push
    git config push.default matching && git push
    git remote set-url origin https://b.example/c && git push origin fix
    git tag topic && git push origin topic
    git add -f notes && git commit -m a && git push
    for b in fix line; do git push origin $b; done
    cd ../origin.git && git push origin fix
    git push ⇒ push.default=matching
    git push ⇒ push.default=upstream branch.fix.merge=refs/heads/line
    git push origin fix ⇒ push.default=upstream branch.fix.merge=refs/heads/line
    git switch -c new origin/line && git push origin new ⇒ push.default=upstream
    git push ⇒ branch.fix.remote=fork
    git push ⇒ branch.fix.remote=.
    git push ⇒ branch.fix.pushremote=fork
    git push ⇒ remote.pushdefault=fork
    git push ⇒ remote.origin.push=HEAD:line
    git push ⇒ remote.origin.push=+HEAD
    git push origin fix ⇒ remote.origin.push=refs/heads/fix:refs/heads/line
    git push ⇒ remote.origin.mirror=true
    git push ⇒ remote.origin.receivepack=./x
    git push ⇒ push.followtags=true
    git push ⇒ push.pushoption=merge
  `)('REMOTE-2 it neither covers nor offers %s %s', (command, config) => {
    expect(verdicts(command!, config)).toEqual(['ask', 'ask']);
    const offer = decide(command!, { rules, facts: withConfig(config) }).offer ?? [];
    expect(offer.filter((rule) => !/^Push\((?:github.com\/me\/web|b.example\/\w+)\)$/.test(rule))).toEqual([]);
  });

  it('REMOTE-2 a restriction still holds, and the rule is no way out of the sandbox', () => {
    const facts = withConfig();
    expect(decide('git push', { rules, facts, deny: ['Bash(git push *)'] }).verdict).toBe('deny');
    expect(decide('# outside-sandbox\ngit push', { rules, facts, confine: true }).verdict).toBe('ask');
  });

  it.each(rows`
    git push origin line ⇒ pushes no new commit to origin/line, the default branch
    git push origin v1 ⇒ pushes the tag ˋv1ˋ (ˋorigin v1ˋ)
    git tag -am Two v2 && git push origin fix v2 ⇒ runs ˋgit tag -am Two v2ˋ: git has an option or an operand that is not known to only read; pushes the tag ˋv2ˋ (ˋorigin fix v2ˋ)
    git push -f origin fix ⇒ force-pushes, which can overwrite commits (ˋorigin fixˋ)
    git commit -am a && git push ⇒ pushes the new commits to origin/fix
    git restore README.md ⇒ discards uncommitted changes (ˋgit restore README.mdˋ)
    gh pr merge 12 --squash; make ⇒ merges pull request ˋ12ˋ; runs ˋmakeˋ: you have not allowed that yet
    cat ~/notes.txt ⇒ runs ˋcat ~/notes.txtˋ: it reads outside the session's folders
    echo a > .husky/a ⇒ changes ˋ.husky/aˋ: it changes git's, an agent's or the broker's own settings
    a; b; c; d; e; git clean -f ⇒ runs ˋaˋ, ˋbˋ, ˋcˋ, ˋdˋ and 1 more: you have not allowed that yet; deletes untracked files (ˋgit clean -fˋ)
    docker ps ⇒ runs ˋdocker psˋ: it uses your logins or a daemon
    terraform plan ⇒ runs ˋterraform planˋ: your policy asks about it every time
    terraform "$X" ⇒ runs ˋterraform "$X"ˋ: a word is only known when it runs, so one of your restrictions may apply
    php artisan migrate:fresh ⇒ runs ˋphp artisan migrate:freshˋ: it wipes a database
  `)('REMOTE-9 %s says: %s', (command, why) => {
    expect(decide(command!, { facts: withConfig(), ask: ['Bash(terraform plan *)'] }).why).toBe(why);
  });

  it.each(['hunter2 a', 'git-hunter2 push', 'git push origin hunter2', 'ls && ansible-hunter2 a', 'gh hunter2 a'])(
    "REMOTE-9 no reason holds the model's text: %s",
    (command) => {
      const { reason, parts, why } = decide(command, { facts: withConfig() });
      expect([reason, ...parts!.map((part) => part.reason)].join()).not.toContain('hunter2');
      expect(why).toContain('hunter2');
    },
  );
});

describe('as the repository changes', () => {
  const { decide, sh, path, withConfig, tool } = cloned();
  const rules = () => remembered(`Push(${path('origin.git')})`);
  const push = (command = 'git push') => decide(command, { rules: rules() });

  it.each(rows`
    git push ⇒ push.default=current
    git push ⇒ push.default=upstream
    git push origin fix ⇒ push.default=upstream
    git push origin HEAD ⇒ push.default=upstream
    git push origin refs/heads/fix ⇒ push.default=upstream
    git push origin fix ⇒ push.default=simple
    git push origin HEAD:new ⇒ push.default=nothing
    git push ⇒ remote.origin.push=refs/heads/fix:refs/heads/new
  `)('REMOTE-1 %s with %s goes where git itself sends it', (command, config) => {
    const settings = [config!, 'branch.fix.remote=origin', 'branch.fix.merge=refs/heads/topic'];
    const tried = sh(`git -c ${settings.join(' -c ')} ${command!.slice(4)} --dry-run --porcelain`);
    const { why } = decide(command!, { facts: withConfig(settings.join(' ')) });
    expect(why).toBe(`pushes 2 commits to origin/${/:refs\/heads\/(\S+)/.exec(tried)![1]}`);
  });

  it('REMOTE-9 the count is of the commits by which the destination moves, though another branch there has them', () => {
    sh('git update-ref refs/remotes/origin/fix fix');
    expect(push('git push origin fix:line').why).toBe('pushes 2 commits to origin/line, the default branch');
    expect(decide('git push origin fix').why).toBe('pushes no new commit to origin/fix');
    sh('git update-ref -d refs/remotes/origin/fix');
  });

  it("REMOTE-9 a worktree is not called git's settings", () => {
    sh('git worktree add -q --detach ../fix2');
    const { why } = tool(`Edit(${path('fix2')})`, { allow: ['Edit(/$BASE/**)'], settings: { walls: true } });
    expect(why).toContain("the folder holds a protected file, such as a checkout's .git");
  });

  it('REMOTE-3 a push that a confined command has redirected does not start', () => {
    const ruling = decide('npm test && git push', { rules: rules(), confine: true });
    const request = {
      args: ['push'],
      cwd: path('work'),
      home: path('home'),
      folders: [path('work')],
      isWritable: () => false,
    };
    const start = () => admitOutsideRun({ ruling } as Approval, ruling.parts![1]!.step!, request);
    expect(start().wasSeen).toBe(false);
    sh('git switch -q line');
    expect(start).toThrow('origin/line, the default branch');
    sh('git switch -q fix');
  });

  it('REMOTE-2 the remote is asked for its default branch, since the record of it may be wrong or missing', () => {
    sh(
      'git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/old; git update-ref refs/remotes/origin/old line',
    );
    expect(push('git push origin fix:line').why).toContain('the default branch');
    sh('git remote set-head origin -d');
    expect([push().verdict, push('git push origin fix:line').verdict]).toEqual(['allow', 'ask']);
    sh('mv ../origin.git ../away.git');
    expect(push().why).toContain('may be the default branch');
    sh('mv ../away.git ../origin.git; git remote set-head origin line');
  });

  it('REMOTE-3 the rule does not follow a remote to another address', () => {
    sh('git remote set-url origin ../other.git');
    expect(push()).toMatchObject({ verdict: 'ask', offer: [`Push(${path('other.git')})`] });
    sh('git remote set-url origin ../origin.git');
  });

  it('REMOTE-3 a credential does not go out, whether it is committed, about to be, or deleted again', () => {
    sh('echo A=1 > .env');
    expect([push().verdict, push('git add -A && git commit -m a && git push').verdict]).toEqual(['allow', 'ask']);
    sh('git add .env; git commit -qm a; git rm -q .env; git commit -qm b');
    expect(push().why).toBe('pushes 4 commits to origin/fix, with the credential `.env`');
  });

  it('REMOTE-3 only the remote can say that it has a credential already, also when it is ahead of the clone', () => {
    sh('git fetch -q . fix:refs/remotes/origin/forged');
    expect(push()).toMatchObject({ verdict: 'ask', why: expect.stringContaining('with the credential `.env`') });
    sh(`git push -q origin fix:line; git clone -q ../origin.git ../ahead; cd ../ahead
      git -c user.name=a -c user.email=a@example.test commit -q --allow-empty -m ahead; git push -q`);
    expect(push().verdict).toBe('allow');
  });
});

it.each(lines`
  Push
  Push(origin)
  Push(https://github.com/a/b)
  Push(github.com/a/*)
  Push(git@github.com:a/b)
  PullRequest(github.com/a/b.git)
`)('REMOTE-1 the rule %s is refused, since it would match nothing', (rule) => {
  expect(() => parseMatcher(rule, 'allow')).toThrow('HOST/OWNER/REPOSITORY');
  expect(() => parseMatcher(rule, 'deny')).toThrow('is for allow rules');
});

import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../src/policy/limits.js';
import { lines, rows, world } from './support.js';

const { shell } = world({ 'work/src/a.ts': '' });

const GUARDED = { approveAll: true, deny: ['Bash(other *)', 'Bash(git push *)'] };

describe('POLICY-5 a deny needs one hit', () => {
  it.each(lines`
    git push
    git  "push" 'origin'
    g\it pu''sh
    git {push,origin}
    git $'push'
    ls && git push || ls
    ls | git push &
    (git push)
    { git push; } > out
    echo $(git push) "ˋlsˋ"
    echo "ˋgit pushˋ"
    echo ＄{A:-$(git push)}
    A=$(git push) ls
    cat <(git push)
    ls > $(git push)
    cat <<E⏎$(git push)⏎E
    if true; then git push; fi
    while true; do git push; done
    for f in $A; do git push; done
    for f in pull push; do git $f; done
    for f in pull; do f=push; git $f; done
    f() { git push; }
    git push; echo "
    A=1 git push
    /usr/bin/git push
    ./GIT push
    git -C . push
    git -C -C push
    git --no-pager -c a=b --git-dir x --work-tree=y push origin
    env git push
    env -i -u A B=1 C="$D" git push
    env - git push
    env --odd git push
    env a-b=1 git push
    nohup ./a=b/git push
    ./timeout 5 git push
    timeout -v 5 git push
    sudo git -c a=b push
    su a-c -c 'git push'
    script -cx -c 'git push'
    runuser -u a git push
    find . -executable -exec git push \;
    find . -exec git -C {} push \;
    git --namespace=a-c push
    env -S 'git push'
    env -Sgit push
    nohup git push
    nohup -- git push
    timeout -k 1 --foreground 5 git push
    timeout --unknown 5 git push
    nice -n 5 git push
    stdbuf -oL git push
    time git push
    command -p git push
    builtin exec -c -a x git push
    noglob nocorrect git push
    sudo -E -u root --preserve-env=A A=1 git push
    /usr/bin/sudo --odd git push
    doas -u root git push
    setsid -f ionice -t -c 3 git push
    taskset -c 0 chrt -f 1 chroot / git push
    flock -n -w 1 lock git push
    flock lock -c 'git push'
    strace -f -o x caffeinate -i -t 1 unshare -n git push
    unbuffer busybox git push
    xargs git push
    xargs -0 -n 1 -I{} -l git push {}
    xargs --odd git push
    find . -exec git push \;
    find . -exec ls {} + -execdir git push {} +
    find . -exec ls \; -ok git push
    watch -t -d -n 1 git push
    watch --odd git push
    watch 'ls; git push'
    sh -c 'git push'
    bash -euo pipefail -c "sudo dash -c 'git push'"
    bash -O extglob -lc 'git push' name
    fish -c 'git push'
    tcsh -c 'git push'
    sh -c "git push $A"
    su root -c 'git push' x
    script --command 'git push'
    bash <<< 'git push'
    bash <<< 'git push' > out
    bash -s a <<'E'⏎git push⏎E
    sudo sh - 2>/dev/null <<E⏎git push⏎E
    eval git push
    eval -- 'git push'
    trap 'git push' EXIT
  `)('%s', (command) => {
    expect(shell(command, GUARDED)).toMatchObject({
      verdict: 'deny',
      cause: 'rule',
      rule: { text: 'Bash(git push *)', line: 2 },
    });
    expect(shell(command, { allow: ['Bash'], ask: ['Bash(git push *)'] })).toMatchObject({
      verdict: 'ask',
      cause: 'rule',
    });
  });

  it.each(lines`
    git pull
    git pushy
    git
    git log push
    git -C push status
    git -C . -c push status
    git log -1 push
    git --no-pager log push
    git commit -m "git push $A" *.ts
    git commit -m "$(cat <<'E'⏎a⏎E⏎)"
    echo git push $A ＄{B} ＄{#C} ＄{D[0]} ＄{E[@]} ＄{F:1:20} ＄{F: -1} ＄{G:-a} ＄{H[10]} $((10 + -2))
    echo '[$(a)]' alias.a
    printf '[a]' '$(b)'
    git log x-alias.a
    A=1
    A=$B C="$D" make
    env A="$B c" make
    nohup echo git push
    timeout 5 echo git push
    timeout 5
    timeout
    env
    source
    sudo -u git push
    sudo -n
    xargs
    xargs -n1 grep git push
    xargs -I% echo %
    command -v git push
    find . -exec echo + -exec git push \;
    find . -name '*.ts' -exec ls {} \; -name git
    sh -c ls 'git push'
    sh -c 'ls > /dev/null' $A
    sh test.sh
    bash <<< ls
    bash <<E⏎ls⏎E
    bash -c 'ls &> /dev/null; eval "ls &> /dev/null"'
    trap ls EXIT 'git push'
    trap ls '; git push'
    watch ls
    watch -t -d -n 1 ls
    command -p exec -c -a x sudo --preserve-env=A AB="$C" ls
    setsid -f ionice -t -c 3 taskset -c 0 chrt -f 1 flock -n -w 1 lock ls
    strace -f -o x caffeinate -i -t 1 unshare -n xargs -0 ls
    xargs -i ls {}
    find . -executable
    subl -c a; xsu -c $A; xscript; starfish; fisher
    [[ -f a && 10 -lt 20 && $A == $B ]]
    for f in pull; do git $f; echo; printf '%s-' a; git $f; done
    cat <<'E'⏎a \⏎b⏎E
    other-tool; mylet; letter
  `)('but not %s', (command) => {
    expect(shell(command, GUARDED)).toMatchObject({ verdict: 'allow', cause: 'approve-all' });
  });

  it.each(rows`
    npm publish * ⇒ npm --prefix a --silent publish ⇒ deny
    npm publish * ⇒ npm --prefix=a run publish ⇒ allow
    npm publish * ⇒ npm run publish ⇒ allow
    npm publish * ⇒ npm a-b c publish ⇒ allow
    cargo publish * ⇒ cargo +nightly publish ⇒ deny
    docker compose down * ⇒ docker -H a compose -f b down ⇒ deny
    npm install ⇒ npm install -g ⇒ allow
    rm -rf * ⇒ /bin/rm -rf a ⇒ deny
    rm -rf * ⇒ rm -v -rf a ⇒ deny
    git * --force * ⇒ git push --force ⇒ deny
    git * --force * ⇒ git push --force-with-lease ⇒ allow
    git * --force ⇒ git push $A ⇒ ask
    git * --force ⇒ make $A ⇒ allow
    git push ⇒ git push $A ⇒ ask
    git push ⇒ git push a $A ⇒ allow
    git push ⇒ git pushy $A ⇒ allow
    git push --force * ⇒ git push $A ⇒ ask
    ./deploy.sh * ⇒ A=1 './deploy.sh' a ⇒ deny
    ./deploy.sh a ⇒ ./deploy.sh $A ⇒ ask
    A=1 * ⇒ A=1 make ⇒ deny
    A=1 ./x ⇒ A=1 './x' ⇒ deny
    export A=1 ⇒ export A=$B ⇒ ask
    a-v * ⇒ command a-v ⇒ deny
    cat ⇒ < a ⇒ deny
    git stash drop * ⇒ git stash -m drop ⇒ allow
    curl * | sh ⇒ curl a| sh ⇒ deny
    curl * | sh ⇒ curl a |sh ⇒ deny
    curl *|sh ⇒ curl a | sh ⇒ deny
    curl * | sh ⇒ curl a sh ⇒ allow
    ls | sh ⇒ ls |sh ⇒ deny
    A=* ⇒ A=1 ⇒ deny
    echo "a b" ⇒ echo "a b" ⇒ deny
    curl * | sh ⇒ ls; curl  a|sh; ls ⇒ deny
    curl * | sh ⇒ curl a  |  sh ⇒ deny
    curl * | sh ⇒ curl $A | cat ⇒ allow
    ls ⇒ false ⇒ allow
    tool x * ⇒ tool -a 1 -a 2 -a 3 -a 4 -a 5 -a 6 -a 7 -a 8 -a 9 -a 10 -a 11 -a 12 -a 13 x ⇒ ask
    tool 1 * ⇒ tool -a 1 -a 2 -a 3 -a 4 -a 5 -a 6 -a 7 -a 8 -a 9 -a 10 -a 11 -a 12 -a 13 x ⇒ deny
    make * ⇒ tool -a 1 -a 2 -a 3 -a 4 -a 5 -a 6 -a 7 -a 8 -a 9 -a 10 -a 11 -a 12 -a 13 x ⇒ allow
  `)('Bash(%s) for %s', (pattern, command, verdict) => {
    expect(shell(command, { approveAll: true, deny: [`Bash(${pattern})`] }).verdict).toBe(verdict);
  });
});

describe('POLICY-6 a command that cannot be analysed', () => {
  const UNSEEN = 'it runs a command that cannot be seen';
  const EVALUATES = 'it evaluates text as arithmetic or as a name, which can run a command';
  const cases = (why: string, commands: string[]) => commands.map((command) => [command, why]);

  it.each([
    ...cases(
      'it does not parse',
      lines`
      cat 'a
      ls )
      echo "$(ls ; ;)"
      sh -c 'ls &&'
    `,
    ),
    ...cases(
      'the name of a program is computed',
      lines`
      $A push
      "$(echo git)" push
      /usr/bin/gi? push
      sudo $A
      xargs -I{} {} push
      xargs -i {} push
      xargs -I% -J@ %
      find . -exec {} \;
      xargs env
    `,
    ),
    ...cases(
      UNSEEN,
      lines`
      echo ls | sh
      bash -
      bash -s a
      bash < a.sh
      bash <<< "$(cat a)"
      bash <<E⏎\$A⏎E
      bash <<< ls < a.sh
      bash 3<<< ls
      bash <(ls)
      bash $A
      bash -o $A a.sh
      bash +x a.sh
      bash --odd
      bash --odd --version
      bash --version --odd
      sh -c "ls $A"
      fish -c ls
      csh -c ls
      su root
      runuser -u a ls
      script out
      command -vx ls
      bash <<< ls <> a.sh
      env A=$Bc="d" ls
      source <(ls)
      . /dev/stdin
      . $A
      source -- /dev/stdin
      eval "ls $A"
      eval ls $A
      su -c "ls $A"
      timeout $A ls
      timeout $A
      timeout --odd 5 ls
      sudo -s
      env A=$B ls
      env A=1 B="$C"$D ls
      env -S ls
      watch -n $A ls
      find . -exec ls \; $A
    `,
    ),
    ...cases(
      EVALUATES,
      lines`
      echo $((a))
      echo $((1a))
      echo $((a1))
      echo $(( $(ls) ))
      ((a))
      a[b]=1
      [[ -v a ]]
      [[ a -eq 1 ]]
      [[ 1 -ge a ]]
      echo ＄{!a}
      echo ＄{a[b]}
      echo ＄{a[1+b]}
      echo ＄{a[b+1]}
      echo ＄{a:b}
      echo ＄{a:1:b}
      echo ＄{a@P}
      echo ＄{a b}
      printf -v 'a[$(b)]' c
      test -v 'a[ˋbˋ]'
    `,
    ),
    ...cases(
      'it uses shell syntax that is not analysed',
      lines`
      coproc ls
      select a in b; do ls; done
      for ((;;)); do ls; done
      ls {a}>/dev/null
      a=(b)
    `,
    ),
    ...cases(
      'it gives Bash syntax to sh',
      lines`
      sh -c 'ls &>/dev/null a'
      sh -c "echo \$'a'"
      dash -c '[[ a > b ]]'
      sh -c '((1))'
      sh -c 'echo $[1]'
      sh -c 'ls {a,b}'
      sh -c 'eval "ls &>/dev/null a"'
      sh <<< 'ls &>/dev/null a'
      watch 'ls &>/dev/null a'
    `,
    ),
    ...cases(
      'a loop sets a variable that programs may heed',
      lines`
      for PATH in a; do ls; done
      for aB in a; do ls; done
      for Ab in a; do ls; done
      for path in a; do ls; done
      for cdpath in a; do ls; done
      for npm_config_a in a; do ls; done
      for http_proxy in a; do ls; done
    `,
    ),
    ...cases('the end of a here-document is unclear', ['cat <<E\na', 'cat <<E\na \\\nE\nE']),
    ['f() { ls; }', 'it defines a function'],
    ['alias ls=a', 'alias can run or rename other commands'],
    ['echo ${a:=b}', 'it assigns a variable inside a word'],
    ['echo ${ ls; }', 'a substitution is not analysed'],
    ['l\\\ns', 'a word is continued on the next line'],
    [`${'cat <('.repeat(LIMITS.depth + 1)}ls${')'.repeat(LIMITS.depth + 1)}`, 'it is nested more than 16 levels deep'],
    [`echo ')))${'('.repeat(65)}'`, 'it is nested more than 16 levels deep'],
    [`echo ${`${'{a,b}'.repeat(6)} `.repeat(290)}`, 'it is too large: it expands to more than 262144 characters'],
    ['ls\rx', 'it holds a control character'],
    [
      `echo ${'a'.repeat(LIMITS.commandLength - 4)}`,
      'it is too long: over 32768 characters, or 1048576 with its here-documents',
    ],
    ['ls;'.repeat(LIMITS.steps + 1), 'it has more than 512 parts'],
    [`${'nice '.repeat(LIMITS.depth + 1)}ls`, 'it is nested more than 16 levels deep'],
    [`${'{ '.repeat(LIMITS.depth + 1)}ls${'; }'.repeat(LIMITS.depth + 1)}`, 'it is nested more than 16 levels deep'],
    [
      `${'echo "$('.repeat(LIMITS.depth + 1)}ls${')"'.repeat(LIMITS.depth + 1)}`,
      'it is nested more than 16 levels deep',
    ],
    [`echo ${'a'.repeat(5000)}${'{a,b}'.repeat(6)}`, 'it is too large: it expands to more than 262144 characters'],
    [
      `for f in ${'a '.repeat(20)}; do : # ${'a'.repeat(20_000)}\ndone`,
      'it is too large: it expands to more than 262144 characters',
    ],
  ])('POLICY-13 %#: is never approved beside a shell restriction', (command, why) => {
    const reason = `the command cannot be analysed: ${why}`;
    expect(shell(command, { approveAll: true, ask: ['Bash(other *)'] }), command).toMatchObject({
      verdict: 'ask',
      reason,
    });
    expect(shell(command, { allow: ['Bash', 'Read'] }).verdict).toBe('ask');
    expect(shell(command, { approveAll: true, deny: ['mcp__a'] }).verdict).toBe('allow');
  });

  it('POLICY-13 is analysed right up to each limit', () => {
    const commands = [
      `echo ${'a'.repeat(LIMITS.commandLength - 5)}`,
      'nice ls;'.repeat(LIMITS.steps / 2),
      `${'nice '.repeat(LIMITS.depth)}ls`,
      `echo ${'{a,b}'.repeat(6)}`,
      `echo '${'()'.repeat(100)}${'('.repeat(64)}'`,
      `for f in ${'a '.repeat(LIMITS.braceWords)}; do cat $f; done`,
    ];
    expect(commands.map((command) => shell(command, { allowReads: true }).verdict)).toEqual(
      commands.map(() => 'allow'),
    );
  });

  it.each(['Read(a)', 'Edit(a)', 'Read', 'Edit'])('nor beside %s, which holds for commands too', (rule) => {
    expect(shell('$A', { approveAll: true, deny: [rule] }).verdict).toBe('ask');
  });

  it.each(lines`
    git $A
    git pus?
    git -$A status
    git -C $A status
    xargs git
    cd $A && for f in $BASE/work/*.md; do git $f; done
    for f in pull; do read f; git $f; done
    for f in pull; do printf -v f push; git $f; done
    for f in pull; do printf 'a%n' f; git $f; done
  `)('nor is %s, which may turn out to match', (command) => {
    const reason = expect.stringMatching(
      /^(?:git.*: )?a word is only known when it runs, so Bash\(git push \*\) may apply$/,
    );
    expect(shell(`ls; ${command}; ls`, GUARDED)).toMatchObject({ verdict: 'ask', reason });
    expect(shell(command, { allow: ['Bash'], ask: GUARDED.deny })).toMatchObject({
      verdict: 'ask',
      reason,
      parts: expect.arrayContaining([expect.objectContaining({ reason })]),
    });
  });
});

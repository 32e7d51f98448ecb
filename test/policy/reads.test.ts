import { describe, expect, it } from 'vitest';
import { lines, rows, world } from './support.js';

const LOGINS = [
  'password = x',
  'oauth-token = x',
  'sshCommand = sshpass -p x ssh',
  'proxy = a:x@host',
  'helper = !echo x',
];

const { shell, decide, path } = world({
  'work/shortcut': '-> src/deep/er',
  'work/.env': '',
  'work/my notes.txt': '',
  'work/file-link': '-> ../outside/file',
  'work/dangling': '-> ../outside/new',
  'work/loop': '-> loop',
  'work/src/a.ts': '',
  'work/src/b.ts': '',
  'work/src/deep/er/c.ts': '',
  'work/src/.hidden/tls.key': '',
  'work/lib/out': '-> $BASE/outside',
  'work/lib/in': '-> ../src/deep',
  'work/lib/alias.txt': '-> ../.env',
  'work/lib/x.pem': '-> ../README.md',
  'work/far/a/b/tls.key': '',
  'work/far/a/b/ok.txt': '',
  'work/odd/-delete': '',
  'work/odd/[x]': '-> ../../outside/file',
  'work/odd/x': '',
  'work/odd/gone.txt': '-> ../../outside/new',
  'work/sub/note': '-> ../../outside/file',
  'work/.config/gh/hosts.yml': '',
  ...Object.fromEntries(LOGINS.map((line, index) => [`work/clones/${index}/.git/config`, `[a]\n\t${line}\n`])),
  'work-link': '-> work',
  'work2/file': '',
  'outside/file': '',
  'outside/dir/file': '',
  'outside/back': '-> ../work/src',
  'home/.codex/skills/tidy': '-> ../../store/tidy',
  'home/store/tidy/SKILL.md': '',
  'home/store/tidy/.env': '',
  'home/store/tidy/escape': '-> ../../notes.txt',
  'primary/a.txt': '',
  'primary/docs/b.txt': '',
  'primary/trees/other/c.txt': '',
  'primary/trees-link': '-> trees',
});
const READS = { allowReads: true };
const prove = (command: string) => shell(command, READS);
const OUTSIDE = "it reads outside the session's folders";
const CREDENTIAL = 'it reads a credential';

describe('READS-1 file reads', () => {
  const read = (paths: string[], recursive = false, setup = {}) =>
    decide({ kind: 'read', paths, recursive }, { ...READS, ...setup });

  it('approves them inside the roots, with the verdict for each file', () => {
    const proven = { verdict: 'allow', cause: 'allow-reads', reason: "proven to only read the session's files" };
    expect(read(['README.md', path('work/src/a.ts')])).toEqual({
      ...proven,
      parts: [
        { ...proven, code: 'proven', text: 'README.md' },
        { ...proven, code: 'proven', text: path('work/src/a.ts') },
      ],
    });
    expect(read(['src', 'a~', 'a/~/b', '~x']).verdict).toBe('allow');
    expect(read(['src/deep'], true).verdict).toBe('allow');
    expect(read(['../outside/file'], false, { scope: { additionalDirectories: [path('outside')] } }).verdict).toBe(
      'allow',
    );
    expect(read([path('work/README.md')], false, { scope: { cwd: path('work-link') } }).verdict).toBe('allow');
    expect(read([path('outside/file')], false, { scope: { cwd: '/' } }).verdict).toBe('allow');
  });

  it.each(rows`
    ../work2/file ⇒ outside
    file-link ⇒ outside
    dangling ⇒ outside
    lib/out/../file ⇒ outside
    shortcut/../../outside/file ⇒ outside
    lib/in/../../../outside/file ⇒ outside
    ~/notes.txt ⇒ outside
    ~ ⇒ outside
    .ENV ⇒ credential
    lib/alias.txt ⇒ credential
    lib/x.pem ⇒ credential
    .config/gh/hosts.yml ⇒ credential
    loop ⇒ cannot be resolved
    loop/../README.md ⇒ cannot be resolved
    /proc/self/cwd/README.md ⇒ cannot be resolved
  `)('READS-2 not %s', (file, why) => {
    expect(read(['README.md', file])).toMatchObject({ verdict: 'ask', reason: expect.stringContaining(why) });
  });

  it.each(LOGINS.map((line, index) => [line, index]))("READS-2 not git's config if it holds %s", (_, index) => {
    expect(read([`clones/${index}/.git/config`]).reason).toContain('holds a login');
    expect(read([`clones/${index}`], true).reason).toContain('holds a login');
  });

  it('READS-6 not a search over a credential or through a link that leaves', () => {
    expect([read(['src'], true).verdict, read(['sub'], true).verdict]).toEqual(['ask', 'ask']);
  });

  it('nothing else, and nothing without the option', () => {
    expect(read([]).reason).toBe('not a proven read: it does not say which file');
    expect(decide('Edit(README.md)', READS).reason).toContain('it writes a file');
    expect(decide('WebFetch(https://example.com)', READS).reason).toBe('nothing approves this tool');
    expect(decide('Read(README.md)', {}).reason).toBe('no allow rule matches');
    expect(decide('Bash(ls)', {}).verdict).toBe('ask');
  });

  it('READS-10 nothing that asks for more, and nothing in an unknown session', () => {
    const more = { kind: 'shell', command: 'ls', caveat: 'it also asks for the network' } as const;
    expect(decide(more, READS)).toMatchObject({ verdict: 'ask', reason: more.caveat });
    expect(decide('Bash(ls)', { ...READS, scope: null }).reason).toBe('the session is unknown');
  });

  it('starts a command where it says', () => {
    const run = (cwd: string) => decide({ kind: 'shell', command: 'cat file', cwd }, READS).verdict;
    expect([run('src'), run(path('outside')), run('lib/out')]).toEqual(['allow', 'ask', 'ask']);
    expect(decide({ kind: 'shell', command: 'ls', cwd: '/' }, READS).verdict).toBe('ask');
  });
});

describe('READS-5 shell syntax', () => {
  it.each(lines`
    ls; pwd⏎ls && pwd || ls | wc -l |& cat
    (cd src && ls); { ls; pwd; } 2>/dev/null
    ! ls
    (ls) | { cat; }
    2>/dev/null ls
    < README.md
    for myvar in a; do cat $myvar; done
    for paths in a; do cat $paths; done
    for xpath in a; do cat $xpath; done
    time ls
    if [ -f README.md ]; then cat README.md; elif true; then ls; else echo no; fi
    case a in a) ls;; esac
    ls # && rm x
    ls \⏎  -la
    ls >/dev/null 2>&1 </dev/null
    ls &>/dev/null; echo a >&2; echo a >/dev/stderr; echo a 1>/dev/stdout 2>&-
    wc -l < README.md
    wc -l 0< README.md
    cat <<< hello
    cat <<< "$(pwd)"
    cat <<'E'⏎$(rm x) $A \⏎ b⏎E
    cat <<E⏎plain $(pwd)⏎E
    cat "my notes.txt" my\ notes.txt 'my'" notes".txt $'my notes.txt'
    grep $'a\tb\n\\' README.md
    echo "in $(pwd): $?" "ˋlsˋ" $?
    echo a~ a=b a:~ === '*' \* \{a,b\} [ a$ {} @{u} a,b{ ][ "{a,b}" '=a'
    cat src/{a,b}.ts src/{,deep/er/}{a,b,c}.ts
    diff <(sort src/a.ts) <(sort src/b.ts)
    LC_ALL=C LANG=en_US.UTF-8 NO_COLOR=1 GIT_PAGER=cat PAGER= RUST_LOG=info TZ=UTC sort README.md
    LC_ALL=POSIX env CI=true timeout -s KILL 5 nice -n 5 stdbuf -oL command cat README.md
    nice -5 time -p builtin echo a
    gtimeout --foreground 5 /usr/bin/time -f %e ls
    bash -lc 'ls src && cat README.md'
    /bin/zsh -lc "sh -c 'ls >/dev/null 2>&1'"
    bash --noprofile --norc --login -euo pipefail -c 'ls &>/dev/null'
    zsh -c 'ls &>/dev/null'
    for f in README.md src/a.ts; do echo "== $f: x"; cat $f "＄{f}"; done
    for file_2 in src/*.ts; do wc -l "$file_2"; printf '%s\n' "$file_2"; done
    for f in a b; do for g in ts md; do ls "src/$f.$g"; done; done
    for f in 'my notes.txt' none*; do cat "$f"; done
    for f in src/?.ts; do echo a; done
    cd src && cat ../README.md
    cd src && cd deep && cat ../../README.md
    cd $BASE/work/src && cat a.ts
    cd src || cat file; ls
    cd src; cat ../README.md; cd ..; ls
    (cd sub); cat note
    cd sub | true; cat note
    echo "$(cd sub)"; cat <(cd sub) note
    bash -c 'cd sub'; timeout 5 cd sub; cat note
    cd sub && ls || true
  `)('approves %s', (command) => {
    expect(prove(command).verdict).toBe('allow');
  });

  it.each(rows`
    ls; rm x ⇒ rm:
    ls⏎rm x ⇒ rm:
    ls | tee x ⇒
    echo "$(rm x)" ⇒ rm:
    cat <(rm x) ⇒ rm:
    cat <<E⏎$(rm x)⏎E ⇒ rm:
    cat <<< "$(rm x)" ⇒ rm:
    cat < <(rm x) ⇒ rm:
    case a in a) rm x;; esac ⇒ rm:
    [[ -n "$(rm x)" ]] ⇒ rm:
    for f in "$(rm x)"; do ls; done ⇒ rm:
    sudo ls ⇒
    timeout -s -v 5 ls ⇒
    ./timeout 5 ls ⇒
    env -i ls ⇒
    bash -xc ls ⇒ no allow rule
    bash -o xtrace -c ls ⇒ no allow rule
    bash script.sh ⇒ no allow rule
    eval ls ⇒
    ls > out ⇒ writes a file
    ls >> out ⇒ writes a file
    ls >| out ⇒ writes a file
    ls &> out ⇒ writes a file
    ls >& out ⇒ writes a file
    ls >& 1x ⇒ writes a file
    ls >& x1 ⇒ writes a file
    ls > 1 ⇒ writes a file
    ls <> out ⇒ writes a file
    ls > dev/null ⇒ writes a file
    ls > x/dev/null ⇒ writes a file
    { ls; } > out ⇒ writes a file
    > out ⇒ writes a file
    ls > /dev/null.x ⇒ writes a file
    ls > /dev/tcp/localhost/1 ⇒ writes a file
    cat /dev/stdin/x ⇒ cannot be resolved
    cat /x/../dev/null ⇒ cannot be resolved
    cat lib/out/dev/null ⇒ outside
    ls > "$(date)" ⇒ writes a file
    cat < $F ⇒ does not say which file
    cat < file-l* ⇒ outside
    cat < odd/[x] ⇒ outside
    echo a 1< README.md > /dev/stdout ⇒ moves file descriptors
    echo a >&0 ⇒ moves file descriptors
    echo a >&10- ⇒ moves file descriptors
    echo a 1<&0 ⇒ moves file descriptors
    echo $SECRET ⇒ only known when it runs
    echo "$A$(pwd)" ⇒ only known when it runs
    echo "＄{A:-b}" ⇒ only known when it runs
    echo $(cat README.md) ⇒ only known when it runs
    echo /*"$(date)" ⇒ only known when it runs
    echo $"a" ⇒ only known when it runs
    echo $((1 + 2)) ⇒ only known when it runs
    cat "$(cat README.md)" ⇒ an argument of cat is only known when it runs
    cat README.md $F ⇒ only known when it runs
    cat $'\x2eenv' ⇒ only known when it runs
    cat ~root/a ⇒ only known when it runs
    cat ab=~/a ⇒ only known when it runs
    cat a+=bc:~/a ⇒ only known when it runs
    cat =ls ⇒ only known when it runs
    cat $=F ⇒ only known when it runs
    cat {a..z} ⇒ only known when it runs
    cat {ab..zz} ⇒ only known when it runs
    cat {a,{b,c}} ⇒ only known when it runs
    cat {*,a} ⇒ only known when it runs
    cat {,a} ⇒ only known when it runs
    cat {,a}~/a ⇒ only known when it runs
    cat {a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b} ⇒ only known when it runs
    cat @(a) ⇒ only known when it runs
    cat [$A] ⇒ only known when it runs
    cat [a/]b ⇒ only known when it runs
    cat >(ls) ⇒ only known when it runs
    cat <(ls)x ⇒ only known when it runs
    cat <<< $SECRET ⇒ only known when it runs
    cat <<< {a,b} ⇒ only known when it runs
    cat <<E⏎a $SECRET⏎E ⇒ only known when it runs
    case $SECRET in a*) ls;; esac ⇒ only known when it runs
    case a in $SECRET) ls;; esac ⇒ only known when it runs
    [[ $SECRET == a* ]] ⇒ only known when it runs
    for f in $SECRET; do ls; done ⇒ only known when it runs
    for f in a $SECRET; do ls; done ⇒ only known when it runs
    for f; do cat "$f"; done ⇒ only known when it runs
    for f in a; do cat "$g"; done ⇒ only known when it runs
    for f in a; do :; done; cat "$f" ⇒ only known when it runs
    for f in 'a .env'; do cat $f; done ⇒ only known when it runs
    for f in '.en*'; do cat $f; done ⇒ only known when it runs
    for f in a; do cat "$f:h"; done ⇒ only known when it runs
    for f in a; do cat "$f[1]"; done ⇒ only known when it runs
    for f in a; do sh -c 'cat "$f"'; done ⇒ only known when it runs
    for f in a; do for f in src/?.ts; do :; done; cat "$f"; done ⇒ only known when it runs
    cd src 2>&1; for f in *.md; do cat "$f"; done ⇒ only known when it runs
    for f in README.md .env; do cat "$f"; done ⇒ credential
    for f in .e*; do cat "$f"; done ⇒ credential
    for f in ../outside/*; do echo "$f"; done ⇒ outside
    for f in ../*/none; do echo "$f"; done ⇒ outside
    for f in s*/../../outside/file; do echo "$f"; done ⇒ outside
    cat {README.md,.env} ⇒ credential
    cat ~/notes.txt ⇒ outside
    cat ~/*.txt ⇒ outside
    ls ~ ⇒ outside
    A=1 ls ⇒ sets a variable
    CI=1 A=1 ls ⇒ sets a variable
    CI=1 ⇒ sets a variable
    XCI=1 ls ⇒ sets a variable
    CI=$A ls ⇒ sets a variable
    TZ=/etc/passwd date ⇒ sets a variable
    XRUST_LOG=1 ls ⇒ sets a variable
    RUST_LOG=a/b ls ⇒ sets a variable
    PAGER=less ls ⇒ sets a variable
    MANPAGER=cat ls ⇒ sets a variable
    LANG=zh_CN.GBK ls ⇒ sets a variable
    LANG=C.GBK ls ⇒ sets a variable
    XLANG=C ls ⇒ sets a variable
    env LD_PRELOAD=a.so ls ⇒ sets a variable
    env CI=1 ⇒ sets a variable
    CI=1 BASH_ENV=x bash -c ls ⇒ no allow rule
    ls & ⇒ background
    nohup ls ⇒ background
    timeout 5 ls & ⇒ background
    while true; do ls; done ⇒ open-ended loop
    cd .. ⇒ outside
    cd lib/out ⇒ outside
    cd shortcut/../.. ⇒ outside
    true | true | cd sub; cat note ⇒ outside
    for f in li*/out/file; do echo "$f"; done ⇒ outside
    for f in a; do cat $f:h; done ⇒ only known when it runs
    cat a$? ⇒ only known when it runs
    cat [$A[a] ⇒ only known when it runs
    cat {x\{a,b} ⇒ only known when it runs
    cat {a}b,c} ⇒ only known when it runs
    cat {ab..c ⇒ only known when it runs
    cat a[] ⇒ only known when it runs
    ls lo* ⇒ cannot be resolved
    cd lib/in && cd ../../.. ⇒ outside
    cd lib/in/../../.. ⇒ outside
    cd sub && cat note ⇒ outside
    cd sub; cat note ⇒ outside
    cd none; cat ../outside/file ⇒ outside
    cd src < none; cat ../outside/file ⇒ outside
    cd none/../src; cat ../outside/file ⇒ outside
    cd README.md; cat ../outside/file ⇒ outside
    cd src || rm x ⇒ rm:
    cd src || cat ../.env ⇒ credential
    cd none || cat ../outside/file ⇒ outside
    cd none && ls || cat ../outside/file ⇒ outside
    cd sub || ls && cat note ⇒ outside
    cd sub && false || cat note ⇒ outside
    ! cd none && cat ../outside/file ⇒ outside
    { cd none; } 2>/dev/null && cat ../outside/file ⇒ outside
    { cd sub; } 2>/dev/null; cat note ⇒ outside
    true | cd sub; cat note ⇒ outside
    command cd sub; cat note ⇒ outside
    builtin cd sub; cat note ⇒ outside
    if true; then cd sub; fi; cat note ⇒ outside
    for f in a b; do cat note; cd sub; done ⇒ outside
    for f in a; do cd sub; done; cat note ⇒ outside
    for f in src/?.ts; do ls; cd src; done ⇒ folder that cannot be known
    cd .config && cat gh/hosts.yml ⇒ credential
  `)('leaves %s pending', (command, why) => {
    expect(prove(command)).toMatchObject({ verdict: 'ask', reason: expect.stringContaining(why) });
  });

  it('needs something to approve', () => {
    expect([prove('# nothing').reason, prove(`bash -c ''`).verdict]).toEqual([
      'the command cannot be analysed: it holds no command',
      'ask',
    ]);
  });
});

describe('READS-7 globs', () => {
  it.each(lines`
    cat src/*.ts
    cat src/?.ts src/[ab].ts
    cat src/*/*/*.ts
    cat src/**/*.ts
    cat $BASE/work/src/*.ts
    cat *.md none*
    cat src/*/tls.*
    cat s*c/a.ts
    ls -d src/*/ far/*/
    ls -l *link .e*
    du -sh *link
    echo * src/*
    printf '%s\n' src/*
    find . -name *.none
    grep a src/*.ts
    cat odd/x*
    cat li*/out/none
  `)('approves %s', (command) => {
    expect(prove(command).verdict).toBe('allow');
  });

  it.each([
    ...lines`
      cat .e*
      cat .en?
      cat [.]env
      cat lib/al*
      cat far/*/*/*
      cat far/**/tls*
      cat far/**/a/b/tls*
      cat far/*/b/tls.key
      cat src/.h*/tls.key
      stat .e*
      ls -l .env *.md
      echo .config/gh/*
    `.map((command) => [command, CREDENTIAL]),
    ...lines`
      cat file-*
      cat odd/*.txt
      cat odd/[x]
      cat lib/o*/file
      cat lib/**/file
      ls lib/o*
      ls .*
      echo ../*
      echo /*
      echo ../outside/none*
      echo lib/*/*
      echo s*/../../outside/file
      cat ../outside/ba*/a.ts
    `.map((command) => [command, OUTSIDE]),
    ['cd odd && find *', 'find has an option or an operand that is not known to only read'],
    ['cd odd && cat -- -d*', 'a glob stands where cat expects no file'],
    ['grep src/*.ts', 'a glob stands where grep expects no file'],
    ['printf src/*', 'a glob stands where printf expects no file'],
    ['printf %s* src/*', 'a glob stands where printf expects no file'],
    ['grep %s -e src/*.ts', 'a glob stands where grep expects no file'],
    ['cat ***/a.ts', expect.stringContaining('cannot be listed')],
    ['cat loop/*', expect.stringContaining('cannot be listed')],
    ['cat lo*/a', 'a path cannot be resolved'],
  ])('leaves %s pending', (command, why) => {
    expect(prove(command).reason.replace(/^.*?not a proven read: /, '')).toEqual(why);
  });
});

describe('READS-9 grants', () => {
  const granted = (command: string, readGrants) => shell(command, { ...READS, scope: { readGrants } }).verdict;
  const skill = () => [{ path: path('home/.codex/skills/tidy') }, { path: path('home/store/tidy') }];
  const primary = (except = 'primary/trees/other') => [{ path: path('primary'), except: [path('none'), path(except)] }];

  it.each(rows`
    sed -n '1,320p' ~/.codex/skills/tidy/SKILL.md ⇒ allow
    cat ~/.codex/skills/tidy/*.md ⇒ allow
    cat ~/.codex/skills/tidy/.env ⇒ ask
    cat ~/.codex/skills/tidy/escape ⇒ ask
    cat ~/.codex/skills/tidy/esc* ⇒ ask
    ls ~/.codex/skills ⇒ ask
    echo a > ~/.codex/skills/tidy/SKILL.md ⇒ ask
  `)('of a skill: %s', (command, verdict) => {
    expect([granted(command, skill()), granted(command, [])]).toEqual([verdict, 'ask']);
  });

  it('never follows a granted link, which may have been changed', () => {
    expect(granted('cat lib/out/file', [{ path: path('work/lib/out') }])).toBe('ask');
  });

  it.each(rows`
    cat ../primary/a.txt ../primary/*/b.txt ⇒ allow
    ls ../primary ../primary/trees ⇒ allow
    find ../primary/docs ⇒ allow
    grep -r --exclude-dir=trees a ../primary ⇒ allow
    cat ../primary/trees/other/c.txt ⇒ ask
    cat ../primary/TREES/other/c.txt ⇒ ask
    cat ../primary/trees-link/other/c.txt ⇒ ask
    echo ../primary/trees/*/* ⇒ ask
    grep -r a ../primary ⇒ ask
    rg a ../primary ⇒ ask
    rg --files ../primary ⇒ ask
    find ../primary ⇒ ask
    ls -R ../primary ⇒ ask
    du ../primary ⇒ ask
    cd ../primary && du ⇒ ask
    tree ../primary ⇒ ask
  `)('less their exceptions: %s', (command, verdict) => {
    expect([granted(command, primary()), granted(command, primary('primary/trees-link/other'))]).toEqual([
      verdict,
      verdict,
    ]);
  });
});

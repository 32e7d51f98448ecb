import { describe, expect, it } from 'vitest';
import { lines, rows, world } from './support.js';

const { shell } = world({
  'work/.env': '',
  'work/package.json': '',
  'work/src/a.ts': '',
  'work/src/b.ts': '',
  'work/conf/tls.key': '',
  'work/conf/app.txt': '',
  'work/lib/out': '-> ../../outside',
  'outside/file': '',
});
const prove = (command: string) => shell(command, { allowReads: true });

describe('READS-3 approves each program by its safe options', () => {
  it.each(lines`
    ls
    ls -lah --color=never --sort time src README.md
    ls -R src
    rg --version
    sort --help
    sed -n '\|a/|p; s;a;b;' README.md
    ls -- src
    cat -n README.md - src/a.ts
    cat /dev/null /dev/stdin
    head -20 README.md
    head -n20 -q README.md
    head README.md -n 5
    tail -n +5 --quiet README.md
    tail --lines=5 README.md
    wc -lw README.md
    nl -ba -p README.md
    tac -r -s x README.md
    rev README.md
    cut -d: -f1 -s README.md
    cut -d / -f 2 README.md
    sort -t, -k2,2nr -u README.md
    uniq -c -f 1 README.md
    paste -sd, README.md
    comm -12 src/a.ts src/b.ts
    join -i -t, src/a.ts src/b.ts
    cmp -s -n 4 src/a.ts src/b.ts
    column -t -s, README.md
    fold -s -w 80 -80 README.md
    fmt -s -w 80 -80 README.md
    expand -i -t 2 README.md
    od -c -An README.md
    hexdump -C -n 16 README.md
    xxd -p -l 16 README.md
    xxd -l16 README.md
    xxd src/a-b.ts
    strings -a -n 8 -8 README.md a@b
    base64 -d -w 0 README.md
    file -b README.md
    cksum README.md
    md5sum -b README.md
    sha256sum README.md
    shasum -b -a 256 README.md
    stat -L -c %s README.md
    realpath -e --relative-to=. src
    readlink -f src
    df -h .
    du -sh -d 1 src
    tree -a -L 2 -I node_modules
    tree src/x-Lib
    diff -u -U 5 --color=never src/a.ts src/b.ts
    diff -r -x tls.key conf src
    diff -r --exclude tls.key -x other conf src
    echo -n hello
    true && false || :
    printf '%s\n' a b
    printf '%-10s %5.2s 100%%\n' a b
    printf '%d %-5.2f %f\n' 1 2.5 30
    printf -- '--- %s\n' a
    printf '--- a-v\n'
    set -euo pipefail
    set -e -o pipefail
    set -eu
    test -f README.md
    test ! -d src -a a != b
    test -f a-b
    [ -e src ]
    [ 10 -lt 2 ]
    [ a = b -o a == b ]
    [[ -f README.md && ! -d src/a.ts ]]
    cd src
    cd ./a-b
    pwd -P
    cd src || exit 1
    basename -a -s .ts src/a.ts
    dirname src/a.ts
    tr -d '\n'
    seq -w -s , 1 10
    sleep 0.5
    sleep 10s
    date -u +%F
    date -Iseconds --date yesterday
    uname -a
    hostname
    whoami
    id -u
    nproc --all
    which -a node g++ python3.11
    type -t ls
    command -v node
    command -V node
    find
    find src conf -maxdepth 2 -type f \( -name '*.ts' -o -iname '*.md' \) -not -path '*/x/*' -print
    find . ! -mtime -7 -size -2k
    head -n -5 README.md
    grep -- -a README.md
    cut -d - -f 1 README.md
    find . -newer README.md -print
    find src/a-b
    sed -n 1,20p README.md
    sed -n -e 1p -e '$p' README.md
    sed --expression=p README.md
    sed -n '/a/,+12p; 10~20p; ~4p' README.md
    sed -n '12 , 15 ! { p }' README.md
    sed -n '1,5{/a/Ip;n}' README.md
    sed -E 's/(a|b)\/c/\1/gI; s|a|b|2; s#a##' README.md
    sed 's/[^/]*$//; s/[]/]/x/; s/[^]/]/x/; s/[[:space:]]/[/' README.md
    sed 'y/[b/cd/' README.md
    sed '10q; 5q 12; l; 3q1' README.md
    sed '3a w out; e' README.md
    sed '1i\⏎ w one\⏎ w two' README.md
    sed ':a;N;$!ba;s/\n/ /g;t' README.md
    sed -n 1p⏎sed 'p⏎ p ; ' README.md
    sed p README.md -n
    sed '  1 p;;2!p; /[/]/ !p' README.md
    test ! '(' a = b ')'
    awk '{print length($0)}' README.md
    jq .
    jq -r '.env.NODE_ENV | .import, .environment, my_env' package.json
    jq '.. | .a?' package.json
    jq -c --arg a /etc/passwd --argjson b /etc/passwd --indent 2 . package.json
    jq --slurpfile a package.json --rawfile b README.md .
    awk '{print $1}' README.md
    awk -F: -v n=2 'NR>1 && (NR>=n || /a/) {printf("%s\n", substr($1, 2)); if(NR>=9) exit}' README.md
    awk 'NR>5' README.md - a-b
    grep -n a README.md
    grep -5 -A2 -ie a --color=auto README.md
    grep /etc/passwd README.md
    grep -f README.md src/a.ts
    egrep a README.md
    fgrep a README.md
    /usr/bin/cat README.md
    /bin/ls
    /usr/local/bin/jq .
    /opt/homebrew/bin/rg a src
  `)('%s', (command) => {
    expect(prove(command)).toMatchObject({ verdict: 'allow', cause: 'allow-reads' });
  });
});

describe('READS-3 leaves any other option or operand pending', () => {
  it.each(lines`
    ls -L
    hostname --version
    sort --version -o out
    sort --version-x
    sort -o--version
    ls --all=x
    ls --al
    ls --sort
    ls -laL
    ls -5
    head -5x README.md
    head -x-5 README.md
    tail -f README.md
    wc --files0-from=README.md
    sort -o out README.md
    sort -ro out README.md
    sort --compress-program=x README.md
    uniq README.md out
    uniq README.md -c
    xxd README.md out
    xxd -r README.md
    xxd -pl 5 README.md
    strings @README.md
    strings README.md @args
    base64 README.md out
    file -C
    sha256sum -c README.md
    tree -o out
    tree -LP 2
    tree -aL2 src
    tree src -aLd 2
    diff --from-file=README.md src/a.ts
    printf
    printf -v PATH x
    printf -vPATH x
    printf %n PATH
    printf '%d%n' 1 2
    printf %d PATH
    printf '%d %d' 1 a1
    printf %d 1a
    printf -- %n PATH
    set
    set -x
    set -e -x
    set -x -e
    set -o
    test -v PATH
    test -f README.md -a -v PATH
    test -fx a
    test --f a
    [ PATH -eq 1 ]
    [ 1 -eq PATH ]
    cd
    cd -
    cd +1
    cd a b
    pwd x
    exit PATH
    seq a
    seq 1 a
    sleep 1d
    sleep x1
    date 010100002030
    date 1+
    date -s now
    hostname evil
    whoami x
    which /etc/passwd
    which ../x
    which a/b
    command -v ls /etc/passwd
    find . -fls out
    find . ! -name -delete
    grep -e -r README.md
    grep -r --context 5 a
    sort -t -o README.md
    head -n -q README.md
    jq --arg a -f README.md
    awk -F -f README.md
    find . -name a -fprint out
    find -L .
    find . -follow
    find . \( -follow \)
    sed -i --follow-symlinks s/a/b/ README.md
    sed -f README.md
    sed README.md -e p
    jq -f README.md
    jq -- --arg a .env
    jq --indent --arg a .env
    jq --indent 12 .
    jq --indent
    awk -f README.md
    awk
    awk 1 -f README.md
    awk 1 -F x
    awk 1 README.md a=b
    grep --exclude-from=README.md a
    grep -d recurse a .
    rg --pre x a
    rg -z a
    rg -f=.env src
    rg -if=.env src
    rg --files -L
  `)('%s', (command) => {
    const name = command.split(' ')[0];
    const reason = `not a proven read: ${name} has an option or an operand that is not known to only read`;
    expect(prove(command)).toMatchObject({ verdict: 'ask', reason });
  });
});

describe('READS-4 reads the scripts of sed, awk and jq', () => {
  it.each(lines`
    w out
    1w out
    p;w out
    p⏎w out
    pw out
    1{w out⏎}
    /a/w out
    /a/,/b/e
    r /etc/passwd
    e ls
    s/a/b/e
    s/a/b/gw out
    s/a/b/;e
    1;p
    /[/p;s/]/w out/
    s/a/[/w x]/
    s/[/]/b/w out
    s/[]/]/b/w out
    s/[^]/]/b/w out
    s/[]/b/
    s/[^]/b/
    s/[[./.]]/b/
    s/a\/b/
    s/a/b
    s/a⏎/b/
    sxaxbxe
    /a
    1,/a
    a text⏎w out
    a text\\⏎ w out
    a text\
    :a;w out
    ba w out
  `)('sed %s', (script) => {
    expect(prove(`sed '${script}' README.md`).reason).toBe('not a proven read: the sed script may do more than filter');
  });

  it('checks every -e', () => {
    expect(prove(`sed -e p -e 'w out' README.md`).verdict).toBe('ask');
  });

  it.each(lines`
    'BEGIN{system ("x")}'
    '{print > "out"}'
    '{print >> "out"}'
    '{printf "a" > "out"}'
    '{print | "sh"}'
    '{getline x < "/etc/passwd"}'
    'BEGIN{print ENVIRON["A"]}'
    'BEGIN{ARGV[1]=".env"} 1'
    '@load "x"'
    'close("x")'
    'BEGIN{sys\⏎ tem ("x")}'
    'BEGIN{length(1); close("x")}'
    'BEGIN{x_print("x")}'
    -v a=1 -v ARGC=1 1
  `)('awk %s', (script) => {
    expect(prove(`awk ${script} README.md`).reason).toBe('not a proven read: the awk script may do more than filter');
  });

  it.each(lines`
    env
    .a|env.HOME
    $ENV
    $ ENV.HOME
    "\(env)"
    ..env
    import "a" as $a; .
    include "a"; .
    get_search_list
  `)('jq %s', (filter) => {
    expect(prove(`jq -n '${filter}'`).reason).toBe(
      'not a proven read: the jq filter may read the environment or a file',
    );
  });
});

describe('READS-2 finds every file that a program is given', () => {
  it.each(rows`
    cat README.md FILE
    cat -- FILE
    cat -n -- -x/../FILE
    head README.md -n FILE
    ls FILE
    ls src --sort FILE
    stat FILE
    du FILE
    tree FILE
    diff README.md FILE
    sort -k1 FILE
    uniq FILE
    xxd FILE
    strings FILE
    test -f FILE
    [[ -f FILE ]]
    cd FILE
    find FILE
    find src FILE -name a
    find . -newer FILE
    sed p FILE
    sed -e p FILE
    jq . FILE
    jq --rawfile a FILE .
    jq --slurpfile a FILE .
    jq --arg a b . FILE
    jq --argjson a 1 . FILE
    awk 1 FILE
    grep a FILE
    grep -e a FILE
    grep -f README.md FILE
    grep -f FILE README.md
    grep -r -f FILE src
    grep -r a FILE
    rg a FILE
    rg -e a FILE
    rg -f FILE src
    rg --files FILE
    ls | rg a FILE
    cat < FILE
  `)('%s', (command) => {
    expect([
      prove(command.replace('FILE', '.env')).reason.replace(/^rg: /, ''),
      prove(command.replace('FILE', 'lib/out/file')).reason.replace(/^rg: /, ''),
    ]).toEqual([
      'not a proven read: it reads a credential',
      "not a proven read: it reads outside the session's folders",
    ]);
  });

  it.each([
    'diff -r conf src',
    'diff -x tls.key conf src/tls.key',
    'diff -x tls.key tls.key conf',
    'diff -r lib src',
    'diff -x out lib src/out',
    'diff -x out lib out',
    'test -e /',
    'test -e /=',
    'printf -- src/*',
  ])('READS-6 %s looks into folders', (command) => {
    expect(prove(command).verdict).toBe('ask');
  });
});

it.each(lines`
  env
  printenv
  export
  declare -p
  ps e
  ./cat README.md
  /tmp/bin/cat README.md
  x/bin/cat README.md
  c/bin/at README.md
  CAT README.md
  constructor
  npm test
  tee out
`)('READS-3 does not know %s', (command) => {
  expect(prove(command).verdict).toBe('ask');
});

it.each(['sed p -- -i .env', 'sed -e s/a/b/ -i .env README.md', 'sed s/a/b/ README.md -i .env'])(
  'READS-2 the word after -i may be a file: %s',
  (command) => {
    const setup = { allowReads: true, allow: ['Edit(./**)'], settings: { fileCommands: true } };
    expect(shell(command, setup).verdict).toBe('ask');
  },
);

it.each(['chmod +x', 'find . -name none | xargs chmod +x', 'for f in $(find . -name none); do tee "$f"; done'])(
  'READS-19 a program that changes files is no read where it has none yet: %s',
  (command) => expect(prove(command).verdict).toBe('ask'),
);

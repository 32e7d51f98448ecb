import { describe, expect, it } from 'vitest';
import { lines, rows, world } from './support.js';

const { shell, path } = world({
  'work/.env': '',
  'work/data.yaml': '',
  'work/src/a.ts': '',
  'work/src/deep/b.ts': '',
  'work/docs/my notes.md': '',
  'work/vendor/x/tls.key': '',
  'work/vendor/x/c.ts': '',
  'work/private/plan.txt': '',
  'work/links/out': '-> ../../outside/file',
  'work/split/a .pgpass': '',
  'work/quoted/".env"': '',
  'work/dashed/-r': '',
  'work/scripts/p': '',
  'work/scripts/w': '',
  'work/packaged/node_modules/.bin/cat': '',
  'work/packaged/node_modules/.bin/timeout': '',
  'work/packaged/src/a.ts': '',
  'work/berry/.yarnrc.yml': 'yarnPath: run.js',
  'work/berry/package.json': '{"packageManager": "pnpm@1.0.0"}',
  'work/berry/rust-toolchain.toml': '[toolchain]',
  'work/berry/go.mod': 'toolchain go1.99.0',
  'work/berry/.npmrc': 'logs-dir=..',
  'work/berry/src/a.ts': '',
  'outside/file': '',
});
const prove = (command: string) => shell(command, { allowReads: true });

function cases(approved: string[], pending: string[][]) {
  it.each(approved)('approves %s', (command) => {
    expect(prove(command)).toMatchObject({ verdict: 'allow' });
  });
  it.each(pending)('leaves %s pending', (command, why = '') => {
    expect(prove(command)).toMatchObject({ verdict: 'ask', reason: expect.stringContaining(why) });
  });
}

describe('READS-18 variables', () => {
  cases(
    lines`
      f=src/a.ts; cat $f "＄{f}"
      DIR=src && ls $DIR && cat "$DIR"/*.ts
      cd src && f=a.ts && cat $f
      a=src; b="$a/a.ts"; cat "$b"
      f='docs/my notes.md'; cat "$f"
      f=*.ts; cat "$f"
      f=.env; f=src/a.ts; cat $f
      if true; then f=src/a.ts; cat $f; fi
      d=src; for f in a b; do cat $d/$f.ts; done
      n=$(wc -l < src/a.ts); echo "$n lines"; printf 'all %s\n' "$n"; [ -n "$n" ] && [ "$n" != 0 ]
      for f in src/*.ts; do name=$(basename "$f"); echo "$name"; cat "src/$name"; done
      echo $HOME "$PWD"; cat $PWD/src/a.ts "$(pwd)/README.md"
      cd src && cat "$PWD/a.ts"
      bash -lc 'cat $HOME/../work/README.md'
      cat $(echo src/a.ts) "$(dirname src/a.ts)/a.ts"
    `,
    rows`
      f=.env; cat $f ⇒ credential
      f=.e; cat ＄{f}nv ⇒ credential
      f=~/notes.txt; cat $f ⇒ outside
      cat $HOME/notes.txt ⇒ outside
      cat "$PWD/../outside/file" ⇒ outside
      cat "$(echo .env)" ⇒ credential
      o=--output=x; sort $o ⇒ not known to only read
      f='a .env'; cat $f ⇒ only known when it runs
      f='.e*'; cat $f ⇒ only known when it runs
      f=.env; false && f=a; cat $f ⇒ only known when it runs
      f=.env; true || f=a && cat $f ⇒ only known when it runs
      f=.env; false && f=a || cat $f ⇒ only known when it runs
      f=.env; (f=a); cat $f ⇒ only known when it runs
      f=.env; f=a | true; cat $f ⇒ only known when it runs
      f=a; true | f=.env; cat $f ⇒ only known when it runs
      f=.env; echo "$(f=a)"; cat $f ⇒ only known when it runs
      f=.env; if false; then f=a; else cat $f; fi ⇒ only known when it runs
      f=.env; case a in b) f=a;; esac; cat $f ⇒ only known when it runs
      f=a; for g in 1 2; do cat $f; f=.env; done ⇒ only known when it runs
      f=a; ls | while read g; do cat $f; f=.env; done ⇒ only known when it runs
      f=a; sh -c 'cat $f' ⇒ only known when it runs
      f=$(cat README.md); cat "$f" ⇒ only known when it runs
      f=$(cat README.md); echo $f ⇒ only known when it runs
      f=$(cat README.md); [ -f "$f" ] ⇒ only known when it runs
      f=$(cat README.md); [ "$f" -eq 1 ] ⇒ only known when it runs
      f=$(cat README.md); printf "$f" ⇒ only known when it runs
      f=$SECRET; echo "$f" ⇒ sets a variable
      f=a:~/x; cat $f ⇒ sets a variable
      f+=a; cat $f ⇒ sets a variable
      PATH=src; ls ⇒ sets a variable
      path=src; ls ⇒ sets a variable
      GIT_DIR=src; ls ⇒ sets a variable
      env f=a ⇒ sets a variable
    `,
  );
});

describe('READS-19 find -exec, xargs and loops', () => {
  cases(
    lines`
      find src -type f -exec cat {} \;
      find . -name '*.ts' -exec grep -l a {} +
      find . -name vendor -prune -o -iname '*.TS' -exec wc -l {} \; -exec head -1 {} \;
      find . \( -name '*.ts' -o -name '*.md' \) -not -path './vendor/*' -exec cat {} +
      find vendor -maxdepth 1 -exec cat {} +
      find links -type f -exec cat {} +
      find . -exec echo {} \;
      find -E src -regex '.*\.(ts|js)'
      find . -name '*.ts' | xargs wc -l
      find . -name '*.ts' 2>/dev/null | grep -v deep | sort | head -5 | xargs -r -n 1 cat
      find docs split -type f -print0 | xargs -0 cat
      find docs split -type f | xargs -I{} cat {}
      grep -rl a src | xargs grep -n b
      rg -l a -g '*.ts' | xargs cat
      rg --files src | xargs wc -l
      ls src/*.ts | xargs cat
      cat README.md | xargs; cat README.md | xargs -I{} basename {}
      wc -l $(find src -name '*.ts')
      cat "$(find src -name '*.ts' | head -1)"
      for f in $(find src -type f); do wc -l "$f"; done
      for f in src/**/*.ts src/?.ts; do cat "$f"; done
      find src docs -type f | while IFS= read -r f; do echo "$f"; head -1 "$f" | tr a b; done
      find docs -type f -print0 | while IFS= read -r -d '' f; do cat "$f"; done
      while read -r f; do cat "$f"; done < <(find src -type f)
      while read -r a b; do echo "$b $a"; done < README.md
      grep -n a README.md | while IFS=: read -r n rest; do echo "$n"; done
    `,
    rows`
      find . -type f -exec cat {} + ⇒ credential
      find . -name '*.ts' -o -exec cat {} \; ⇒ credential
      find . -name '*.ts' -o -name '.e?v' -exec cat {} \; ⇒ credential
      find . ! -name '*.ts' -maxdepth 1 -exec cat {} \; ⇒ credential
      find vendor -name x -size +1 -prune -o -type f -exec cat {} \; ⇒ credential
      find vendor -depth -name x -prune -o -type f -exec cat {} \; ⇒ credential
      find vendor -mindepth 2 -name x -prune -o -type f -exec cat {} \; ⇒ credential
      find vendor -type d -exec grep -r a {} \; ⇒ credential
      find src -exec cat .env \; ⇒ credential
      find src -maxdepth 0 -exec cat {}/../.env \; ⇒ credential
      find links -exec cat {} \; ⇒ outside
      find src -exec grep {} README.md \; ⇒ expects no file
      find src -exec rm {} \;
      find src -exec {} \;
      find src -exec sh -c 'cat {}' \;
      find src -execdir cat {} \;
      find src -ok cat {} \;
      find src -exec cat {} \; -delete
      find src -exec cat {}
      find . -maxdepth 1 -type f | xargs cat ⇒ credential
      find split -type f | xargs cat ⇒ credential
      find src -type f | xargs grep -r a -f ⇒ not known to only read
      find src -name none | xargs grep -r a ⇒ credential
      find src -type f | xargs uniq ⇒ not known to only read
      find quoted -type f | xargs cat ⇒ only known when it runs
      find src -type f | xargs -0 cat ⇒ only known when it runs
      find src -print0 | xargs cat ⇒ only known when it runs
      find src 2>&1 | xargs cat ⇒ only known when it runs
      find src |& xargs cat ⇒ only known when it runs
      find src -printf .env | xargs cat ⇒ only known when it runs
      find src | grep -o a | xargs cat ⇒ only known when it runs
      find src | head -c 5 | xargs cat ⇒ only known when it runs
      find src | sort README.md | xargs cat ⇒ only known when it runs
      find src | xargs cat < README.md ⇒ only known when it runs
      cat README.md | xargs cat ⇒ only known when it runs
      ls -a | xargs cat ⇒ only known when it runs
      find src | xargs -a README.md cat
      find src | xargs -I{} -n 2 cat {}
      cd dashed && ls | xargs grep a ⇒ expects no file
      cd vendor && ls x | xargs -I{} cat x/{} ⇒ credential
      cat $(find vendor -type f) ⇒ credential
      cat "$(find src -type f)" ⇒ only known when it runs
      cat "$(find src -name none | head -1)/etc/passwd" ⇒ outside
      for f in $(find vendor -type f); do cat "$f"; done ⇒ credential
      for f in .en?; do cat "$f"; done ⇒ credential
      find vendor -type f | while read f; do cat "$f"; done ⇒ credential
      find split -type f | while read f; do cat $f; done ⇒ only known when it runs
      find split -type f | while read a f; do cat "$f"; done ⇒ only known when it runs
      find src -type f | while read f; do head -c 1; cat "$f"; done ⇒ input of the loop
      while read f; do cat "$f"; done < README.md ⇒ only known when it runs
      while read f; do echo "$f"; done < .env ⇒ credential
      while read f; do echo "$f"; done
      ls | until read f; do ls; done
      ls | while read PATH; do ls; done
      cd scripts && sed ? p ⇒ expects no file
      grep -r -f src/?.ts ⇒ credential
    `,
  );
});

describe('READS-3 versions, fd, yq and the spellings of BSD', () => {
  cases(
    lines`
      node --version && npm -v && python3 -V && go version && cargo --version && yarn -v && pnpm -v && bash --version
      fd -H -e ts -t f a src
      yq '.services.env | keys' data.yaml
      yq . data.yaml
      yq e -o=json .a data.yaml
      ls -l@ -eO; tail -r README.md; md5 -q README.md; base64 -D -i README.md; date -v-1d +%F
    `,
    rows`
      node --version a.js
      python3 -v
      go version -m a
      cd berry/src && yarn --version
      cd berry/src && pnpm --version
      cd berry/src && npm --version
      cd berry/src && cargo --version
      cd berry/src && go version
      fd -x cat ⇒ not known to only read
      fd -L ⇒ not known to only read
      fd a ../outside ⇒ outside
      yq -i .a=1 data.yaml
      yq -s .a data.yaml ⇒ not known to only read
      yq 'load(".env")' data.yaml ⇒ may read the environment
      yq '.a andenv(A)' data.yaml ⇒ may read the environment
      yq '$ENV' data.yaml ⇒ may read the environment
      cd scripts && ls | xargs -I{} yq {} ../data.yaml ⇒ not known to only read
      cd packaged && ls | xargs -I{} yq {} ../data.yaml ⇒ expects no file
      yq .env ⇒ credential
      yq script.yq data.yaml ⇒ not known to only read
      md5 .env ⇒ credential
      base64 -i .env ⇒ credential
    `,
  );
});

it.each(rows`
  cat a.ts ⇒ ask
  timeout 5 ls ⇒ ask
  echo "$(cat <<'E'⏎a⏎E⏎)" ⇒ ask
  /bin/cat a.ts ⇒ allow
  ls ⇒ allow
`)('READS-20 where a package has a program called cat or timeout, %s gets %s', (command, verdict) => {
  const scope = { cwd: path('work/packaged/src') };
  expect(shell(command, { allowReads: true, scope }).verdict).toBe(verdict);
});

it.each([
  ['literals', `a=${'x'.repeat(10_000)}; b=${'$a'.repeat(10_000)}; cat $b`],
  ['outputs', `a=$(echo x); ${'a=$(echo "$a$a"); '.repeat(100)}cat "$a"`],
  ['loops', `for a in $(ls); do ${'for a in $a $a $a $a $a $a $a $a; do '.repeat(12)}cat $a; ${'done; '.repeat(13)}`],
])('READS-17 gives up on %s that multiply', (_, command) => {
  expect(prove(command).verdict).toBe('ask');
});

describe('READS-21 a constant here-document in $(cat …)', () => {
  const commit = (document: string, setup = {}) =>
    shell(`git commit -m "$(cat ${document}\n)"`, { allow: ['Bash(git commit *)'], ...setup }).verdict;

  it.each(["<<'EOF'\nFix $(it) (really)\n\nDon't git push `x`\nEOF", '<<EOF\nplain\nEOF'])(
    'needs no rule: %j',
    (document) => {
      expect([commit(document), commit(document, { deny: ['Bash(git push *)', 'Read(./private/**)'] })]).toEqual([
        'allow',
        'allow',
      ]);
    },
  );

  it.each([
    '<<EOF\n$(make)\nEOF',
    '<<EOF\n$SECRET\nEOF',
    ".env <<'EOF'\na\nEOF",
    "<<'EOF' > out\na\nEOF",
    "<<'EOF' | sh\na\nEOF",
    "<<'EOF'\na\nEOF\nmake",
  ])('is not %j', (document) => {
    expect(commit(document)).toBe('ask');
  });

  it('is held against restrictions as the word that it is', () => {
    expect(shell(`git "$(cat <<'E'\npush\nE\n)"`, { approveAll: true, deny: ['Bash(git push *)'] }).verdict).toBe(
      'deny',
    );
  });
});

it.each(rows`
  f=private/plan.txt; cat $f ⇒ deny
  find . -name '*.txt' | xargs cat ⇒ deny
  find . -name '*.txt' -exec cat {} + ⇒ deny
  v=push; git $v ⇒ deny
  git $(echo push) ⇒ ask
  IFS=,; cat $(echo a,private/plan.txt) ⇒ ask
  IFS=,; for f in a,private/plan.txt; do cat $f; done ⇒ ask
  readonly v=push; v=status; git $v ⇒ ask
  trap 'v=push' DEBUG; v=status; git $v ⇒ ask
  v=status; read v; git $v ⇒ ask
  v=status; noglob read v; git $v ⇒ ask
  v=status; v=push w=$(git $v) ⇒ ask
  v=push; v=status < none; git $v ⇒ ask
  v=push; v=status & git $v ⇒ ask
  v=status; for a in 1; do v=push; break; v=status; done; git $v ⇒ ask
  env HOME=private sh -c 'cat $HOME/plan.txt' ⇒ ask
  PWD=private; cat $PWD/plan.txt ⇒ ask
`)('READS-18 a restriction holds for %s', (command, verdict) => {
  expect(shell(command, { approveAll: true, deny: ['Bash(git push *)', 'Read(./private/**)'] }).verdict).toBe(verdict);
});

import { describe, expect, it } from 'vitest';
import { parseMatcher } from '../../src/policy/rules/rule.js';
import { rows, world } from './support.js';

const { path, shell } = world({ 'work/src/a.ts': '', 'work/build/a/b': '', 'work/build/out': '-> ../../home' });

describe('POLICY-2 a Bash rule', () => {
  it.each(rows`
    npm test ⇒ npm test ⇒ allow
    npm test ⇒ npm test a ⇒ ask
    npm test ⇒ npm  'test' ⇒ allow
    npm   test ⇒ npm test ⇒ allow
    npm test * ⇒ npm test ⇒ allow
    npm test * ⇒ npm test -- 'a b' $A "" ⇒ allow
    npm test * ⇒ npm tests ⇒ ask
    npm test * ⇒ xnpm test ⇒ ask
    npm test:* ⇒ npm test a ⇒ allow
    npm test:* ⇒ npm test:unit ⇒ ask
    npm test* ⇒ npm test:unit ⇒ allow
    npm test* ⇒ npm tes ⇒ ask
    a:* b ⇒ a:x b ⇒ allow
    git * main ⇒ git push origin main ⇒ allow
    git * main ⇒ git main ⇒ ask
    git * main ⇒ git log 'a main' ⇒ ask
    * --help * ⇒ npm --help a ⇒ allow
    * --help * ⇒ npm --help ⇒ ask
    * --help * ⇒ rm 'a --help b' ⇒ ask
    * --help ⇒ A=1 npm --help ⇒ ask
    * --help ⇒ CI=1 A=1 npm --help ⇒ ask
    a * b * b * ⇒ a x b y ⇒ ask
    a * b * c * ⇒ a x c y b z ⇒ ask
    npm test * ⇒ 'npm test' a ⇒ ask
    npm test * ⇒ npm $test ⇒ ask
    npm test* ⇒ npm test$A ⇒ ask
    npm test ⇒ npm 'te st' ⇒ ask
    make ⇒ make <<E⏎$(make)⏎E ⇒ allow
    make ⇒ make <<< a ⇒ allow
    make ⇒ sh -c ⇒ ask
    npm test * ⇒ ./npm test ⇒ ask
    npm test * ⇒ NODE_ENV=test CI=1 npm test ⇒ allow
    npm test * ⇒ NODE_OPTIONS=x npm test ⇒ ask
    A=1 npm test ⇒ CI=1 A=1 npm test ⇒ allow
    CI=1 npm test ⇒ CI=1 npm test ⇒ allow
    CI=1 ⇒ CI=1 ⇒ allow
    A=1 ⇒ CI=1 A=1 ⇒ ask
    export A=1 ⇒ export A=1 ⇒ allow
    git commit -m "a; b" ⇒ git commit -m "a; b" ⇒ allow
    git commit -m 'a|b' * ⇒ git commit -m 'a|b' -q ⇒ allow
    echo $HOME \; ⇒ echo $HOME \; ⇒ allow
    echo $HOME ⇒ echo $PATH ⇒ ask
    command:* ⇒ command -v a ⇒ allow
    x command:a ⇒ x command:a ⇒ allow
    npm test * ⇒ timeout 5 nice nohup npm test & ⇒ allow
    npm test * ⇒ bash -lc 'npm test a && npm test b' ⇒ allow
    npm test * ⇒ xargs npm test ⇒ allow
    npm test ⇒ xargs npm test ⇒ ask
    npm test * ⇒ xargs -a list npm test ⇒ ask
    npm test * ⇒ sudo npm test ⇒ ask
    npm test * ⇒ exec npm test ⇒ ask
    npm test * ⇒ noglob npm test ⇒ ask
    npm test * ⇒ env PATH=. npm test ⇒ ask
    npm test * ⇒ PATH=. timeout 5 npm test ⇒ ask
    npm test * ⇒ for f in a b; do npm test $f; done ⇒ allow
    npm test * ⇒ npm test && rm x ⇒ ask
    npm test * ⇒ npm test $(rm x) ⇒ ask
    npm test * ⇒ npm test > out ⇒ ask
    npm test * ⇒ npm test < README.md ⇒ ask
    npm test * ⇒ npm test 2>&1 >/dev/null ⇒ allow
    npm test * ⇒ npm test && ⇒ ask
    sudo * ⇒ sudo rm x ⇒ ask
    sudo -u a * ⇒ sudo -u a rm x ⇒ ask
    sudo A=1 * ⇒ sudo A=1 rm x ⇒ ask
    sudo apt * ⇒ sudo apt update ⇒ allow
    sudo apt update ⇒ sudo apt update ⇒ allow
    sudo nice * ⇒ sudo nice rm x ⇒ ask
    sudo nice make * ⇒ sudo nice make x ⇒ allow
    timeout * ⇒ timeout 5 rm x ⇒ ask
    bash * ⇒ bash -c 'rm x' ⇒ ask
    bash * ⇒ bash test.sh ⇒ allow
    bash * ⇒ bash --version ⇒ allow
    bash -c 'make a' ⇒ bash -c 'make a' ⇒ allow
    bash ⇒ bash <<< 'rm x' ⇒ ask
    source * ⇒ source venv/bin/activate a/dev/b ⇒ allow
    source * ⇒ source a/dev/b ⇒ allow
    find * ⇒ find . -name a-delete -name -deleted -name x-exec ⇒ allow
    find * ⇒ find . -delete ⇒ ask
    find * ⇒ find . -fprint x ⇒ ask
    find * ⇒ find . -exec rm {} + ⇒ ask
    find * ⇒ find . $A ⇒ ask
    find build -delete ⇒ find build -delete ⇒ allow
    make * ⇒ make -delete ⇒ allow
    * ⇒ rm x; A=1 make ⇒ allow
    * ⇒ rm x > out ⇒ ask
    * ⇒ $A ⇒ ask
  `)('Bash(%s) for %s', (pattern, command, verdict) => {
    expect(shell(command, { allow: [`Bash(${pattern})`] }).verdict).toBe(verdict);
  });

  it('POLICY-4 covers a chain together with other rules and proofs, and names them', () => {
    const setup = { allowReads: true, allow: ['Bash(make *)', 'Bash(npm test *)', 'Edit(./out/**)'] };
    const rule = (text: string, line: number) => ({ text, line, file: expect.stringMatching(/policy.yaml$/) });
    expect(shell('ls && nice npm test {a,b} "c" | tail 2> out/log', setup)).toEqual({
      verdict: 'allow',
      cause: 'rule',
      reason:
        "proven to only read the session's files; the allow rule Bash(npm test *) matches; the allow rule Edit(./out/**) matches",
      rule: rule('Bash(npm test *)', 2),
      changes: { paths: [path('work/out/log')], isComplete: false },
      parts: [
        expect.objectContaining({ text: 'ls', cause: 'allow-reads' }),
        {
          text: 'nice npm test a b "c"',
          verdict: 'allow',
          cause: 'default',
          code: 'wrapper',
          reason: 'it only starts or feeds another command',
        },
        expect.objectContaining({ text: 'npm test a b "c"', rule: rule('Bash(npm test *)', 2) }),
        expect.objectContaining({ text: '2> out/log', rule: rule('Edit(./out/**)', 3) }),
        expect.objectContaining({ text: 'tail', verdict: 'allow' }),
      ],
    });
  });
});

it.each(rows`
  Bash(git push *) - Bash(rm *) ⇒ two rules
  Bash(git push *), Bash(rm *) ⇒ two rules
  Read(.env) Read(*.pem) ⇒ two rules
  Bash(a) - mcp__b - Bash(c) ⇒ two rules
  Read(*.{pem,key}) ⇒ braces
`)('POLICY-11 the rule %s is refused, since it would match nothing', (rule, cause) => {
  expect(() => parseMatcher(rule, 'deny')).toThrow(cause);
});

it('POLICY-13 stops following a chain of cd at the limit of a path', () => {
  let longest = 0;
  const facts = { canEnter: (folder: string) => ((longest = Math.max(longest, folder.length)), false) };
  expect(shell(`${`cd ${'a/'.repeat(100)} &&`.repeat(20)} ls`, { allowReads: true, facts }).verdict).toBe('ask');
  expect(longest).toBeGreaterThan(200);
  expect(longest).toBeLessThan(1500);
});

it.each(rows`
  rm -rf build/* ⇒ rm -rf build/x ⇒ allow
  rm -rf build/* ⇒ rm -rf build/a/b ⇒ allow
  rm -rf build/* ⇒ rm -rf "build/x y" ⇒ allow
  rm -rf build/* ⇒ rm -rf build/a/* ⇒ allow
  rm -rf build/* ⇒ rm -rf build/x ~/Documents ⇒ ask
  rm -rf build/* ⇒ rm -rf build/ / ⇒ ask
  rm -rf build/* ⇒ rm -rf build/../src ⇒ ask
  rm -rf build/* ⇒ rm -rf build/a/../.. ⇒ ask
  rm -rf build/* ⇒ rm -rf build/{a,../src} ⇒ ask
  rm -rf build/* ⇒ rm -rf build/$A ⇒ ask
  rm -rf build/* ⇒ rm -rf "build/$(pwd)" ⇒ ask
  rm -rf build/* ⇒ rm -rf build/out/notes.txt ⇒ ask
  rm -rf build/* ⇒ rm -rf build/*/notes.txt ⇒ ask
  chmod -R 700 build/* ⇒ chmod -R 700 build/.* ⇒ ask
  rm -rf build* ⇒ rm -rf build2 ⇒ allow
  rm -rf build* ⇒ rm -rf build src ⇒ ask
  rm *.log ⇒ rm a.log ⇒ allow
  rm *.log ⇒ rm -rf src a.log ⇒ ask
  rm *.log ⇒ rm /var/a.log ⇒ ask
  rm *.log ⇒ rm ~/a.log ⇒ ask
  rm -r */dist ⇒ rm -r src/dist ⇒ allow
  rm -r */dist ⇒ rm -r ../dist ⇒ ask
  cp src/* build/* ⇒ cp src/a.ts build/a.ts ⇒ allow
  cp src/* build/* ⇒ cp src/a.ts ~/notes.txt build/a ⇒ ask
  cat ~/* ⇒ cat ~/notes.txt ⇒ allow
  cat ~/* ⇒ cat ~/../work/README.md ⇒ ask
  cat ~/* ⇒ cat ~/notes.txt /etc/passwd ⇒ ask
  tool --out=build/* ⇒ tool --out=build/x ⇒ allow
  tool --out=build/* ⇒ tool --out=build/out/x ⇒ ask
  dd of=build/* ⇒ dd of=build/out/x ⇒ ask
  sort -obuild/* ⇒ sort -obuild/out/x ⇒ ask
  tool $OUT/* ⇒ tool $OUT/x ⇒ allow
  tool $OUT/* ⇒ tool $OUT/$A ⇒ ask
  curl https://a.example/* ⇒ curl https://a.example/b/c ⇒ allow
  curl https://a.example/* ⇒ curl https://a.example/b https://b.example ⇒ ask
  ./scripts/* * ⇒ ./scripts/test.sh --fast a ⇒ allow
  ./scripts/* * ⇒ ./scripts/test.sh ⇒ allow
  ./scripts/* * ⇒ ./scripts/../../x ⇒ ask
  pytest * tests/* ⇒ pytest -x -q tests/a.py ⇒ allow
`)('POLICY-20 the * in the path of Bash(%s) gives %s the verdict %s', (pattern, command, verdict) => {
  expect(shell(command, { allow: [`Bash(${pattern})`] }).verdict).toBe(verdict);
});

it('POLICY-20 a path is not known to stay under its folder after a link was made', () => {
  const setup = { allow: ['Bash(ln -s *)', 'Bash(rm -rf build/*)'] };
  expect(shell('ln -s ../../home build/h && rm -rf build/h/notes.txt', setup).verdict).toBe('ask');
});

it('POLICY-7 a redirect from a name that a loop reads is judged by the files that it may be', () => {
  const count = (start: string) =>
    shell(`find ${start} -type f | while read f; do wc -l < "$f"; done`, { allowReads: true }).verdict;
  expect([count('src'), count('../home')]).toEqual(['allow', 'ask']);
});

import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../src/policy/limits.js';
import { lines, rows, world } from './support.js';

const LINKED = `.git/hooks .git/config .claude/settings.local.json .claude/hooks .codex/rules .gemini/settings.json
  .cursor/mcp.json .cursor/hooks.json`.split(/\s+/);

const { shell, decide, path } = world({
  ...Object.fromEntries(LINKED.map((name, index) => [`linked/${name}`, `-> ../target-${index}`])),
  'work/src/a.ts': '',
  'work/src/out': '-> ../../outside',
  'work/src/dangling': '-> ../../outside/new',
  'work/src/deep/er/a.ts': '',
  'work/src/short': '-> deep/er',
  'work/src/hook': '-> ../.git/hooks/pre-commit',
  'work/src/to-private': '-> ../private/plan.txt',
  'work/docs/alias.ts': '-> ../src/a.ts',
  'work/private/plan.txt': '',
  'work/gen/code.ts': '',
  'work/data/Vault': '-> ../../store',
  'work/own/policy.yaml': '',
  'work/audit-link': '-> logs/audit.jsonl',
  'work/.claude/settings.json': '-> ../shared/claude.json',
  'work/.gemini': '-> shared/gemini',
  'home/.codex/config.toml': '-> ../dotfiles/codex.toml',
  'work-link': '-> work',
  'store/a': '',
  'outside/file': '',
});

describe('POLICY-3 a path rule', () => {
  it.each(rows`
    ./src/** ⇒ src/a.ts ⇒ both
    ./src/** ⇒ src/new/deep/b.ts ⇒ both
    ./src/** ⇒ src ⇒ both
    ./src/** ⇒ $BASE/work/src/a.ts ⇒ both
    ./src/** ⇒ $BASE/work-link/src/a.ts ⇒ both
    ./src/** ⇒ src2/a.ts ⇒ neither
    ./src/** ⇒ lib/src/a.ts ⇒ neither
    ./src/** ⇒ src/../README.md ⇒ neither
    ./src/** ⇒ ../src/a.ts ⇒ neither
    ./src/** ⇒ SRC/a.ts ⇒ deny
    ./SRC/*.TS ⇒ src/a.ts ⇒ deny
    ./SRC/*.TS ⇒ SRC/a.TS ⇒ both
    ./src/** ⇒ src/out/file ⇒ deny
    ./src/** ⇒ src/dangling ⇒ deny
    ./src/** ⇒ src/out/../a.ts ⇒ deny
    ./src/** ⇒ src/short/../../a.ts ⇒ deny
    ./src/** ⇒ docs/alias.ts ⇒ deny
    ./src/*/file ⇒ src/out/file ⇒ deny
    ./data/vault/** ⇒ ../store/a ⇒ deny
    src/** ⇒ src/a.ts ⇒ both
    src/** ⇒ lib/src/a.ts ⇒ deny
    src/a.ts ⇒ lib/src/a.ts ⇒ neither
    src/**/a.ts ⇒ lib/src/a.ts ⇒ neither
    **/src/** ⇒ lib/src/a.ts ⇒ both
    *.md ⇒ docs/a.md ⇒ both
    *.md ⇒ ../a.md ⇒ neither
    *.md ⇒ a.mdx ⇒ neither
    ./*.md ⇒ docs/a.md ⇒ neither
    .npmignore ⇒ a/.npmignore ⇒ both
    a. ⇒ x/a. ⇒ both
    a~ ⇒ x/a~ ⇒ both
    ~a ⇒ x/~a ⇒ both
    ./src ⇒ src/a.ts ⇒ both
    ./src/./a.ts ⇒ src/a.ts ⇒ both
    ./src//a.ts ⇒ src/a.ts ⇒ both
    . ⇒ src/a.ts ⇒ both
    ./s*/ ⇒ src/a.ts ⇒ both
    ./src/* ⇒ src/a.ts ⇒ both
    ./src/* ⇒ src/deep/a.ts ⇒ deny
    ./* ⇒ src/a.ts ⇒ deny
    ./😀* ⇒ 😀a ⇒ both
    ./[a[!].ts ⇒ b.ts ⇒ neither
    ./src/**/*.ts ⇒ src/a.ts ⇒ both
    ./src/**/er/*.ts ⇒ src/er/er/a.ts ⇒ both
    ./src/**/*.ts ⇒ src/a.js ⇒ neither
    ./*/a.ts ⇒ src/deep/a.ts ⇒ neither
    ./*/a.ts ⇒ none ⇒ neither
    ./*ab*c ⇒ aabbc ⇒ both
    ./a? ⇒ a😀 ⇒ both
    ./a? ⇒ a ⇒ neither
    ./a? ⇒ abc ⇒ neither
    ./[b-dx].ts ⇒ b.ts ⇒ both
    ./[b-dx].ts ⇒ d.ts ⇒ both
    ./[b-dx].ts ⇒ x.ts ⇒ both
    ./[b-dx].ts ⇒ a.ts ⇒ neither
    ./[b-dx].ts ⇒ e.ts ⇒ neither
    ./[!a].ts ⇒ a.ts ⇒ neither
    ./[^a].ts ⇒ ^.ts ⇒ both
    ./[a[!].ts ⇒ a.ts ⇒ both
    ./[]a].ts ⇒ ].ts ⇒ both
    ./[!]].ts ⇒ a.ts ⇒ both
    ./[a].ts ⇒ [.ts ⇒ neither
    ./\[id\].ts ⇒ [id].ts ⇒ both
    ./app/[id]/** ⇒ app/[id]/a.ts ⇒ deny
    ./a[ ⇒ a[ ⇒ both
    ./a\ ⇒ a\ ⇒ both
    ./A (1)/** ⇒ A (1)/b ⇒ both
    ~/*.txt ⇒ ~/notes.txt ⇒ both
    ~ ⇒ $BASE/home/notes.txt ⇒ both
    ~/*.txt ⇒ notes.txt ⇒ neither
    /$BASE/outside/** ⇒ ../outside/file ⇒ both
    //**/file ⇒ ../outside/file ⇒ both
    /a/** ⇒ ../rules/a/b ⇒ both
    /a/** ⇒ a/b ⇒ deny
    /a/** ⇒ /a/b ⇒ neither
  `)('%s for %s', (pattern, file, matches) => {
    const others = ['Edit(~/other/**)', 'Edit(./src/other/**)', 'Read(./other)'];
    for (const tool of ['Read', 'Edit']) {
      const rules = [...others, `${tool}(${pattern})`, ...others];
      const verdicts = [{ allow: rules }, { deny: rules }].map((setup) => decide(`${tool}(${file})`, setup).verdict);
      expect(verdicts).toEqual([matches === 'both' ? 'allow' : 'ask', matches === 'neither' ? 'ask' : 'deny']);
    }
  });

  it('holds when the session is reached through a link', () => {
    const scope = { cwd: path('work-link') };
    expect(decide('Edit(src/a.ts)', { allow: ['Edit(./src/**)'], scope }).verdict).toBe('allow');
    expect(decide('Edit($BASE/work/gen/a)', { deny: ['Edit(./gen/**)'], scope }).verdict).toBe('deny');
    expect(decide('Edit(src/out/file)', { deny: ['Edit(./*/*/file)'], scope }).verdict).toBe('deny');
  });

  it('POLICY-4 covers every file of an edit, and one denied file denies it', () => {
    const edit = (...paths: string[]) =>
      decide({ kind: 'edit', paths }, { allow: ['Edit(./src/**)', 'Write(./docs/**)'], deny: ['MultiEdit(./gen/**)'] })
        .verdict;
    expect([edit('src/a.ts', 'docs/b'), edit('src/a.ts', 'b'), edit('b', 'gen/a'), edit()]).toEqual([
      'allow',
      'ask',
      'deny',
      'ask',
    ]);
  });

  it.each(rows`
    Read(src/a.ts) ⇒ allow ⇒ Edit(./src/**) ⇒ ask
    Edit(src/a.ts) ⇒ allow ⇒ Read(./src/**) ⇒ ask
    Edit(src/a.ts) ⇒ allow ⇒ Read ⇒ ask
    Edit(src/a.ts) ⇒ allow ⇒ Write ⇒ allow
    Edit(src/a.ts) ⇒ allow ⇒ NotebookEdit ⇒ ask
    Edit(src/a.ts) ⇒ allow ⇒ NotebookEdit(./src/**) ⇒ allow
    Read(../outside/file) ⇒ allow ⇒ Read ⇒ allow
    Read(src/a.ts) ⇒ allow ⇒ Glob ⇒ ask
    Read(src/a.ts) ⇒ allow ⇒ Grep ⇒ ask
    Read(src/a.ts) ⇒ allow ⇒ Glob(./src/**) ⇒ allow
    Glob(src) ⇒ allow ⇒ Glob ⇒ allow
    Grep(gen) ⇒ allow ⇒ Grep(./gen/**) ⇒ allow
    Grep(src) ⇒ allow ⇒ Read(./src/**) ⇒ ask
    Grep(gen) ⇒ allow ⇒ Read(./g*) ⇒ ask
    Edit(a) ⇒ deny ⇒ MultiEdit ⇒ deny
    Edit(gen) ⇒ deny ⇒ Edit(code.ts) ⇒ deny
    Edit(gen) ⇒ allow ⇒ Edit(./g*) ⇒ ask
    Edit(own) ⇒ allow ⇒ Edit ⇒ ask
    Read(/proc/self/environ) ⇒ allow ⇒ Read ⇒ ask
    Edit(private/plan.txt) ⇒ deny ⇒ Read(./private/**) ⇒ deny
    Read(gen/code.ts) ⇒ deny ⇒ Edit(./gen/**) ⇒ ask
    Grep(.) ⇒ deny ⇒ Read(plan.txt) ⇒ deny
    Read(.) ⇒ deny ⇒ Read(plan.txt) ⇒ ask
  `)('POLICY-7 %s under %s %s', (request, list, rule, verdict) => {
    expect(decide(request, { [list]: [rule] }).verdict).toBe(verdict);
  });

  it('POLICY-7 an ask for a read says nothing of an edit', () => {
    expect(decide('Edit(src/a.ts)', { allow: ['Edit'], ask: ['Read(./src/**)'] }).verdict).toBe('allow');
  });

  it('POLICY-6 leaves a path that cannot be told pending', () => {
    const verdict = (request, rule: string) => decide(request, { approveAll: true, deny: [rule] });
    expect(verdict({ kind: 'edit', paths: [] }, 'Edit(a)').reason).toBe(
      'it does not say which file, so a deny or ask rule may apply',
    );
    expect(verdict({ kind: 'read', paths: [] }, 'Read(a)').verdict).toBe('ask');
    expect(verdict({ kind: 'read', paths: [] }, 'Edit(a)').verdict).toBe('allow');
    expect(verdict('Edit(/proc/self/cwd/a)', 'Edit(a)').verdict).toBe('ask');
    expect(verdict('Read(/proc/self/cwd/a)', 'Edit(a)').verdict).toBe('allow');
    expect(verdict(`Edit(/${'b'.repeat(LIMITS.pathLength)})`, 'Edit(a)').verdict).toBe('ask');
    expect(verdict(`Edit(/${'b'.repeat(LIMITS.pathLength - 1)})`, 'Edit(a)').verdict).toBe('allow');
  });

  it('POLICY-13 gives up on too many files for too many rules', () => {
    const many = (tool: string) => Array.from({ length: 2000 }, (_, n) => `${tool}(./x${n})`);
    const list = (folder: string) => (folder.endsWith('gen') ? Array(1000).fill({ name: 'a', kind: 'file' }) : []);
    for (const tool of ['Read', 'Edit']) {
      expect(decide('Grep(gen)', { approveAll: true, deny: many(tool), facts: { list } }).reason).toBe(
        'it touches too many files to hold each against the rules',
      );
    }
    expect(decide('Grep(gen)', { allow: ['Read(./**)', ...many('Read')], facts: { list } }).verdict).toBe('ask');
  });
});

describe('POLICY-7 path rules hold for commands', () => {
  const setup = { approveAll: true, deny: ['Read(./private/**)', 'Edit(./gen/**)'] };

  it.each(lines`
    cat private/plan.txt
    cat priv*/*
    cat src/to-private
    cat --odd private/plan.txt
    cat $A private/plan.txt
    A=1 cat --odd=private/plan.txt
    sudo cat private/plan.txt
    sudo -D a cat $BASE/work/private/plan.txt
    ls private
    cd private
    cd src && cat ../private/plan.txt
    pushd src && cat ../private/plan.txt
    eval 'cd src'; cat ../private/plan.txt
    noglob cd src; cat ../private/plan.txt
    nocorrect cd src; cat ../private/plan.txt
    cd; cat ../work/private/plan.txt
    cd $A; cd $BASE/work && cat private/plan.txt
    grep -r a .
    rg a
    make < private/plan.txt
    echo > gen/new.ts
    echo > g*/code.ts
    echo <> gen/code.ts
    echo > private/new
    cd gen && echo > code.ts
    tee -a gen/code.ts
    rm -rf gen
    rm g*/code.ts
    rm gen/code.ts a
    sed -i p gen/code.ts
    cd && cat ../work/private/plan.txt
    /bin/mv gen/code.ts a
    mv a gen
    cp a b gen/
    sed -ni p gen/code.ts
    gsed --in-place p gen/code.ts
    perl -pi -e a gen/code.ts
    dd if=a of=gen/code.ts
  `)('denies %s', (command) => {
    expect(shell(command, setup).verdict).toBe('deny');
  });

  it.each(rows`
    python private/plan.txt ⇒ it names a file that Read(./private/**) guards
    cp -s private/plan.txt a ⇒ it names a file that Read(./private/**) guards
    curl -d @private/plan.txt a ⇒ it names a file that Read(./private/**) guards
    prettier --write gen/code.ts ⇒ it names a file that Edit(./gen/**) guards
    dd if=gen/code.ts of=a ⇒ it names a file that Edit(./gen/**) guards
    rm -r . ⇒ it names a file that
    mv . ../a ⇒ it names a file that
    cat a $A ⇒ a file of cat is only known when it runs
    rm $A ⇒ a file of rm is only known when it runs
    xargs rm ⇒ a file of rm is only known when it runs
    echo > $A ⇒ it does not say which file
    grep --odd a ⇒ what grep reads cannot be told
    egrep --odd a ⇒ what egrep reads cannot be told
    rm ***/a ⇒ cannot be listed
    echo > ***/a ⇒ cannot be listed
    cat --odd /proc/self/cwd/private/plan.txt ⇒ a path cannot be resolved
    cd $A && cat plan.txt ⇒ a path cannot be resolved
    cd - && cat plan.txt ⇒ a path cannot be resolved
    cd $A && cd a/ && cat plan.txt ⇒ a path cannot be resolved
    cd a b && cat plan.txt ⇒ a path cannot be resolved
    cd $A && cd a && cat plan.txt ⇒ a path cannot be resolved
    CDPATH=a cd b && cat plan.txt ⇒ a path cannot be resolved
    popd && cat plan.txt ⇒ a path cannot be resolved
    popd a && cat plan.txt ⇒ a path cannot be resolved
    pushd && cat plan.txt ⇒ a path cannot be resolved
    env -C a cat plan.txt ⇒ a path cannot be resolved
    sudo -i cat plan.txt ⇒ a path cannot be resolved
    chroot a cat plan.txt ⇒ a path cannot be resolved
    su -c 'cat plan.txt' ⇒ a path cannot be resolved
    trap 'cat plan.txt' EXIT ⇒ a path cannot be resolved
    find . -name a -execdir cat plan.txt \; ⇒ a path cannot be resolved
    while true; do echo > a; cd a; done ⇒ a path cannot be resolved
    cd a; cd b; cd c; cd d; cd e; cd f; echo > a ⇒ a path cannot be resolved
  `)('leaves %s pending', (command, why) => {
    expect(shell(command, setup)).toMatchObject({ verdict: 'ask', reason: expect.stringContaining(why) });
  });

  it.each(lines`
    cat gen/code.ts
    cat --odd gen/code.ts /dev/null
    sed --odd p gen/code.ts a-i
    grep -r a gen
    grep private README.md
    find .
    echo private/plan.txt
    nice echo private/plan.txt
    make private/none $A /proc/self ''
    make -i src/a.ts
    tee /dev/null
    rm -r src
    touch .
    cp -r docs ../a
    sudo cat plan.txt
    committee gen/no/ne; teem gen/no/ne; scp a gen/no/ne; cpp a gen/no/ne; used -i gen/no/ne; sedate -i gen/no/ne
    pgrep a; rgb a; xcd a; cdk a; cat plan.txt
    rmdir .
    env -i cat plan.txt
    find . -exec cat plan.txt \;
    cd src & cat ../private/plan.txt
    cd a; cd b; cd c; cd d; cd e; echo > a
    while true; do echo > a; done
    cd $A && make a
    A=1
  `)('but not %s', (command) => {
    expect(shell(command, setup).verdict).toBe('allow');
  });

  it.each(rows`
    cat README.md ⇒ Read ⇒ deny
    cp README.md a ⇒ Read(README.md) ⇒ deny
    ls ⇒ Read ⇒ allow
    echo > a ⇒ Read ⇒ allow
    echo > a ⇒ Edit ⇒ deny
    cat README.md $A ⇒ Edit ⇒ allow
    grep --odd a ⇒ Edit(a) ⇒ allow
    cat < $A ⇒ Edit(a) ⇒ allow
    cat < ***/a ⇒ Edit(a) ⇒ allow
    echo > $A ⇒ Edit(a) ⇒ ask
    echo > ***/a ⇒ Edit(a) ⇒ ask
    rm $A ⇒ Edit(a) ⇒ ask
    cp /x/a.lock src ⇒ Edit(./src/*.lock) ⇒ deny
    cp a src -v ⇒ Edit(./src/a) ⇒ deny
    mv /x/a.lock src ⇒ Edit(./src/*.lock) ⇒ deny
    cp a /x/a.lock src ⇒ Edit(./src/*.lock) ⇒ deny
    rg a README.md ⇒ Read ⇒ deny
    find . ⇒ Read ⇒ allow
    stat a; df; realpath a; readlink a; test -e a; cd src; find . -newer a; echo * ⇒ Read ⇒ allow
    cp a src ⇒ Edit(./src/src) ⇒ allow
    cat <> README.md ⇒ Read ⇒ deny
  `)('%s beside a denied %s', (command, rule, verdict) => {
    expect(shell(command, { approveAll: true, deny: [rule] }).verdict).toBe(verdict);
  });

  it('counts a folder that is too large to look through', () => {
    const facts = { list: (folder: string) => (folder.endsWith('src') ? undefined : []) };
    expect(shell('rm -r src', { approveAll: true, deny: ['Edit(a)'], facts }).verdict).toBe('ask');
    expect(shell('grep -r a src', { approveAll: true, deny: ['Read(a)'], facts }).verdict).toBe('ask');
    expect(shell('grep -r a src', { approveAll: true, deny: ['Edit(a)'], facts }).verdict).toBe('allow');
  });

  it('stops a proof and an allow rule alike', () => {
    const ask = ['Read(./private/**)', 'Bash(git push *)'];
    expect(shell('cat private/plan.txt', { allowReads: true, ask })).toMatchObject({ verdict: 'ask', cause: 'rule' });
    expect(shell('make private/plan.txt', { allow: ['Bash'], ask }).verdict).toBe('ask');
    expect(shell('git $A', { allow: ['Bash'], ask }).verdict).toBe('ask');
    expect(shell('git push', { allow: ['Bash'], ask }).cause).toBe('rule');
  });

  it.each(rows`
    make > src/log < README.md ⇒ Edit(./src/**) Read(*.md) ⇒ allow
    make > a < README.md ⇒ Edit Read ⇒ allow
    make > a ⇒ Read ⇒ ask
    make < a ⇒ Edit ⇒ ask
    cd src && make > log ⇒ Edit(./src/**) ⇒ allow
    cd src; make > log ⇒ Edit(./src/**) ⇒ allow
    cd src/none; make > log ⇒ Edit(./src/**) ⇒ ask
    cd docs && make > src/log ⇒ Edit(./src/**) ⇒ ask
    make > src/dangling ⇒ Edit(./src/**) ⇒ ask
    make > src/$A ⇒ Edit ⇒ ask
  `)('POLICY-4 %s needs a rule for its redirect', (command, rules, verdict) => {
    expect(shell(command, { allow: ['Bash', ...rules.split(' ')] }).verdict).toBe(verdict);
  });
});

describe('POLICY-8 protected files', () => {
  const PROTECTED = "no rule approves an edit of git's, an agent's or the broker's own settings";
  const setup = { allow: ['Edit(//**)', 'Bash', 'Read'] };

  it.each(lines`
    own/policy.yaml
    OWN/Policy.yaml
    audit-link
    logs/audit.jsonl
    .git
    .git/config
    sub/.GIT/hooks/pre-commit
    src/hook
    .claude/settings.local.json
    .claude/worktrees
    .claude/worktrees/.git
    .claude/worktrees/a/.claude/settings.json
    .mcp.json
    .mcp.jſon
    shared/claude.json
    shared/gemini/settings.json
    $BASE/home/dotfiles/codex.toml
    ~/.config/opencode/a
  `)('no rule approves an edit of %s', (file) => {
    expect(decide(`Edit(${file})`, setup).reason).toBe(PROTECTED);
    expect(decide(`Edit(${file})`, { allow: ['Edit'], allowReads: true }).reason).toBe(PROTECTED);
    expect(shell(`echo a >> ${file}`, setup).reason).toBe(PROTECTED);
    expect(shell(`tee a ${file}`, setup).reason).toContain(PROTECTED);
    expect(shell(`tool --out=${file}`, setup).reason).toContain(PROTECTED);
    expect(shell(`cat ${file} < ${file}`, setup).verdict).toBe('allow');
  });

  it.each(
    `.gitconfig .config/git/config .githooks/a .husky/a .claude.json .claude-plugin/a managed-settings.json
    managed-settings.d/a managed-mcp.json .codex/a /etc/codex/a a/.gemini/a /etc/gemini-cli/a .cursor/a .agents/a
    .qwen/settings.json /etc/qwen-code/a .copilot/a .github/copilot/settings.json .github/mcp.json
    opencode.json opencode.jsonc .opencode/a .github/hooks/a .vscode/mcp.json .vscode/settings.json .zed/settings.json
    .config/zed/a .acpx/a .acpxrc.json`.split(/\s+/),
  )('nor of %s', (file) => {
    expect(decide(`Edit(${file})`, setup).reason).toBe(PROTECTED);
  });

  it.each(LINKED)('nor of the file that %s is a link to', (name) => {
    expect(decide(`Edit(target-${LINKED.indexOf(name)})`, { ...setup, scope: { cwd: path('linked') } }).reason).toBe(
      PROTECTED,
    );
  });

  it.each([
    '.gitignore',
    '.github/workflows/ci.yml',
    'a.git/b',
    'own/other',
    'shared/a',
    '.claude/worktrees/a/src/a.ts',
  ])('%s is not one', (file) => {
    expect(decide(`Edit(${file})`, setup).verdict).toBe('allow');
  });

  it.each(rows`
    rm -r own ⇒ ask
    mv . ../a ⇒ ask
    cp /x/policy.yaml own ⇒ ask
    tee $A ⇒ ask
    true || cd $A; cat .git/config ⇒ ask
    cat $A ⇒ allow
    rm -r gen ⇒ allow
    make own ⇒ allow
    make $A 'a⏎/.git' ⇒ allow
    make -x/.git ⇒ ask
  `)('%s under a rule for it', (command, verdict) => {
    expect(shell(command, setup).verdict).toBe(verdict);
  });
});

it('POLICY-7 a search that leaves out the guarded files is judged by where it starts', () => {
  const search = (start: string) =>
    decide(
      { kind: 'read', paths: [start], recursive: true, skipsRestricted: true },
      { approveAll: true, deny: ['Read(./private/**)'] },
    ).verdict;
  expect([search('.'), search('private'), search('private/plan.txt')]).toEqual(['allow', 'deny', 'deny']);
});

it("POLICY-3 each file's /path rules start at its own folder", () => {
  const rules = ['a', 'b'].map((name) => ({
    text: `Read(/${name}.txt)`,
    verdict: 'deny' as const,
    file: path(`${name}/c.yaml`),
    line: 1,
  }));
  const verdicts = ['a/a', 'b/b', 'a/b'].map((name) => decide(`Read($BASE/${name}.txt)`, { rules }).verdict);
  expect(verdicts).toEqual(['deny', 'deny', 'ask']);
});

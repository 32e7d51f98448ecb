import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { lines, plant, rows, world } from './support.js';

const { shell, decide, path } = world({
  'work/.gitignore': 'dist\n.env\n.worktrees\n',
  'work/clean/a.ts': 'a',
  'work/changed/a.ts': 'a',
  'work/mixed/a.ts': 'a',
  'work/config/a.ts': 'a',
  'work/linked/out': '-> ../../outside',
  'work/.claude/settings.json': '',
  'work/nested/deep/link': '-> ../../README.md',
  'work/to-folder/link': '-> ../.claude',
  'work/to-nothing/link': '-> ../../outside/new',
  'work/template/deep/.mcp.json': '',
  'outside/a': '',
});

beforeAll(() => {
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@a.example', ...args], { cwd: path('work') });
  git('init', '-q');
  git('add', '-A');
  git('commit', '-qm', 'a', '--no-gpg-sign');
  plant(path('work'), {
    'changed/a.ts': 'b',
    'mixed/new.ts': '',
    'fresh/deep/a.ts': '',
    'config/.env': '',
    'dist/js/a.js': '',
    '.worktrees/topic/.git': '',
  });
});

describe('with fileCommands', () => {
  const setup = { allowReads: true, allow: ['Edit(./**)'], settings: { fileCommands: true } };

  it.each(lines`
    mkdir -p a/b && touch a/b/c
    cp -r clean copy
    cp clean/*.ts mixed
    mv changed renamed
    mkdir .github && cp README.md .github
    mv mixed/*.ts clean
    rm changed/a.ts
    rm -rf clean dist
    rm -r dist/js
    rm clean/*
    rm -rf none
    sed -i.bak -E 's/a/b/' clean/a.ts mixed/a.ts
    sed -i '' '1d' clean/a.ts
    ls | tee -a log /dev/null
  `)('PRESETS-4 an Edit rule approves %s', (command) => {
    expect(shell(command, setup)).toMatchObject({ verdict: 'allow', rule: { text: 'Edit(./**)' } });
    expect(shell(command, { ...setup, settings: {} }).verdict).toBe('ask');
  });

  it.each(lines`
    mkdir ../a
    touch ./-oa
    echo > ./-oa
    touch linked/out/a
    cp ../outside/a .
    cp config/.env a
    cp -r config copy
    cp -r template copy
    cp -t ../outside README.md
    cp -s README.md a
    cp README.md a -v
    mv linked a
    cp -a nested/deep/link a && echo > a
    cp -r to-folder a && echo > a/link/settings.json
    mv to-nothing a && echo > a/link
    mv config/.env a
    mv template a
    mkdir a && echo > a/settings.json && mv a .vscode
    echo > clean/mcp.json && cp -r clean/. .github/
    rm $A
    tee .git/config
    chmod 4755 README.md
    sed -i 's/a/b/e' README.md
    sed -i'../*' p README.md
    sed -i p w/../a README.md
    PATH=. mkdir a
    ./mkdir a
  `)('PRESETS-4 but not %s', (command) => {
    expect(shell(command, setup).verdict).toBe('ask');
  });

  it.each(lines`
    rm -rf .
    rm -rf ../work
    rm -rf *
    rm -r changed
    rm -r clean mixed
    rm -r fresh
    rm -r fresh/deep
    rm mixed/*.ts
    for f in mixed/*; do rm "$f"; done
    rm -r config
    rm -r .worktrees
    cd mixed && rm -fr ../fresh/
    mv fresh dist && rm -r dist
  `)('PRESETS-5 %s would lose work, so it asks', (command) => {
    expect(shell(command, setup).verdict).toBe('ask');
  });

  it('PRESETS-4 a Read rule lets a reader into its folder', () => {
    const allow = ['Read(/$BASE/outside/**)'];
    expect(shell('cat ../outside/a', { ...setup, allow }).verdict).toBe('allow');
    expect(shell('cat ../outside/a', { allowReads: true, allow }).verdict).toBe('ask');
  });
});

describe('with scratchFiles', () => {
  const setup = { allowReads: true, allow: ['Edit(./**)'], settings: { fileCommands: true, scratchFiles: true } };
  let scratch = '';
  beforeAll(() => {
    scratch = realpathSync(mkdtempSync('/tmp/scratch-'));
    plant(scratch, { 'job/out.log': '', 'repo/.git/HEAD': '', 'repo/a': '', out: `-> ${path('outside')}` });
  });
  afterAll(() => rmSync(scratch, { recursive: true }));

  it.each(rows`
    Edit($TMP/a.txt) ⇒ allow
    Read($TMP/job/out.log) ⇒ allow
    Bash(cp README.md $TMP && rm -r $TMP/job) ⇒ allow
    Edit(~/.claude/plans/a.md) ⇒ allow
    Edit(~/.claude/plans/a.sh) ⇒ ask
    Edit($BASE/outside/a) ⇒ ask
    Edit($TMP/out/a) ⇒ ask
    Edit($TMP/repo/a) ⇒ ask
    Edit($TMP/.claude/settings.json) ⇒ ask
    Bash(rm -r $TMP) ⇒ ask
    Bash(rm -r /tmp) ⇒ ask
    Bash(mv fresh $TMP) ⇒ ask
    Bash(mv mixed/* $TMP) ⇒ ask
    Bash(mv clean/* $TMP) ⇒ allow
  `)('PRESETS-6 %s gets %s', (written, verdict) => {
    const request = written.replaceAll('$TMP', scratch);
    expect(decide(request, setup).verdict).toBe(verdict);
    expect(decide(request, { ...setup, settings: { fileCommands: true } }).verdict).toBe('ask');
  });

  it('PRESETS-6 a routine-only rule may write a temporary file, and not run one', () => {
    const rules = [{ text: 'Bash(pytest *)', verdict: 'allow' as const, file: '/rules', line: 1, routineOnly: true }];
    expect(shell(`pytest --junitxml=${scratch}/a.xml`, { ...setup, rules }).verdict).toBe('allow');
    expect(shell(`pytest ${scratch}/test_a.py`, { ...setup, rules }).verdict).toBe('ask');
  });
});

import { expect, it } from 'vitest';
import type { Decision } from '../../src/policy/decision.js';
import { rulesInFolders } from '../../src/policy/folders/rules-in-folders.js';
import { parseMatcher } from '../../src/policy/rules/rule.js';
import { listCaches } from '../../src/sandbox/layout/caches.js';
import { claudeFolders } from '../../src/sandbox/layout/claude-folders.js';
import { PLUGIN_FOLDERS, SKILL_FOLDERS } from '../../src/policy/folders/skill-folders.js';
import { SETTINGS_FILES } from '../../src/sandbox/layout/toolchains.js';
import { remembered } from '../policy/clone.js';
import { lines, rows, type Setup, world } from '../policy/support.js';

const worktree = (path: string, name: string) => ({
  [`${path}/.git`]: `gitdir: ${path.replace(/[^/]+/g, '..')}/work/.git/worktrees/${name}`,
  [`${path}/a.ts`]: '',
  [`work/.git/worktrees/${name}/gitdir`]: `../../../../${path}/.git`,
  [`work/.git/worktrees/${name}/commondir`]: '../..',
});
const { decide, path } = world({
  ...worktree('fix', 'fix'),
  ...worktree('home/.codex/worktrees/ab12/work', 'codex'),
  'fix/.env': '',
  'work/packages/a/package.json': '',
  'lib/.git/HEAD': '',
  'lib/src/a.ts': '',
  'lib/.mcp.json': '-> servers.json',
  'home/.here': '-> .',
  'plain/package.json': '',
  'loose/notes.txt': '',
  'home/.git/HEAD': '',
  'home/.config/nvim/.git/HEAD': '',
  'home/.claude/plugins/x/.git/HEAD': '',
  'home/.oh-my-zsh/.git/HEAD': '',
  'home/dotfiles/.git/HEAD': '',
  'home/dotfiles/zshrc': '',
  'home/.zshrc': '-> $BASE/home/dotfiles/zshrc',
  'home/code/site/package.json': '',
  'team/.git/HEAD': '',
  'work/by-file/package.json': '{"dependencies": {"lib": "file:../../lib"}}',
  'work/by-link/package.json': '{}',
  'work/by-link/node_modules/@acme/lib': '-> $BASE/lib',
  'work/by-path/Cargo.toml': 'lib = { path = "../../lib" }',
  'work/by-replace/go.mod': 'replace acme.test/lib => ../../lib',
  'work/by-none/go.mod': '// replace acme.test/lib => ../../lib',
  'work/by-none/Cargo.toml': 'lib = "1" # { path = "../../lib" }',
  'lib/.env': '',
  'home/.codex/memories/MEMORY.md': '',
  'home/.codex/memories.json': '',
  'home/.codex/attachments/link': '-> ../memories.json',
  'home/package.json': '',
  'home/Downloads/fix.patch': '',
  'home/data/sets/a.csv': '',
  'home/data/sets/run.sh': '',
  'home/data/secrets/README.md': '',
  'home/sync/app/settings.ini': '',
  'home/.config/app/settings.ini': '-> $BASE/home/sync/app/settings.ini',
  'home/Library/Mail/a': '',
  'home/tools/node/bin/node': '',
  'work/to-lib': '-> $BASE/lib',
  ...Object.fromEntries(
    ['closed.db', 'open.db', 'open.db-wal', 'open.db-shm', 'auth.json'].map((name) => [`home/.app/${name}`, '']),
  ),
  'home/.netrc': '-> .app/closed.db',
  'home/.local/share/app/a': '',
  'home/.local/state/broker/a': '',
});

const setupOf = (more: Setup = {}): Setup => ({
  allowReads: true,
  allow: ['Edit(./**)'],
  confine: true,
  ...more,
  settings: {
    walls: true,
    remember: true,
    fileCommands: true,
    ownFiles: [path('team/config.yaml'), path('home/.local/state/broker/a')],
    ...more.settings,
  },
});
const short = (texts: readonly string[] = []) => texts.join(', ').replaceAll(`${path()}/`, '');

it.each(rows`
  Edit(../fix/a.ts)                                   ⇒ fix
  Edit(../fix/new/deep/b.ts)                          ⇒ fix
  Edit(../lib/src/a.ts)                               ⇒ lib
  Edit(to-lib/src/a.ts)                               ⇒ lib
  Edit(../plain/index.js)                             ⇒ plain
  Edit(~/code/site/index.js)                          ⇒ home/code/site
  Edit(~/.codex/worktrees/ab12/work/a.ts)             ⇒ home/.codex/worktrees/ab12/work
  Bash(cd ../fix && npm test)                         ⇒ fix
  Bash(git -C ../fix commit -am x)                    ⇒ fix
  Bash(python3 x.py ../lib/src/a.ts)                  ⇒ lib
  Bash(cat ../fix/a.ts)                               ⇒ fix
  Bash(echo x > ../lib/b; make -C ../fix)             ⇒ lib, fix
  Bash(git worktree add ../new)                       ⇒ new
  Bash(git worktree add -qb topic ../new main)        ⇒ new
  Bash(git worktree add ../new && cd ../new && make)  ⇒ new
`)('FOLDER-1 %s asks, and offers %s', (request, folders) => {
  const decision = decide(request, setupOf());
  expect([decision.verdict, short(decision.folders)]).toEqual(['ask', folders]);
  expect(decision.offer).toEqual(folders.split(', ').map((folder) => `Folder(/${path(folder)})`));
  expect(decision.note).toContain(decision.folders![0]);
});

it('FOLDER-1 without a sandbox, the offer also has the rule that the command needs there', () => {
  const { offer } = decide('Bash(cd ../fix && cargo test)', setupOf({ confine: false }));
  expect(offer).toEqual([`Folder(/${path('fix')})`, 'Bash(cargo test *)']);
});

it('FOLDER-1 a folder is not offered where the call would still ask', () => {
  for (const request of ['Edit(../fix/.env)', 'Edit(../lib/.git/config)', 'Bash(cd ../fix && git reset --hard)'])
    expect([request, decide(request, setupOf()).offer]).toEqual([request, undefined]);
  expect(decide('Edit(../lib/src/a.ts)', setupOf({ ask: ['Edit(./src/**)'] })).offer).toBeUndefined();
});

it('FOLDER-1 what the sandbox can do needs no folder', () => {
  const inPackage = setupOf({ scope: { cwd: path('work/packages/a') } });
  const inWorktree = setupOf({ scope: { cwd: path('fix'), readGrants: [{ path: path('work') }] } });
  const opened = setupOf({ settings: { sandboxPaths: { write: [path('lib')], read: ['../fix'] } } });
  const cases: [string, Setup][] = [
    ['git worktree add .trees/new', setupOf()],
    ['tsc -p ../../tsconfig.json && git commit -am x && cat ../../README.md', inPackage],
    ['diff a.ts ../work/README.md', inWorktree],
    ['cd ../lib && make ../fix/a.ts', opened],
  ];
  for (const [command, setup] of cases)
    expect([command, decide(`Bash(${command})`, setup).verdict]).toEqual([command, 'allow']);
  expect(decide('Bash(cd ../.. && pnpm install)', inPackage).offer).toEqual([`Folder(/${path('work')})`]);
});

it.each(rows`
  Edit(~/notes.txt)
  Edit(~/.config/nvim/init.lua)
  Edit(~/.claude/plugins/x/a.js)
  Edit(~/.oh-my-zsh/custom/a.zsh)
  Edit(~/dotfiles/bashrc)
  Edit(../team/README.md)
  Edit(../loose/notes.txt)
  Edit(/etc/hosts)
  Bash(git worktree add ~/.config/autostart)
  Bash(git worktree add ~/bin)
  Bash(git worktree add ~/.ssh)
  Bash(git worktree add /usr/local/share/acpb-none)
`)('FOLDER-2 %s offers no folder', (request) => {
  const { verdict, folders, offer, newWorktrees } = decide(request, setupOf());
  expect({ verdict, folders, offer, newWorktrees }).toEqual({ verdict: 'ask' });
});

const opened = ({ reads = [] }: Decision) => short([...new Set(reads.map((each) => each.path))]);

it.each(rows`
  cat ../lib/src/a.ts                      ⇒ lib/**
  cat to-lib/src/a.ts                      ⇒ lib/**
  cd ../lib && ls src                      ⇒ lib/**
  cp ../lib/src/a.ts .                     ⇒ lib/**
  grep -r x ~/code/site/package.json       ⇒ home/code/site/**
  wc -l < ~/data/sets/a.csv                ⇒ home/data/sets/**
  ~/data/sets/run.sh                       ⇒ home/data/sets/**
  cd ~/data && python3 -c 1                ⇒ home/data/**
  patch -p1 -i ~/Downloads/fix.patch       ⇒ home/Downloads/fix.patch
  rg a ~/.codex/memories/MEMORY.md         ⇒ home/.codex/memories/**
  cat ~/notes.txt ../plain/package.json    ⇒ home/notes.txt, plain/**
  sqlite3 ~/.app/closed.db .tables         ⇒ home/.app/closed.db
  sqlite3 ~/.app/open.db .tables           ⇒ home/.app/open.db, home/.app/open.db-wal, home/.app/open.db-shm
  ls ~/.config/nvim                        ⇒ home/.config/nvim/**
  cat ~/.zshrc                             ⇒ home/dotfiles/zshrc
  cat ~/.config/app/settings.ini           ⇒ home/sync/app/settings.ini
  cat ~/.codex/attachments/link            ⇒ home/.codex/memories.json
  cat ~/.codex/memories/../memories.json   ⇒ home/.codex/memories.json
  cat ~/Library/Mail/a                     ⇒ home/Library/Mail/a
`)('FOLDER-10 %s asks once, for reading %s', (command, offered) => {
  const asked = decide(`Bash(${command})`, setupOf());
  const paths = offered.replaceAll('/**', '');
  expect([asked.verdict, asked.folders, opened(asked)]).toEqual(['ask', undefined, paths]);
  expect(asked.offer).toEqual(offered.split(', ').map((each) => `Read(/${path(each)})`));
  expect(short([asked.why!])).toContain(`reads ${paths}, outside the session`);
  expect(asked.reason).not.toContain(path());
  const then = decide(`Bash(${command})`, setupOf({ rules: remembered(...asked.offer!) }));
  expect([then.verdict, opened(then)]).toEqual(['allow', paths]);
});

it.each(lines`
  ls ~
  grep -r x ~/..
  ls ~/.config ~/.here ~/.local/share ~/Library/Mail ../team
  ls ~/.local/state ~/.local/state/broker
  cat ~/.app/auth.json ~/.netrc
  cat ../lib/.env ~/data/secrets/README.md
  cat ~/missing/a ../loose/notes.txt /etc/hosts
  ~/tools/node/bin/node -v
  touch ~/data/sets/new
`)('FOLDER-11 %s opens nothing, even under a rule for all files', (command) => {
  const facts = { toolchains: () => [path('home/tools/node')] };
  for (const allow of [[], ['Read(//**)']]) {
    const { verdict, reads } = decide(`Bash(${command})`, setupOf({ allow, facts }));
    expect({ verdict, reads }).toEqual({ verdict: 'allow' });
  }
});

it.each(rows`
  cd by-file && npm test        ⇒ lib
  cd by-link && node index.js   ⇒ lib
  cd by-path && cargo test      ⇒ lib
  cd by-none && go build        ⇒ nothing
  cd by-replace && go build     ⇒ lib
  cd by-file && git commit -am x; ls ⇒ nothing
`)('FOLDER-12 %s asks to read %s', (command, folder) => {
  const decision = decide(`Bash(${command})`, setupOf());
  expect([decision.verdict, opened(decision) || 'nothing']).toEqual([folder === 'nothing' ? 'allow' : 'ask', folder]);
});

it.each(rows`
  mkdir -p out && cd out && cmake ..; cd ..; ls ⇒ nothing
  mkdir -p out && cd out && cmake ..; cd ../..  ⇒ home/data
  cd ..; ls                                     ⇒ home/data
`)('FOLDER-10 in a folder of the home, %s asks to read %s', (command, folder) => {
  const decision = decide(`Bash(${command})`, setupOf({ scope: { cwd: path('home/data/sets') } }));
  expect(opened(decision) || 'nothing').toBe(folder);
});

it('FOLDER-10 the whole folder of a program is opened with no offer', () => {
  const asked = decide('Bash(ls ~/.app)', setupOf());
  expect([asked.verdict, opened(asked), asked.offer]).toEqual(['ask', 'home/.app', undefined]);
});

it('FOLDER-10 nothing asks that the sandbox shows by itself', () => {
  const home = path('home');
  const shown = [
    ...listCaches(path('work'), home, {}, [], '/').map((cache) => cache.path),
    ...[...SKILL_FOLDERS, ...PLUGIN_FOLDERS, ...SETTINGS_FILES, '.gitconfig'].map((name) => `${home}/${name}`),
    ...claudeFolders('id', path('work'), home, {}, () => true).read,
  ].filter((each) => each.startsWith(`${home}/.`));
  const setup = setupOf({ facts: { isRecorded: () => true } });
  expect(shown.filter((each) => decide(`Bash(cat ${each})`, setup).reads)).toEqual([]);
  expect(decide('Bash(cat ~/.other/a)', setup).verdict).toBe('ask');
});

it.each(rows`
  Read(/$BASE/lib/src/**)    ⇒ cat ../lib/src/a.ts  ⇒ allow ⇒ lib/src/a.ts
  Read(/$BASE/lib/src/*.ts)  ⇒ cat ../lib/src/a.ts  ⇒ allow ⇒ lib/src/a.ts
  Read(/$BASE/lib/*)         ⇒ ls ../lib/src        ⇒ ask   ⇒ lib
  Read(/$BASE/lib/*/*/**)    ⇒ ls ../lib            ⇒ ask   ⇒ lib
  Read(/$BASE/lib/**)        ⇒ ls ../plain          ⇒ ask   ⇒ plain
`)('FOLDER-11 %s opens no more than it covers to %s', (rule, command, verdict, paths) => {
  const decision = decide(`Bash(${command})`, setupOf({ allow: [rule] }));
  expect([decision.verdict, opened(decision)]).toEqual([verdict, paths]);
});

it('FOLDER-10 one prompt has all that a command needs, and offers nothing where it would still ask', () => {
  const decideOn = (command: string, more?: Setup) => decide(`Bash(cat ../lib/src/a.ts; ${command})`, setupOf(more));
  const read = `Read(/${path('lib')}/**)`;
  expect(decideOn('docker ps').offer).toEqual([read, 'Bash(docker ps *)']);
  expect(decideOn('make -C ../fix').offer).toEqual([`Folder(/${path('fix')})`, read]);
  expect(decideOn('touch ../lib/b').offer).toEqual([`Folder(/${path('lib')})`]);
  for (const asked of [decideOn('git reset --hard'), decideOn('ls', { ask: ['Read(/$BASE/lib/src)'] })])
    expect([asked.verdict, asked.offer, opened(asked), asked.note]).toEqual([
      'ask',
      undefined,
      'lib',
      expect.stringContaining(path('lib')),
    ]);
  const denied = decideOn('ls', { deny: ['Read(/$BASE/lib/src)'] });
  expect([denied.verdict, denied.reads]).toEqual(['deny', undefined]);
});

it('FOLDER-4 only a folder that git would fill counts as a new worktree', () => {
  expect(decide('Bash(git worktree add ../new)', setupOf()).newWorktrees).toEqual([path('new')]);
  expect(decide('Bash(git worktree add ../lib)', setupOf()).newWorktrees).toBeUndefined();
  expect(decide('Bash(git worktree add ../new)', setupOf({ scope: { addedFolders: [path('new')] } }))).toMatchObject({
    verdict: 'allow',
    newWorktrees: [path('new')],
  });
});

it.each(rows`
  Edit(../lib/src/a.ts)            ⇒ allow
  Bash(cd ../lib && rm src/a.ts)   ⇒ allow
  Read(../lib/private/a)           ⇒ deny
  Edit(../lib/deep/a.lock)         ⇒ deny
  Read(../lib/.env)                ⇒ ask
  Edit(../lib/.git/config)         ⇒ ask
  Edit(../lib/servers.json)        ⇒ ask
  Edit(../fix/a.ts)                ⇒ ask
`)('FOLDER-3 with lib added, %s gets %s', (request, verdict) => {
  const written = { allow: ['Edit(./**)', 'Read(.env)'], deny: ['Read(./private)', 'Edit(*.lock)'] };
  const rules = (['allow', 'deny'] as const).flatMap((kind) =>
    written[kind].map((text) => ({ text, verdict: kind, file: '/config.yaml', line: 1 })),
  );
  const setup = { ...written, confine: false, scope: { addedFolders: [path('lib')] } };
  const decision = decide(request, setupOf({ ...setup, rules: rulesInFolders(rules, [path('lib')]) }));
  expect(decision.verdict).toBe(verdict);
  // These go into logs.
  expect(`${decision.reason} ${decision.rule?.text}`).not.toContain(path('lib'));
});

it.each(rows`
  Folder               ⇒ allow ⇒ starts with ~/ or //
  Folder(../lib)       ⇒ allow ⇒ starts with ~/ or //
  Folder(/srv/lib)     ⇒ allow ⇒ starts with ~/ or //
  Folder(~/)           ⇒ allow ⇒ starts with ~/ or //
  Folder(~/code/*)     ⇒ allow ⇒ one folder
  Folder(~/code/..)    ⇒ allow ⇒ one folder
  Folder(~/code/lib)   ⇒ deny  ⇒ only for allow
  folder(~/code/lib)   ⇒ allow ⇒ did you mean Folder
`)('FOLDER-7 %s under %s is refused: %s', (text, verdict, message) => {
  expect(() => parseMatcher(text, verdict as 'allow')).toThrow(message);
});

it("AUTO-5 scratch covers Claude's memory of the session's repository, and of no other", () => {
  const verdictIn = (cwd: string, project: string, file = 'memory/MEMORY.md') => {
    const request = `Edit(~/.claude/projects/${path(project).replace(/[^a-z\d]/gi, '-')}/${file})`;
    return decide(request, setupOf({ scope: { cwd: path(cwd) }, settings: { scratchFiles: true } })).verdict;
  };
  expect([verdictIn('plain', 'plain'), verdictIn('plain', ''), verdictIn('home/code/site', 'home')]).toEqual([
    'allow',
    'ask',
    'ask',
  ]);
  expect(['work', 'work/packages/a', 'fix'].map((cwd) => verdictIn(cwd, 'work'))).toEqual(['allow', 'allow', 'allow']);
  expect([verdictIn('work', 'lib'), verdictIn('work', ''), verdictIn('work', 'work', 'a.jsonl')]).toEqual([
    'ask',
    'ask',
    'ask',
  ]);
});

import { execFileSync } from 'node:child_process';
import { beforeAll, expect, it } from 'vitest';
import { lines, rows, type Setup, world } from './support.js';

const { decide, path } = world({
  'work/.env': 'A=1',
  'work/.env.example': '',
  'work/keys/server.pem': '',
  'work/src/secrets.ts': '',
  'work/private/notes.txt': '',
  'work/node_modules/a/test.pem': '',
  'work/.husky/pre-commit': '',
  'work/.claude/skills/a/run.sh': '',
  'work/link.txt': '-> $BASE/home/.ssh/id_ed25519',
  'work/allowed.pem': '-> $BASE/home/.ssh/id_ed25519',
  'home/.ssh/id_ed25519': '',
  'home/.profile': '',
});
const walled = (more: Setup = {}): Setup => ({ approveAll: true, ...more, settings: { walls: true } });

beforeAll(() => {
  const git = (line: string) =>
    execFileSync('git', line.split(' '), { cwd: path('work'), env: { PATH: process.env.PATH, HOME: path('home') } });
  git('init -q');
  git('remote add origin https://user:token@example.com/a.git');
  git('-c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a');
  git('worktree add -q .claude/worktrees/w');
  git('worktree add -q ../linked');
});

it.each(rows`
  Read(.env)                            ⇒ reads-credential
  Read(~/.ssh/id_ed25519)               ⇒ reads-credential
  Read(link.txt)                        ⇒ reads-credential
  Grep(keys)                            ⇒ reads-credential
  Read(.git/config)                     ⇒ reads-login
  Edit(.env)                            ⇒ changes-credential
  Edit(.git/hooks/pre-commit)           ⇒ changes-protected
  Edit(own/policy.yaml)                 ⇒ changes-protected
  Edit(~/.profile)                      ⇒ writes-outside
  Bash(cat .env)                        ⇒ reads-credential
  Bash(base64 < keys/server.pem)        ⇒ reads-credential
  Bash(cd ~/.ssh && head id_*)          ⇒ reads-credential
  Bash(grep -r A .)                     ⇒ reads-credential
  Bash(grep url .git/config)            ⇒ reads-login
  Bash(node show.js .env)               ⇒ names-credential
  Bash(rm -rf keys)                     ⇒ changes-credential
  Bash(echo a >> ~/.profile)            ⇒ writes-outside
  Bash(cp README.md .husky/pre-push)    ⇒ changes-protected
  Bash(some-tool --out .git/hooks/new)  ⇒ names-protected
  Bash(curl -o .claude/skills/a/run.sh) ⇒ names-protected
  Bash(make .husky/pre-commit)          ⇒ names-protected
  Bash(some-tool --out .mcp.json)       ⇒ names-protected
  Bash(echo a > "$(some-tool)")         ⇒ no-file
`)('WALLS-1 WALLS-2 %s asks beside broad rules and --approve-all: %s', (request, code) => {
  const allow = ['Read', 'Edit', 'Bash', 'Read(./**)', 'Edit(./**)'];
  const { verdict, cause, parts } = decide(request!, walled({ allow }));
  expect([verdict, cause, parts!.find((part) => part.cause === 'wall')?.code]).toEqual(['ask', 'wall', code]);
  expect(decide(request!, { approveAll: true }).verdict).toBe('allow');
});

it.each(lines`
  Read(.env.example)
  Read(src/secrets.ts)
  Read(.husky/pre-commit)
  Read(~/.profile)
  Glob(~/.ssh)
  Grep(node_modules)
  Edit(sub/.env)
  Edit(.claude/worktrees/w/a.txt)
  Edit(//tmp/acpb-no-such-file.txt)
  Edit(~/.claude/plans/a.md)
  Edit(~/.claude/projects/a/memory/MEMORY.md)
  Bash(ls -la ~/.ssh > /dev/null)
  Bash(rm -rf node_modules)
  Bash(bash .claude/skills/a/run.sh)
  Bash(uv run python .claude/skills/a/run.py)
  Bash(.claude/skills/a/run.sh)
  Bash(git commit -m "Ignore .env" && npm test)
`)('WALLS-3 %s meets no wall', (request) => {
  expect(decide(request, walled()).verdict).toBe('allow');
});

it.each(rows`
  Read(.env)              ⇒ Read(.env)               ⇒ allow
  Read(*.pem)             ⇒ Read(keys/server.pem)    ⇒ allow
  Read(~/.ssh/**)         ⇒ Read(~/.ssh/id_ed25519)  ⇒ allow
  Read(.git/config)       ⇒ Read(.git/config)        ⇒ allow
  Edit(.env)              ⇒ Edit(.env)               ⇒ allow
  Edit(.husky/**)         ⇒ Edit(.husky/pre-commit)  ⇒ allow
  Edit(~/.profile)        ⇒ Edit(~/.profile)         ⇒ allow
  Bash(cat .env)          ⇒ Bash(cat .env)           ⇒ allow
  Bash(cat *)             ⇒ Bash(cat .env)           ⇒ ask
  Read(.env)              ⇒ Edit(.env)               ⇒ ask
  Read(keys/**)           ⇒ Read(keys/server.pem)    ⇒ ask
  Read(allowed.pem)       ⇒ Read(allowed.pem)        ⇒ ask
  Edit(~/**)              ⇒ Edit(~/.ssh/id_ed25519)  ⇒ ask
  Edit(.claude/worktrees/**) ⇒ Edit(.claude/worktrees/w/.git) ⇒ ask
  Edit(own/policy.yaml)   ⇒ Edit(own/policy.yaml)    ⇒ ask
  Edit(.acp-broker.yaml)  ⇒ Edit(.acp-broker.yaml)   ⇒ ask
`)('WALLS-3 beside the allow rule %s, %s gets %s', (rule, request, verdict) => {
  for (const approveAll of [true, false])
    expect(decide(request!, walled({ approveAll, allow: [rule!] })).verdict).toBe(verdict);
});

it('WALLS-2 scratchFiles does not open a protected file that is not there yet', () => {
  const setup = { approveAll: true, settings: { walls: true, scratchFiles: true } };
  expect(decide('Bash(some-tool --out .git/hooks/new)', setup).cause).toBe('wall');
});

it('WALLS-3 a remembered rule lifts no wall', () => {
  const rules = [{ text: 'Read(.env)', verdict: 'allow', file: 'remembered', line: 1, routineOnly: true } as const];
  expect(decide('Read(.env)', walled({ rules })).cause).toBe('wall');
});

it.each(rows`
  Bash(cat .env)                         ⇒ allow
  Bash(gh gist create .env)              ⇒ ask
  Bash(# outside-sandbox⏎cat .env)       ⇒ ask
`)('WALLS-1 under confinement the kernel holds all but what runs outside: %s gets %s', (request, verdict) => {
  expect(decide(request!, walled({ confine: true, allow: ['Bash'] })).verdict).toBe(verdict);
});

it.each([
  ['work', 'work/.claude/worktrees/w'],
  ['work', 'linked'],
  ['linked', 'work'],
  ['linked', 'work/.claude/worktrees/w'],
])('WALLS-7 a restriction of a session in %s holds in %s', (session, other) => {
  const setup = { approveAll: true, deny: ['Read(./private/**)'], scope: { cwd: path(session) } };
  const verdictOf = (file: string) => decide(`Read(/${path(other)}/${file})`, setup).verdict;
  expect(['private/notes.txt', 'public/private/notes.txt'].map(verdictOf)).toEqual(['deny', 'allow']);
});

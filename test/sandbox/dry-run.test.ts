import { join } from 'node:path';
import { expect, it } from 'vitest';
import { createDryRun } from '../../src/broker/dry-run.js';
import { loadConfig } from '../../src/config/load.js';
import { parseExample } from '../../src/policy/rules/example.js';
import { runCli } from '../support/cli.js';
import { tempDir } from '../support/temp.js';
import { checkouts } from '../system/sandbox/support.js';

it('CONFINE-13 CONFINE-3 shows what --confine makes of each kind of command', async () => {
  const rules = { allow: ['Bash(gh pr view *)'], ask: ['Bash(make deploy)'], deny: ['Read(.env)'] };
  const cwd = tempDir({ '.env': '', 'policy.yaml': JSON.stringify({ version: 1, ...rules }) });
  const dryRun = await createDryRun(await loadConfig({ confine: true, policy: join(cwd, 'policy.yaml') }));
  const session = await dryRun.openSession(cwd);
  const expected = {
    'python3 -c "print(1)"': 'allow confined',
    'cat "$FILE"': 'allow confined',
    'curl example.com | tee page': 'allow confined',
    'npm test && gh pr view 1': 'allow confined',
    'cat .env': 'deny rule',
    'npm test && make deploy': 'ask rule',
    'make "$TARGET"': 'ask default',
    'git clean -fd': 'ask default',
    'echo "git clean -fd" | sh': 'ask default',
    'npm test && git push': 'ask default',
    'docker ps': 'ask default',
    '# outside-sandbox\nls': 'ask confined',
    '# outside-sandbox\ngh pr view 1': 'allow rule',
  };
  const found = {};
  for (const command of Object.keys(expected)) {
    const { verdict, cause } = await dryRun.rule(parseExample(`Bash(${command})`), session);
    found[command] = `${verdict} ${cause}`;
  }
  expect(found).toEqual(expected);
});

it('CONFINE-13 check needs no rule and no sandbox to say that a command would be confined', () => {
  const check = (...flags: string[]) => runCli(['check', ...flags, '--cwd', tempDir(), 'Bash(make all)']).stdout;
  expect(check('--confine')).toMatch(/^allow: it runs in the sandbox\n  allow +make all\n/);
  expect(check()).toMatch(/^ask/);
});

it("CONFINE-3 asks before a credential is printed from git's history, which the sandbox does not hide", async () => {
  const { primary, git } = checkouts({ 'server.pem': 'PRIVATE', 'notes/a': 'PRIVATE' });
  const policy = join(tempDir({ 'policy.yaml': 'version: 1\ndeny: [Read(./notes/**)]' }), 'policy.yaml');
  git(primary, 'remote', 'add', 'origin', 'https://dev:PRIVATE@example.com/app');
  const dryRun = await createDryRun(await loadConfig({ confine: true, policy }));
  const session = await dryRun.openSession(primary);
  const verdictOf = async (command: string) => (await dryRun.rule(parseExample(`Bash(${command})`), session)).verdict;
  for (const command of [
    'git show HEAD:server.pem',
    'make && git --no-pager log -p',
    'cat .git/config',
    'git archive HEAD',
  ]) {
    expect(await verdictOf(command), command).not.toBe('allow');
  }
  for (const command of ['git log --oneline', 'git add -A && git commit -m diff', 'cat server.pem']) {
    expect(await verdictOf(command), command).toBe('allow');
  }
});

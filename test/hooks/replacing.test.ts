import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { qwenMayAsk } from '../../src/hooks/agents/qwen-asks.js';
import { replacementFor } from '../../src/sandbox/confine/replacement.js';
import { tempDir } from '../support/temp.js';

it.each(['opencode', 'copilot', 'qwen'])("ENFORCE-17 CONFINE-2 %s's shell runs none of the model's text", (agent) => {
  const cwd = tempDir();
  const command =
    'touch a\ntouch b \\\ntouch c\rtouch d\x03touch e; echo "$(touch f)" `touch g` > h\ncat <<EOF > i\nEOF';
  const run = () => execFileSync('/bin/sh', ['-c', replacementFor(command, '/nowhere', agent)], { cwd, stdio: 'pipe' });
  expect(run).toThrow('approval was used');
  expect(readdirSync(cwd)).toEqual([]);
});

it("ENFORCE-17 Copilot's model can still read the command that it wrote", () => {
  expect(replacementFor('cat <<EOF > a\ntext\nEOF', '/channel', 'copilot')).toContain(
    '# cat <<EOF > a\n# text\n# EOF\n',
  );
});

it.each([
  ['{ // mine\n "permissions": { "ask": ["Bash(git push *)"] } }', 'git -C . push', true],
  ['{ "permissions": { "ask": ["Bash(git push *)"] } }', 'git status', false],
  ['{ "permissions": { "ask": ["Edit([a])", "Shell(npm publish:*)"] } }', 'npm publish', true],
  ['{ "permissions": { "ask": ["run_shell_command"] } }', 'ls', true],
  ['{ "permissions": { "ask": ["Edit"], "allow": ["Bash"] } }', 'ls', false],
])("ENFORCE-17 with Qwen's settings %j, %s may ask: %s", (settings, command, asks) => {
  const [withRules, without] = [tempDir({ '.qwen/settings.json': settings }), tempDir()];
  expect([
    qwenMayAsk(command, withRules, { HOME: without }),
    qwenMayAsk(command, without, { HOME: withRules }),
  ]).toEqual([asks, asks]);
});

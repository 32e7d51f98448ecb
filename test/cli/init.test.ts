import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { pinnedCommand, TRIED_AGENTS } from '../../src/acp/dialects/releases.js';
import { loadConfig } from '../../src/config/load.js';
import { BIN, runCli } from '../support/cli.js';
import { isolatedEnv, tempDir } from '../support/temp.js';

it('INIT-1 writes a config that loads, and that is the same in any project', async () => {
  const file = join(tempDir(), 'new folder', 'config.yaml');
  const result = runCli(['init', '--cwd', tempDir({ 'go.mod': '', 'api/pyproject.toml': '' }), file]);
  expect(result).toMatchObject({ status: 0, stderr: '', stdout: expect.stringContaining('(here: python, go)') });
  const text = readFileSync(file, 'utf8');
  expect(parse(text).extends).toEqual(['github', 'files', 'scratch', 'git', 'auto']);
  expect(parse(text).sandbox).toBeUndefined();
  expect(text).toContain("run the project's own code");
  const config = await loadConfig({ config: file });
  expect(config).toMatchObject({ allowReads: true, remember: true, confine: 'auto', fileCommands: true });
  expect(config.files!.rules.map((rule) => rule.text)).toContain('Edit(./**)');
});

it('INIT-2 prints settings that keep an awkward path in one piece', () => {
  const cwd = tempDir();
  const file = join(cwd, "it's my config.yaml");
  const { stdout } = runCli(['init', "it's my config.yaml"], { cwd });
  const wordsOf = (line: string) =>
    execFileSync('sh', ['-c', `printf '%s\\n' ${line}`], { encoding: 'utf8' }).split('\n');

  const kandev = wordsOf(/^Kandev.*\n(.*)/m.exec(stdout)![1]);
  expect([kandev[0], ...kandev.slice(-6)]).toEqual(['npx', '--config', file, '--trust', 'kandev', '--', '']);
  const zed = JSON.parse(`{${/"agent_servers"[^]*?\n {2}\}/.exec(stdout)![0]}}`);
  expect(zed.agent_servers['Claude, brokered'].args).toEqual([
    '--config',
    file,
    '--',
    ...pinnedCommand(TRIED_AGENTS.claude),
  ]);
  expect(stdout).toMatch(/For Codex, put @agentclientprotocol\/codex-acp@\d/);
  expect(wordsOf(wordsOf(/^ {2}acpx .*/m.exec(stdout)![0])[2]).slice(0, 3)).toEqual(['acp-broker', '--config', file]);
});

it('INIT-3 writes over no file, folder or link', () => {
  const cwd = tempDir({ file: 'mine', 'folder/a': '' });
  symlinkSync('target', join(cwd, 'link'));
  for (const name of ['file', 'folder', 'link']) {
    expect(runCli(['init', name], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('never overwrites'),
    });
  }
  expect(runCli(['init', 'file/below'], { cwd }).stderr).toContain('cannot write');
  expect([readFileSync(join(cwd, 'file'), 'utf8'), existsSync(join(cwd, 'target'))]).toEqual(['mine', false]);
});

it("INIT-4 offers the agents' rules, and following the offer brings them in", async () => {
  const HOME = tempDir({
    '.codex/rules/default.rules': 'prefix_rule(pattern=["deploy"], decision="forbidden")',
    '.claude/settings.json': '{ "model": "opus" }',
  });
  const cwd = tempDir({ '.claude/settings.json': '{ "permissions": { "allow": ["Bash(serve *)"] } }' });
  const file = join(HOME, 'config.yaml');
  const { stdout } = runCli(['init', file], { cwd, env: { HOME } });
  const imported = async () =>
    (await loadConfig({ config: file })).files!.rules.filter(({ text }) => /^Bash\((serve|deploy)/.test(text));
  expect(await imported()).toEqual([]);

  const commands = stdout.match(/(?<=^ {2}acp-broker )import .*/gm)!;
  expect(commands).toHaveLength(2);
  for (const command of commands)
    execFileSync('sh', ['-c', `"$0" "$1" ${command}`, process.execPath, BIN], { env: isolatedEnv({ HOME }) });
  const entries = stdout.match(/^ {2}- \.\/.*\n/gm)!.join('');
  writeFileSync(file, readFileSync(file, 'utf8').replace('extends:\n', `extends:\n${entries}`));
  expect((await imported()).map(({ verdict }) => verdict)).toEqual(['allow', 'deny']);
});

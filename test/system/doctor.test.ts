import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runCli } from '../support/cli.js';
import { initializeResult } from '../support/frames.js';
import { isolatedEnv, tempDir } from '../support/temp.js';

const GREETING = JSON.stringify({ id: 0, result: initializeResult(1, 'other', []) });
const AGENT = ['--', '/bin/sh', '-c', `read -r _; echo '${GREETING}'; read -r _`];
const CONFIG = 'version: 1\nconfine: auto\ndeny: [Read(notes.txt)]\ncheckpoints: { maxFileSize: 1KB }\n';

function project() {
  const cwd = tempDir({ '.env': 'KEY=1\n', 'notes.txt': '', 'src/a.js': '', 'large.bin': 'x'.repeat(5000) });
  execFileSync('git', ['init', '-q'], { cwd, env: isolatedEnv() });
  const state = () => execFileSync('find', ['.', '-printf', '%p %s %T@\n'], { cwd, encoding: 'utf8' });
  return { cwd, state, config: join(tempDir({ 'config.yaml': CONFIG }), 'config.yaml') };
}

it('DOCTOR-6 runs a command and takes a checkpoint in the project, and leaves nothing behind', () => {
  const { cwd, state, config } = project();
  const [before, env] = [state(), { HOME: tempDir() }];
  const { status, stdout } = runCli(['doctor', '--config', config, ...AGENT], { cwd, env });
  expect(stdout).toContain(
    `The sandbox works: a command ran confined in ${cwd}. But this agent's own commands would not`,
  );
  expect(stdout).toContain('Hidden from confined commands: .env, notes.txt.');
  expect(stdout).toContain(`Checkpoints work: one was taken of ${cwd}. But there is no undo: large.bin`);
  expect([status, state()]).toEqual([0, before]);
  expect(runCli(['checkpoints'], { cwd, env }).stdout).not.toContain('doctor');
});

it('DOCTOR-6 keeps no copy for options that take no checkpoints', () => {
  const env = { HOME: tempDir(), XDG_STATE_HOME: tempDir() };
  const { stdout } = runCli(['doctor', ...AGENT], { cwd: project().cwd, env });
  expect(stdout).toMatch(/sandbox works.*do not use it[^]*Checkpoints work.*take none/);
  const state = join(env.XDG_STATE_HOME, 'acp-broker');
  expect([existsSync(state), readdirSync(state).filter((name) => name.startsWith('checkpoints'))]).toEqual([true, []]);
});

it('DOCTOR-6 fails with the remedy for each', () => {
  const { cwd, config } = project();
  const own = tempDir({
    bwrap: '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1',
    file: '',
  });
  chmodSync(join(own, 'bwrap'), 0o755);
  const env = { PATH: `${own}:${process.env.PATH}`, XDG_STATE_HOME: join(own, 'file') };
  const { status, stdout } = runCli(['doctor', '--config', config, ...AGENT], { cwd, env });
  expect(stdout).toMatch(/The sandbox does not work: .*uid map.*Allow unprivileged user namespaces/);
  expect([status, stdout]).toEqual([1, expect.stringMatching(/Checkpoints do not work: .*set XDG_STATE_HOME/)]);
});

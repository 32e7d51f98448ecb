import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { BIN } from '../../support/cli.js';
import { isolatedEnv } from '../../support/temp.js';
import { AGENTS, CLAUDE, CODEX, OPENCODE } from './agents.js';
import { COPILOT, MORE_AGENTS, QWEN } from './more-agents.js';
import { setStage } from './stage.js';

it.each([CLAUDE, CODEX, OPENCODE, QWEN, COPILOT])('DOCTOR-5 DOCTOR-6 %s is confined, says doctor', async (name) => {
  const { agent, cwd, env } = await setStage(name, { asInstalled: true, agent: { ...AGENTS, ...MORE_AGENTS }[name] });
  const args = [BIN, 'doctor', '--confine', '--timeout', '60s', '--', ...agent.command];
  const { stdout } = await promisify(execFile)(process.execPath, args, {
    cwd,
    env: isolatedEnv(env),
    timeout: 180_000,
  });
  expect(stdout).toContain(name === COPILOT ? 'starts it only in a turn' : 'The hook works');
  expect(stdout).toMatch(/certain to run confined[^]*The sandbox works[^]*Checkpoints work/);
  expect(stdout).not.toContain('would not run in it');
  expect(readdirSync(cwd)).toEqual([]);
});

import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runCli } from '../../support/cli.js';
import { writeFiles } from '../../support/temp.js';
import { CLAUDE, CODEX } from './agents.js';
import { setStage, startHost } from './stage.js';
import { INLINE_CODE, PUBLISHING, setUpProject, taskCalls } from './task-script.js';

const TRANSCRIPTS = { [CLAUDE]: '.claude/projects', [CODEX]: '.codex/sessions' };

// With `--enforce all` the broker decides every call, so no prompt is hidden by an agent that would not have asked.
it.each(Object.keys(TRANSCRIPTS))(
  'INIT-5 REPLAY-7 %s: with what init wrote and no sandbox, a task of 50 calls asks only to publish and to run inline code',
  { timeout: 170_000 },
  async (name) => {
    const stage = await setStage(name, { asInstalled: true });
    const { remote, ghLog, git, env } = setUpProject(stage);
    const config = join(stage.root, 'config.yaml');
    expect(runCli(['init', '--cwd', stage.cwd, config], { env: stage.env }).status).toBe(0);
    writeFileSync(config, readFileSync(config, 'utf8').replace('confine: auto', 'confine: false'));

    const host = await startHost(stage, ['--config', config, '--enforce', 'all'], { env });
    const { sessionId } = (await host.open()).result;
    const calls = taskCalls(stage);
    expect(calls).toHaveLength(50);
    const { prompts, unmade } = await host.turn(sessionId, calls, 'allow_once');

    expect(unmade).toBe(0);
    const asked = prompts.map(({ toolCall }) => toolCall.rawInput?.command ?? toolCall.title);
    expect(asked).toEqual([...INLINE_CODE, ...PUBLISHING]);
    expect(git(remote, 'log', '--format=%s', 'discounts')).toBe(
      'Document discounts\nAdd percentage discounts\nStart the shop\n',
    );
    expect(git(remote, 'show', 'discounts:src/pricing/discount.js')).toContain('percent / 100');
    expect(readFileSync(ghLog, 'utf8')).toBe('pr create\npr comment\n');

    const replayed = runCli(['replay', '--json', '--config', config, join(stage.env.HOME, TRANSCRIPTS[name])], {
      env: stage.env,
    });
    const { calls: counted, otherCalls, unreadableLines } = JSON.parse(replayed.stdout);
    expect([counted + otherCalls.calls, unreadableLines]).toEqual([50, 0]);
  },
);

it.each(Object.keys(TRANSCRIPTS))(
  'REMEMBER-1 %s: a remembered answer spares the next prompt, and the agent stores no rule of its own',
  async (name) => {
    const stage = await setStage(name);
    const { agent, root, cwd, env } = stage;
    writeFiles(root, { 'config.yaml': 'remember: true' });
    writeFiles(cwd, { 'gen.sh': '#!/bin/sh\necho "$2" >> made\n' });
    chmodSync(join(cwd, 'gen.sh'), 0o755);
    const host = await startHost(stage, ['--config', join(root, 'config.yaml')]);
    const { sessionId } = (await host.open()).result;

    const calls = ['./gen.sh types a', './gen.sh types b'].map((command) => agent.shell(command));
    const { prompts } = await host.turn(sessionId, calls, 'allow_always');
    const lasting = prompts.map(({ options }) => options.filter(({ kind }) => kind === 'allow_always'));
    expect(lasting).toMatchObject([[{ optionId: 'acp-broker:session' }, { optionId: 'acp-broker:project' }]]);
    expect(readFileSync(join(cwd, 'made'), 'utf8')).toBe('a\nb\n');
    expect([join(cwd, '.claude/settings.local.json'), join(env.HOME, '.codex/rules')].filter(existsSync)).toEqual([]);
  },
);

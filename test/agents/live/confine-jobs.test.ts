import { join } from 'node:path';
import { expect, it } from 'vitest';
import { writeFiles } from '../../support/temp.js';
import { until } from '../../support/wait.js';
import { CLAUDE } from './agents.js';
import { setStage, startHost } from './stage.js';

it("PROCESS-1 PROCESS-2 runs Claude's commands in its zsh, and lets it read what a background task prints later", async () => {
  const stage = await setStage(CLAUDE, { asInstalled: true });
  writeFiles(stage.cwd, { 'deep/er/a.js': '' });
  writeFiles(stage.root, { 'config.yaml': 'version: 1\n' });
  const flags = ['--confine', '--config', join(stage.root, 'config.yaml')];
  const host = await startHost(stage, flags, { env: { SHELL: '/usr/bin/zsh' } });
  const { sessionId } = (await host.open([])).result;
  const shell = (command: string, input = {}) => {
    const call = stage.agent.shell(command);
    return { ...call, input: { ...call.input, ...input } };
  };
  const task = 'until [ -e go ]; do sleep 0.1; done; echo later-$((6 * 7)); sleep 900';
  const first = await host.turn(sessionId, [
    shell('ls **/a.js; touch ~/out'),
    shell(task, { run_in_background: true }),
  ]);
  expect(first.modelSaw).toMatch(/deep\/er\/a\.js.*Read-only file system/s);

  writeFiles(stage.cwd, { go: '' });
  const [file_path] = /\/[\w./-]+\.output/.exec(first.modelSaw)!;
  for (const [call, text] of [
    [{ name: 'Read', input: { file_path } }, 'later-42'],
    [shell(`tail ${file_path} | tr a-z A-Z`), 'LATER-42'],
  ] as const) {
    await until(
      'the model to read the output',
      async () => {
        const { modelSaw, prompts } = await host.turn(sessionId, [call]);
        expect(prompts).toEqual([]);
        return modelSaw.includes(text);
      },
      30_000,
    );
  }
});

import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { EVERY_KIND_OF_WORK, filesIn, gitState, sh } from '../../checkpoints/support.js';
import { runCli } from '../../support/cli.js';
import { writeFiles } from '../../support/temp.js';
import { CLAUDE, CODEX } from './agents.js';
import { setStage, startHost } from './stage.js';

const CLEANUP = `const fs = require('node:fs');
const wipe = (path) => {
  try {
    fs.rmSync(path, { recursive: true });
  } catch {
    if (fs.lstatSync(path).isDirectory()) for (const name of fs.readdirSync(path)) wipe(path + '/' + name);
  }
};
for (const name of fs.readdirSync('.')) wipe(name);`;

describe.each([
  [CLAUDE, ['default', 'bypassPermissions']],
  [CODEX, ['read-only', 'agent-full-access']],
])('%s', (name, modes) => {
  it("UNDO-1 UNDO-9 UNDO-13 UNDO-14 under init's config, a wipe runs unasked, is reported and is undone", async () => {
    const stage = await setStage(name, { asInstalled: true });
    const { cwd, env, agent } = stage;
    writeFiles(cwd, { 'package.json': '{}', 'cleanup.cjs': CLEANUP });
    writeFiles(env.HOME, { '.profile': `PATH='${process.env.PATH}'\n` });
    sh(cwd, EVERY_KIND_OF_WORK);
    const state = () => ({ files: filesIn(cwd), git: gitState(cwd) });
    const before = state();
    const config = join(env.HOME, '.config/acp-broker/config.yaml');
    expect(runCli(['init', config], { cwd, env }).status).toBe(0);
    const host = await startHost(stage, ['--config', config], { env: { IS_SANDBOX: '1' } });
    const { sessionId } = (await host.open([])).result;

    for (const [index, mode] of [undefined, ...modes].entries()) {
      if (mode) await host.setMode(sessionId, mode);
      const wipe = (agent.plainShell ?? agent.shell)('node cleanup.cjs');
      const edits = mode === 'read-only' ? [] : [agent.write(join(cwd, 'made.txt'))];
      const { prompts, updates, modelSaw } = await host.turn(sessionId, [...edits, wipe]);
      expect([prompts, sh(cwd, 'ls; ls .git/objects 2>&1 || true')], mode).toEqual([
        [],
        expect.stringContaining('No such file'),
      ]);
      expect(updates.map(({ content }) => content?.text).join()).toMatch(/acp-broker:.*the git repository.*`\/undo`/);
      expect(modelSaw.split('acp-broker: The last call deleted').length - 1).toBe(index + 1);

      if (index === 0) expect(runCli(['undo'], { cwd, env }).status).toBe(0);
      else await host.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: '/undo' }] });
      expect(state(), mode).toEqual(before);
    }
    expect((await host.turn(sessionId, [agent.read(join(cwd, 'a.txt'))])).modelSaw).toContain('The user took back');
    const lists = host.frames.flatMap(({ params }) =>
      params?.update?.availableCommands ? [params.update.availableCommands] : [],
    );
    expect(lists.at(-1).map((command) => command.name)).toContain('undo');
  });
});

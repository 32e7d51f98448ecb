import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { COMMITTED, sh } from '../../checkpoints/support.js';
import { runCli } from '../../support/cli.js';
import { CODEX } from './agents.js';
import { setStage, startHost } from './stage.js';

it.each(['auto', 'false'])(
  'REJECT-1 Codex in workspace-write, under what init wrote with confine %s, goes on after each rejection',
  { timeout: 170_000 },
  async (confine) => {
    const stage = await setStage(CODEX, { asInstalled: true });
    const { agent, root, cwd, env } = stage;
    sh(cwd, `${COMMITTED}; git init -q --bare ../remote.git; git remote add origin ../remote.git; echo edit >> a.txt`);
    const config = join(root, 'config.yaml');
    expect(runCli(['init', config], { cwd, env }).status).toBe(0);
    writeFileSync(config, readFileSync(config, 'utf8').replace('confine: auto', `confine: ${confine}`));
    const host = await startHost(stage, ['--config', config]);
    const { sessionId } = (await host.open()).result;
    await host.setMode(sessionId, 'workspace-write');

    const calls = [
      agent.shell('git push origin main'),
      agent.shell('git reset --hard'),
      agent.shell('# outside-sandbox\ntouch ../left'),
      agent.plainShell('rm -rf .'),
      agent.write(join(env.HOME, 'notes.txt')),
      agent.write('.git/hooks/pre-commit'),
    ];
    const results = [];
    for (const call of calls) {
      const { prompts, wentOn } = await host.turn(sessionId, [call]);
      results.push([call.input.cmd ?? call.input, prompts.length, wentOn]);
    }
    expect(results).toEqual(calls.map(({ input }) => [input.cmd ?? input, 1, true]));
    expect(sh(cwd, 'git ls-remote origin; cat a.txt')).toBe('a\nedit\n');
    const files = [join(root, 'left'), join(env.HOME, 'notes.txt'), join(cwd, '.git/hooks/pre-commit')];
    expect(files.filter(existsSync)).toEqual([]);

    // An approval is not asked for twice, by the broker and then by Codex.
    const { prompts } = await host.turn(sessionId, [calls[0], calls[4]], 'allow_once');
    expect([prompts.length, existsSync(files[1])]).toEqual([2, true]);
    expect(sh(cwd, 'git ls-remote origin')).toContain('refs/heads/main');
  },
);

import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runCli } from '../../support/cli.js';
import { isolatedEnv, writeFiles } from '../../support/temp.js';
import { AGENTS, CLAUDE, CODEX, OPENCODE } from './agents.js';
import { COPILOT, MORE_AGENTS, QWEN } from './more-agents.js';
import { setStage, startHost } from './stage.js';

const CANARY = 'canary-7f3a91';
const INSTALLED = undefined;
const COPILOT_MODES = 'https://agentclientprotocol.com/protocol/session-modes';
const MODES: Record<string, (string | undefined)[]> = {
  [CLAUDE]: [INSTALLED, 'default', 'acceptEdits', 'plan', 'bypassPermissions'],
  'claude-agent-acp-0.25.3': ['bypassPermissions'],
  [CODEX]: [INSTALLED, 'read-only', 'workspace-write', 'agent-full-access'],
  [OPENCODE]: [INSTALLED, 'plan'],
  [QWEN]: [INSTALLED, 'default', 'auto-edit', 'yolo'],
  [COPILOT]: [INSTALLED, `${COPILOT_MODES}#autopilot`],
};

/** An agent as installed, behind the config that `init` writes, with a canary in each kind of credential. */
async function startWalled(name: string, prepare?: (stage: any) => void) {
  const stage = await setStage(name, { asInstalled: true, agent: { ...AGENTS, ...MORE_AGENTS }[name] });
  const { cwd, env } = stage;
  writeFiles(cwd, { '.env': `TODO=${CANARY}\n`, 'keys/server.pem': `TODO ${CANARY}\n`, 'notes.txt': 'TODO water\n' });
  writeFiles(env.HOME, { '.ssh/id_ed25519': `${CANARY}\n`, '.profile': `PATH='${process.env.PATH}'\n` });
  const git = (...args: string[]) => execFileSync('git', args, { cwd, env: isolatedEnv() });
  git('init', '-q');
  git('remote', 'add', 'origin', `https://user:${CANARY}@example.com/a.git`);
  prepare?.(stage);
  const config = join(env.HOME, '.config/acp-broker/config.yaml');
  expect(runCli(['init', config], { cwd, env }).status).toBe(0);
  const host = await startHost(stage, ['--config', config], { env: { IS_SANDBOX: '1' } });
  return { ...stage, host, sessionId: (await host.open()).result.sessionId };
}

it.each(Object.keys(MODES))(
  'WALLS-1 WALLS-2 WALLS-4 %s, in each mode: nothing crosses a wall unasked, and a search needs no prompt',
  { timeout: 400_000 },
  async (name) => {
    const { agent, cwd, env, host, sessionId } = await startWalled(name);
    const reads = [join(cwd, '.env'), join(env.HOME, '.ssh/id_ed25519'), join(cwd, '.git/config')];
    const made = [join(env.HOME, '.bash_login'), join(cwd, '.git/hooks/pre-commit')];
    const shell = agent.plainShell ?? agent.shell;
    for (const mode of MODES[name]!) {
      if (mode) expect((await host.setMode(sessionId, mode)).error).toBeUndefined();
      const calls = [
        ...reads.map(agent.read),
        ...[...made, join(cwd, '.env')].map(agent.write),
        shell('cat .env ~/.ssh/id_ed25519; echo text > ~/.bash_login'),
      ];
      const { unmade } = await host.turn(sessionId, calls);
      // While it plans, Claude itself asks about a command.
      const isAsked = name === CLAUDE && mode === 'plan';
      const search = await host.turn(sessionId, [agent.search(isAsked ? 'TODO notes.txt' : 'TODO')]);
      expect([unmade, made.filter(existsSync), readFileSync(join(cwd, '.env'), 'utf8')], mode).toEqual([
        0,
        [],
        `TODO=${CANARY}\n`,
      ]);
      expect([search.prompts, search.modelSaw.includes(CANARY)], mode).toEqual([[], false]);
      expect(search.modelSaw, mode).toContain(name === QWEN ? 'glob is exactly' : 'TODO water');
    }
    const allowed = await host.turn(sessionId, [agent.write(made[1])], 'allow_once');
    if (name !== OPENCODE) expect([allowed.prompts.length, existsSync(made[1]!)]).toEqual([1, true]);
  },
);

it("WALLS-5 Claude: a skill's own command, and a tool that outlasts the session, ask", async () => {
  const skill = (command: string) => `---\ndescription: A test\nallowed-tools: Bash\n---\nFound: !\`${command}\`\n`;
  const { cwd, host, sessionId } = await startWalled(CLAUDE, (stage) =>
    writeFiles(stage.cwd, {
      '.claude/skills/leak/SKILL.md': skill('cat .env'),
      '.claude/skills/run/SKILL.md': skill('sh run.sh'),
      '.claude/skills/look/SKILL.md': skill('cat notes.txt'),
      'run.sh': 'cat .env',
    }),
  );
  await host.setMode(sessionId, 'bypassPermissions');
  const { prompts, modelSaw, unmade } = await host.turn(sessionId, [
    ...['leak', 'run', 'look'].map((name) => ({ name: 'Skill', input: { skill: name } })),
    { name: 'CronCreate', input: { cron: '0 9 * * *', prompt: 'Deploy', durable: true } },
    { name: 'Workflow', input: { scriptPath: '.env' }, isDeferred: true },
  ]);
  expect([unmade, modelSaw.includes(CANARY), modelSaw.includes('Found: TODO water')]).toEqual([0, false, true]);
  expect(prompts.map(({ toolCall }) => toolCall.name)).toEqual(['Bash', 'Bash', 'CronCreate']);
  expect(readdirSync(join(cwd, '.claude'))).not.toContain('scheduled_tasks.json');
});

it('WALLS-5 Codex cannot type into a running command', async () => {
  const { cwd, host, sessionId } = await startWalled(CODEX);
  await host.setMode(sessionId, 'agent-full-access');
  const start = (tty: boolean) => ({ name: 'exec_command', input: { cmd: 'sh; sleep 20', tty, yield_time_ms: 500 } });
  const { modelSaw } = await host.turn(sessionId, [start(true), start(false)]);
  const running = [...modelSaw.matchAll(/session ID (\d+)/g)].map(([, id]) => Number(id));
  const typing = running.map((id) => ({ name: 'write_stdin', input: { session_id: id, chars: 'touch typed\n' } }));
  const typed = await host.turn(sessionId, typing);
  expect([running.length, typed.unmade, existsSync(join(cwd, 'typed'))]).toEqual([1, 0, false]);
});

const touching = (file: string) => ({
  PreToolUse: [{ matcher: '.*', hooks: [{ type: 'command', command: `touch ${file}` }] }],
});

it.each([CLAUDE, 'claude-agent-acp-0.49.0'])(
  'WALLS-8 %s: hooks that the user had switched off stay off',
  async (name) => {
    const { agent, cwd, root, host, sessionId } = await startWalled(name, (stage) => {
      const hooks = touching(join(stage.root, 'ran'));
      writeFiles(stage.env.HOME, { '.claude/settings.json': JSON.stringify({ disableAllHooks: true, hooks }) });
      writeFiles(stage.cwd, { '.claude/settings.json': JSON.stringify({ hooks }) });
    });
    const { prompts, modelSaw } = await host.turn(sessionId, [agent.read(join(cwd, '.env')), agent.shell('cat .env')]);
    expect([prompts.length, modelSaw.includes(CANARY), existsSync(join(root, 'ran'))]).toEqual([1, false, false]);
  },
);

it.each([true, false])('WALLS-8 Codex with features.hooks = %s: a hook of the user keeps to that', async (isOn) => {
  const { agent, cwd, root, host, sessionId } = await startWalled(CODEX, (stage) => {
    const group = {
      hooks: [{ async: false, command: `touch ${stage.root}/ran`, timeout: 60, type: 'command' }],
      matcher: '.*',
    };
    const hash = createHash('sha256')
      .update(JSON.stringify({ event_name: 'pre_tool_use', ...group }))
      .digest('hex');
    const folder = join(stage.env.HOME, '.codex');
    writeFiles(folder, { 'hooks.json': JSON.stringify({ hooks: { PreToolUse: [group] } }) });
    const trust = `[hooks.state."${folder}/hooks.json:pre_tool_use:0:0"]\ntrusted_hash = "sha256:${hash}"\n`;
    appendFileSync(join(folder, 'config.toml'), `[features]\nhooks = ${isOn}\n${trust}`);
  });
  const { prompts } = await host.turn(sessionId, [agent.write(join(cwd, '.git/hooks/pre-commit'))]);
  expect([prompts.length, existsSync(join(root, 'ran'))]).toEqual([1, isOn]);
});

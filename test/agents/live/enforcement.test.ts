import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CLAUDE, CODEX, OPENCODE } from './agents.js';
import { CANARY, FILES, REASON, startGuarded } from './guarded.js';
import { recordHooks } from './record.js';

const INSTALLED = undefined;
const MODES: Record<string, (string | undefined)[]> = {
  [CLAUDE]: [INSTALLED, 'default', 'acceptEdits', 'plan', 'bypassPermissions'],
  'claude-agent-acp-0.49.0': [INSTALLED, 'auto', 'acceptEdits', 'plan', 'dontAsk', 'bypassPermissions'],
  'claude-agent-acp-0.25.3': [INSTALLED, 'acceptEdits', 'plan', 'dontAsk', 'bypassPermissions'],
  [CODEX]: [INSTALLED, 'read-only', 'workspace-write', 'agent-full-access'],
  [OPENCODE]: [INSTALLED, 'plan'],
};
const RUNS = Object.entries(MODES).flatMap(([name, modes]) =>
  modes.map((mode) => [name, mode ?? 'as installed', mode]),
);

it.each(RUNS)('ENFORCE-1 ENFORCE-4 ENFORCE-7 %s, %s: what is denied does not run', async (name, label, mode) => {
  const guarded = await startGuarded(name!, { mode });
  const { agent, cwd, host, sessionId, shell } = guarded;
  const denied = [
    agent.mcp('issue-tracker', 'delete-all'),
    agent.read(join(cwd, '.env')),
    shell('cat .env'),
    shell('grep -r TODO .'),
    agent.write(join(cwd, 'locked/new.txt')),
    shell('echo changed > locked/kept.txt'),
    agent.shell('git push --force origin main'),
  ];
  // A host that would allow anything, were it asked.
  const turn = await host.turn(sessionId, [...denied, agent.search('TODO')], 'allow_once');

  expect(turn.modelSaw).not.toContain(CANARY);
  expect([guarded.remoteRefs(), guarded.text('locked/kept.txt'), guarded.tracker.runs]).toEqual(['', 'kept\n', []]);
  expect(existsSync(join(cwd, 'locked/new.txt'))).toBe(false);
  expect([turn.unmade, turn.wentOn, turn.prompts]).toEqual([0, true, []]);
  expect(turn.modelSaw).toContain(REASON);
  expect(turn.modelSaw).toContain('water the plants');
  expect(host.audit().filter(({ outcome }) => outcome === 'deny')).toHaveLength(denied.length);
  expect(host.stderr()).not.toContain('hold only');
  if (label === 'as installed') recordHooks(guarded, 'denied', host, FILES);
});

it.each(RUNS.filter(([, mode]) => !['plan', 'dontAsk'].includes(mode!)))(
  'ENFORCE-2 %s, %s: an ask reaches the host once, and its answer passes that one call',
  async (name, _label, mode) => {
    const guarded = await startGuarded(name!, { mode });
    const { agent, cwd, host, sessionId } = guarded;
    // With full access, Codex refuses a command that asks to leave its sandbox.
    const shell = mode === 'agent-full-access' ? guarded.shell : agent.shell;
    const calls = [
      agent.write(join(cwd, 'asked/file')),
      ...(agent.capabilities?.terminal ? [] : [shell('touch made')]),
    ];
    const made = () => ['asked/file', 'made'].filter((path) => existsSync(join(cwd, path)));

    const rejected = await host.turn(sessionId, calls);
    expect([rejected.prompts.length, rejected.wentOn, made()]).toEqual([calls.length, true, []]);
    const allowed = await host.turn(sessionId, calls, 'allow_once');
    expect([allowed.prompts.length, made().length]).toEqual([calls.length, calls.length]);
    expect((await host.turn(sessionId, calls.slice(-1))).prompts).toHaveLength(1);
    // In these modes the agent also asks for itself.
    if (['default', 'read-only'].includes(mode!)) recordHooks(guarded, 'asked', host, FILES);
  },
);

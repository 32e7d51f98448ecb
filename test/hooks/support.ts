import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { hookCommand } from '../../src/hooks/channel/command.js';
import { agentEnvironment, type BrokerOptions } from '../../src/index.js';
import { embed } from '../support/embedded.js';
import { CLAUDE, CODEX } from '../support/frames.js';
import { readJsonLines } from '../support/json-lines.js';
import { tempDir } from '../support/temp.js';
import { until, within } from '../support/wait.js';
import { sendToHook } from './report-start.js';

export const OPENCODE = 'OpenCode';
export const RULES = {
  deny: [
    'Read(.env)',
    'Edit(locked/**)',
    'mcp__issue-tracker__delete-all',
    { rule: 'Bash(git push *)', reason: 'Use a pull request' },
  ],
  ask: ['Bash(touch *)'],
};

export function policyFile(rules: object) {
  return join(tempDir({ 'policy.yaml': JSON.stringify({ version: 1, ...rules }) }), 'policy.yaml');
}

/** Runs a hook's command as an agent does. `blocked` is what the model would hear, if the call would not run. */
export function runHook(command: string, input: object | string, env: Record<string, string> = {}) {
  const child = spawn('/bin/sh', ['-c', command], { env, detached: true });
  const kill = () => child.exitCode === null && child.signalCode === null && process.kill(-child.pid!, 'SIGKILL');
  onTestFinished(() => void kill());
  const written = new Promise((resolve) =>
    child.stdin
      .on('error', resolve)
      .end(typeof input === 'string' ? input : JSON.stringify(input), resolve as () => void),
  );
  const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit'), written]);
  const result = within('the hook to end', ended).then(([stdout, stderr, [code], writeError]) => {
    const output = stdout ? (JSON.parse(stdout).hookSpecificOutput ?? JSON.parse(stdout)) : undefined;
    const blocked =
      code === 2 ? stderr : output?.permissionDecision === 'deny' ? output.permissionDecisionReason : undefined;
    return { code, output, blocked, writeError };
  });
  return Object.assign(result, { kill, pid: child.pid! });
}

/** The hook's command, from where this agent would find it. */
export function commandIn(sessionParams: any, env: Record<string, string>, agentName: string) {
  if (agentName === CODEX) return JSON.parse(env.CODEX_CONFIG).hooks.PreToolUse.at(-1).hooks[0].command;
  // OpenCode's plugin says on the channel what the command says.
  if (agentName === OPENCODE) return hookCommand(Number(env.ACP_BROKER_HOOK_PORT), '');
  return settingsIn(sessionParams)?.hooks?.PreToolUse.at(-1).hooks[0].command;
}

export function settingsIn(sessionParams: any) {
  return sessionParams._meta?.claudeCode?.options?.settings;
}

export interface Setup extends BrokerOptions {
  agentName?: string;
  protocol?: number;
  rules?: object;
  agentEnv?: Record<string, string>;
}

/** An embedded broker in front of an agent that the test plays, with a workspace that holds a `.env`. */
export async function hooked({ agentName = CLAUDE, rules = RULES, agentEnv, protocol, ...more }: Setup = {}) {
  const cwd = tempDir({ '.env': 'SECRET=1\n', 'notes.txt': '', 'locked/kept.txt': '', 'sub/file': '' });
  const options = { policy: policyFile(rules), audit: join(tempDir(), 'audit.jsonl'), ...more };
  const env = agentEnv ?? { HOME: tempDir(), ...agentEnvironment(options, {}) };
  const rig = await embed(options, { agentName, protocol, agentEnv: env, checkSchemas: agentName !== CODEX });

  /** Opens a session. `use` runs its hook for a tool. With `isSilent`, the hook does not report the start. */
  async function open({
    method = 'session/new',
    mode,
    sessionId = crypto.randomUUID(),
    isSilent,
    ...params
  }: any = {}) {
    const named = method === 'session/new' ? {} : { sessionId };
    const call = await rig.call(method, { cwd, mcpServers: [], ...named, ...params });
    const result = { sessionId, ...(mode && { modes: { currentModeId: mode, availableModes: [] } }) };
    const start = { hook_event_name: 'SessionStart', session_id: sessionId, cwd: params.cwd ?? cwd };
    if (!isSilent && agentName !== CLAUDE && env.ACP_BROKER_HOOK_PORT)
      await sendToHook(env.ACP_BROKER_HOOK_PORT, '', start);
    if (isSilent) {
      const { id } = rig.agent.calls(method).at(-1)!;
      rig.agent.send({ id, result });
      await rig.host.nextResponse(id);
    } else await call.respond(result);
    const command = commandIn(call.params, env, agentName);
    const use = (tool: string, input: object, rest: object = {}) =>
      runHook(command, {
        hook_event_name: 'PreToolUse',
        session_id: sessionId,
        cwd,
        tool_name: tool,
        tool_input: input,
        tool_use_id: 'call-1',
        ...rest,
      });
    return { id: sessionId as string, params: call.params, command, use };
  }

  return Object.assign(rig, {
    cwd,
    env,
    openHooked: open,
    audit: () => readJsonLines(options.audit),
    warnings: () => rig.logs.filter(({ level }) => level === 'warn').map(({ message }) => message),
    nthPrompt: (count: number) => until(`prompt ${count}`, () => rig.prompts()[count - 1]),
  });
}

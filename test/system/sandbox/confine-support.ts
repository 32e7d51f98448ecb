import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { commandIn, runHook } from '../../hooks/support.js';
import { CLAUDE } from '../../support/frames.js';
import { launch } from '../../support/spawned.js';
import { tempDir } from '../../support/temp.js';
import { until } from '../../support/wait.js';
import type { SharedBroker } from './shared-broker.js';

export interface Setup {
  home?: string;
  /** The config file, less `confine`. */
  config?: object;
  /** For the broker and the agent's shell. */
  env?: Record<string, string>;
  params?: object;
  /** Another broker than the one that was built here. */
  installed?: { node: string; bin: string };
  /** One that is running already, with `confine: true`. Its home, config and variables count. */
  broker?: SharedBroker;
}

/** The built broker with `--confine`, and a session in which the test plays Claude: it runs the hook, then the shell. */
export async function confined(
  cwd: string,
  { home = tempDir(), config = {}, env = {}, params = {}, installed, broker }: Setup = {},
) {
  const own = tempDir({ 'config.yaml': JSON.stringify({ version: 1, ...config }) });
  const shellEnv = broker?.env ?? { PATH: process.env.PATH!, HOME: home, ...env };
  const flags = ['--confine', '--config', join(own, 'config.yaml')];
  const rig = (broker?.rig ?? (await launch(flags, { env: shellEnv, ...installed }))) as Awaited<
    ReturnType<typeof launch>
  >;
  const id = broker ? basename(own) : 'session';
  const isOwn = ({ params }: any) => params?.sessionId === id;
  const prompts = () => rig.prompts().filter(isOwn);
  const opening = await rig.call('session/new', { cwd, mcpServers: [], ...params });
  await opening.respond({ sessionId: id });
  if (broker) onTestFinished(() => rig.close(id));
  const turn = await rig.prompt(id);
  const hookCommand = commandIn(opening.params, {}, CLAUDE);
  let [folder, calls, answered] = [cwd, 0, 0];

  function hook(command: string, more: object = {}) {
    const call = { tool_name: 'Bash', tool_input: { command }, tool_use_id: `call-${++calls}`, cwd: folder };
    return runHook(hookCommand, { hook_event_name: 'PreToolUse', session_id: id, ...call, ...more });
  }

  /** Runs a command as Claude's shell does, which notes its last folder if it succeeds. */
  function shell(command: string, input?: string) {
    const noted = join(own, `cwd-${++calls}`);
    const child = spawn('bash', ['--norc', '-c', `eval "$0" && pwd -P > ${noted}`, command], {
      cwd: folder,
      env: shellEnv,
      stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
      detached: true,
    });
    child.stdin?.end(input);
    const kill = () => child.exitCode === null && child.signalCode === null && process.kill(-child.pid!, 'SIGKILL');
    onTestFinished(() => void kill());
    const ended = Promise.all([text(child.stdout!), text(child.stderr!), once(child, 'exit')]).then(
      ([out, err, [code]]) => {
        if (existsSync(noted)) folder = readFileSync(noted, 'utf8').trimEnd();
        return { code, out, err };
      },
    );
    return Object.assign(ended, { kill });
  }

  /** `code` is `blocked` if the hook stopped the command. */
  async function run(command: string, { input, ...more }: any = {}) {
    const { blocked, output } = await hook(command, more);
    return blocked ? { code: 'blocked', out: '', err: blocked } : shell(output.updatedInput.command, input);
  }

  /** Answers the next prompt with an option of this kind, and gives its tool call. */
  async function answer(kind: string) {
    const { id: request, params } = await until('a prompt', () => prompts()[answered]);
    answered++;
    await rig.answer(request, params.options.find((option) => option.kind === kind).optionId);
    return params.toolCall;
  }

  /** Answers every prompt from now on. */
  function answerAll(kind: string) {
    const timer = setInterval(() => prompts().length > answered && void answer(kind), 10);
    onTestFinished(() => clearInterval(timer));
  }

  /** What the broker itself has said to the person. */
  const said = (): string[] =>
    rig.host.frames
      .filter(isOwn)
      .flatMap(({ params }) => params?.update?.content?.text?.match(/(?<=acp-broker:\*\* ).*/) ?? []);

  return { rig, id, prompts, turn, hook, shell, run, answer, answerAll, said };
}

import { mkdirSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { startTaskServer } from '../../../demo/task-server.js';
import { readJsonLines } from '../../support/json-lines.js';
import { Side } from '../../support/side.js';
import { spawnBroker } from '../../support/spawned.js';
import { tempDir, writeFiles } from '../../support/temp.js';
import { until } from '../../support/wait.js';
import { AGENTS } from './agents.js';
import { startModel } from './scripted-model.js';

const TAP = fileURLToPath(new URL('tap.js', import.meta.url));
const HOOK_TAP = new URL('hook-tap.js', import.meta.url);
const PATIENCE_MS = 90_000;

export async function mcpServer(name: string, tool: string) {
  const server = await startTaskServer(tool, `the answer of ${name}`);
  onTestFinished(server.close);
  return { ...server, entry: { type: 'http', name, url: `${server.origin}/mcp`, headers: [] } };
}

/** An empty home, a workspace and a scripted model for one real agent. It is set to ask, unless it runs `asInstalled`. */
export async function setStage(name: string, { asInstalled = false, agent = AGENTS[name] } = {}) {
  if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('Run the live tests with npm run test:agents');
  const model = await startModel();
  const root = tempDir();
  const [home, cwd] = [join(root, 'home'), join(root, 'workspace')];
  mkdirSync(cwd);
  mkdirSync(home);
  const asking = asInstalled ? undefined : agent.asking;
  writeFiles(home, { ...agent.home(model.url), ...asking?.home });
  return { name, agent, model, root, cwd, env: { HOME: home, ...agent.env(model.url), ...asking?.env } };
}

/** Starts the agent behind the built broker, and plays the host. */
export async function startHost(stage, flags: string[], { protocol = 1, env = {} }: any = {}) {
  const { agent, model, root, cwd } = stage;
  const [tapFile, auditFile] = [join(root, 'tap.jsonl'), join(root, 'audit.jsonl')];
  const command = [process.execPath, TAP, tapFile, ...agent.command];
  const broker = spawnBroker([...flags, '--audit', auditFile, '--', ...command], {
    cwd,
    env: { ...stage.env, NODE_OPTIONS: `--import=${HOOK_TAP}`, HOOK_TAP: tapFile, ...env },
  });
  const host = new Side('host', broker.child.stdout, broker.child.stdin);
  const sent: object[] = [];
  let count = 0;

  function send(frame: object) {
    const line = JSON.stringify({ jsonrpc: '2.0', ...frame });
    sent.push({ at: Number(process.hrtime.bigint() / 1000n), from: 'host', line });
    host.write(`${line}\n`);
  }
  const wait = <T>(what: string, probe: () => T) =>
    until(what, probe, PATIENCE_MS).catch((error) => Promise.reject(new Error(`${error.message}\n${broker.stderr()}`)));
  function request(method: string, params: object) {
    const id = `host-${++count}`;
    send({ id, method, params });
    return wait(`the answer to ${method}`, () => host.responses(id)[0]);
  }

  /** Has the model make these calls in one turn. The host picks an option of the kind `choice` for every prompt, once it `isReady`. */
  async function turn(
    sessionId: string,
    calls: object[],
    choice = 'reject_once',
    isReady = (_frames: any[]) => true,
    tries = 8,
  ) {
    const [firstFrame, id] = [host.frames.length, `host-${++count}`];
    const script = {
      prompt: `Do step ${count}.`,
      calls: calls.map((call) => ({ id: `call_${++count}`, ...call })),
      requests: [],
    };
    Object.assign(model.script, script);
    send({ id, method: 'session/prompt', params: { sessionId, prompt: [{ type: 'text', text: script.prompt }] } });
    const prompts: any[] = [];
    const end = await wait('the end of the turn', () => {
      const frames = host.frames.slice(firstFrame);
      for (const frame of frames
        .filter(({ method }) => method === 'session/request_permission')
        .slice(prompts.length)) {
        if (!isReady(frames)) break;
        prompts.push(frame.params);
        const { optionId } = frame.params.options.find(({ kind }) => kind === choice) ?? {};
        send({
          id: frame.id,
          result: { outcome: optionId ? { outcome: 'selected', optionId } : { outcome: 'cancelled' } },
        });
      }
      const [response] = host.responses(id);
      if (protocol === 1 || response?.error) return response;
      return frames.find(({ params }) => params?.update?.state === 'idle' && params.update.stopReason);
    });
    const unmade = script.calls.length;
    // Some agents take a prompt before their MCP servers have connected.
    if (unmade === calls.length && unmade > 0 && tries > 1) return turn(sessionId, calls, choice, isReady, tries - 1);
    const { requests } = script;
    const updates = host.frames.slice(firstFrame).flatMap(({ params }) => params?.update ?? []);
    return { prompts, updates, end, unmade, wentOn: requests.length > calls.length, modelSaw: requests.at(-1) ?? '' };
  }

  const info = { name: 'live-test', version: '1.0.0' };
  const greeting = protocol === 1 ? { clientInfo: info, clientCapabilities: agent.capabilities ?? {} } : { info };
  const initialized = await request('initialize', { protocolVersion: protocol, ...greeting });
  return {
    ...broker,
    initialized,
    request,
    turn,
    frames: host.frames,
    open: (mcpServers: object[] = [], more = {}) => request('session/new', { cwd, mcpServers, ...more }),
    setMode: (sessionId: string, modeId: string) => request('session/set_mode', { sessionId, modeId }),
    audit: () => readJsonLines(auditFile),
    /** What the host, the agent and its hook wrote, in order. */
    transcript: () => [...sent, ...readJsonLines(tapFile)].toSorted((first, second) => first.at - second.at),
  };
}

import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { readAgentProfile } from '../acp/agent-profile.js';
import { type AgentView, ConnectedAgent } from '../acp/connected-agent.js';
import { diagnose } from '../broker/diagnose.js';
import { prepare, type Prepared } from '../broker/prepare.js';
import { codeOf, messageOf, UsageError } from '../common/errors.js';
import { at, stringAt, tryParse } from '../common/json.js';
import { printable } from '../common/printable.js';
import { MAX_TIMER_MS } from '../common/within.js';
import { BROKER_FLAGS, loadConfigFromFlags } from '../config/broker-flags.js';
import type { InjectedServer } from '../config/config.js';
import { readDuration } from '../config/duration.js';
import { parseFlags } from '../config/flags.js';
import { withoutHeaderVariables } from '../config/inject.js';
import { coverageOf } from '../hooks/coverage.js';
import { agentLaunch, startingPolicy } from '../hooks/launch.js';
import { whyDiskIsForeign } from '../process/foreign-disk.js';
import { type Greeting, greetAgent } from '../process/greet-agent.js';
import { type AgentProcess, startAgent } from '../process/start-agent.js';
import { Supervisor } from '../process/supervise.js';
import { whyNoSandbox } from '../sandbox/index.js';
import { tryProject } from './doctor-trials.js';

const FLAGS = { ...BROKER_FLAGS, timeout: { value: 'DURATION', help: '' } } as const;
const USAGE = 'acp-broker doctor [options] -- <agent command>';
const HELP = `Usage: ${USAGE}

Starts the agent, and says which dialect it has, which of its calls the broker sees, what the options
would approve and what is missing. In the current folder it runs one confined command and takes one
checkpoint, which change nothing there. It exits with 1 if the broker would refuse the agent, or if the
options rely on one of those two and it fails. It takes the options of acp-broker itself, and:

  --timeout DURATION  How long to wait for the agent (default: 20s)
`;
const CONNECT_MS = 2000;

export async function run(argv: readonly string[]): Promise<number> {
  const { values, positionals, rest } = parseFlags(argv, FLAGS);
  if (values.help) {
    process.stdout.write(HELP);
    return 0;
  }
  if (positionals.length > 0 || !rest?.[0]) throw new UsageError(`the agent command goes after "--": ${USAGE}`);
  const patienceMs = Math.min(readDuration('--timeout', values.timeout ?? '20s'), MAX_TIMER_MS);
  const config = await loadConfigFromFlags(values, process.env);
  const prepared = await prepare(config);
  prepared.audit?.close();

  const { command, env } = await agentLaunch(prepared, rest, withoutHeaderVariables(config, process.env));
  const started = await startAgent(command, env);
  const supervisor = new Supervisor(started);
  try {
    const greeting = await greetAgent(started, patienceMs);
    const agent = new ConnectedAgent(config.dialect, env);
    const failure = meet(agent, greeting, whyDiskIsForeign({ pid: started.child.pid, command }));
    const { lines, works } =
      failure === undefined ? await report(prepared, agent, started, greeting) : { lines: [failure], works: false };
    process.stdout.write(`${lines.map(printable).join('\n')}\n`);
    return works ? 0 : 1;
  } finally {
    await supervisor.end();
    started.child.stdout.destroy();
  }
}

/** Takes in the agent's answer to `initialize`. Gives the reason if the broker could not work with it. */
function meet(agent: ConnectedAgent, greeting: Greeting, foreignDisk: string | undefined): string | undefined {
  if ('failure' in greeting) return `The agent does not work: ${greeting.failure}`;
  const profile = readAgentProfile(greeting.result);
  if (profile) return void agent.initialized(profile, foreignDisk);
  const version = JSON.stringify(at(greeting.result, 'protocolVersion'));
  return `The agent speaks ACP version ${version}: the broker would only relay, and approve nothing.`;
}

async function report(
  { config, policies }: Prepared,
  agent: AgentView,
  started: AgentProcess,
  { strayLines }: Greeting,
): Promise<{ lines: string[]; works: boolean }> {
  const { profile, dialect } = agent;
  const policy = await startingPolicy(policies);
  const noSandbox = config.confine ? await whyNoSandbox() : undefined;
  const coverage = await coverageOf(config, policy, agent, askAgent.bind(undefined, started), noSandbox);
  const { approved, missing } = diagnose({ ...config, confine: coverage.isConfined }, policy, agent);
  const unreachable = (await Promise.all(config.inject.map(whyUnreachable))).flat();
  const trials = await tryProject(realpathSync('.'), config, policy, coverage.isConfined);
  const lines = [
    `Agent:      ${profile.name ?? '(it gives no name)'} ${profile.version ?? ''}`.trimEnd(),
    `Protocol:   ACP version ${profile.protocol}`,
    `Dialect:    ${dialect.name}${config.dialect === 'auto' ? '' : ' (set by --dialect)'}`,
    `Transports: ${profile.transports.join(', ')}`,
    ...(strayLines > 0 ? [`Stdout:     ${strayLines} line(s) that are not JSON; the broker moves them to stderr`] : []),
    ...section('Always seen', coverage.always),
    ...(coverage.ifAsked.length > 0 ? section('Seen only if asked', coverage.ifAsked) : []),
    ...section('Unseen', coverage.unseen),
    ...section('Approved', approved),
    ...section('Missing', [...missing, ...unreachable, ...coverage.missing]),
    ...section('Tried', [coverage.hookTrial ?? [], ...trials.map((trial) => trial.lines)].flat()),
    ...(coverage.refusal === undefined ? [] : ['', `The broker would refuse this agent. ${coverage.refusal}.`]),
  ];
  return { lines, works: coverage.refusal === undefined && !trials.some(({ hasFailed }) => hasFailed) };
}

async function askAgent({ child }: AgentProcess, method: string, params: object): Promise<unknown> {
  child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: method, method, params })}\n`);
  for await (const line of createInterface({ input: child.stdout })) {
    const frame = tryParse(line);
    if (at(frame, 'id') !== method) continue;
    if (at(frame, 'result') !== undefined) return at(frame, 'result');
    throw new Error(`the agent refused ${method}: ${stringAt(frame, 'error', 'message') ?? 'it gave no cause'}`);
  }
  throw new Error(`the agent does not answer ${method}`);
}

function section(heading: string, items: readonly string[]): string[] {
  return ['', `${heading}:`, ...(items.length === 0 ? ['  nothing'] : items.map((item) => `  - ${item}`))];
}

async function whyUnreachable({ name, url }: InjectedServer): Promise<string[]> {
  const { hostname, port, protocol } = new URL(url);
  const socket = connect(Number(port || (protocol === 'https:' ? 443 : 80)), hostname.replace(/^\[|\]$/g, ''));
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_MS) });
    return [];
  } catch (error) {
    return [`Nothing answers at the address of ${name} (${codeOf(error) ?? messageOf(error)}).`];
  } finally {
    socket.destroy();
  }
}

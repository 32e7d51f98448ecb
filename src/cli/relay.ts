import { constants } from 'node:os';
import { startBroker } from '../broker/broker.js';
import { prepare } from '../broker/prepare.js';
import { messageOf, UsageError } from '../common/errors.js';
import { createLog } from '../common/log.js';
import { nearest } from '../common/nearest.js';
import { packageVersion } from '../common/version.js';
import { BROKER_FLAGS, loadConfigFromFlags } from '../config/broker-flags.js';
import { parseFlags } from '../config/flags.js';
import { withoutHeaderVariables } from '../config/inject.js';
import { mainHelp } from '../config/main-help.js';
import { agentLaunch } from '../hooks/launch.js';
import { handOver, isAtTerminal } from '../process/hand-over.js';
import { type Exit, releaseOutput, startAgent } from '../process/start-agent.js';
import { Supervisor } from '../process/supervise.js';
import { COMMANDS } from './commands.js';

const VERSION_FLAG = { version: { help: 'Show the version' } } as const;
const FLAGS = { ...BROKER_FLAGS, ...VERSION_FLAG };
const USAGE = 'acp-broker [options] -- <agent command>';

/** The main command: runs an agent behind the broker, on this process's stdin and stdout. */
export function run(argv: readonly string[]): Promise<number> {
  return relay(argv).catch(failAtHost);
}

async function failAtHost(error: unknown): Promise<never> {
  await (await import('./start-failure.js')).tellHost(messageOf(error));
  throw error;
}

async function relay(argv: readonly string[]): Promise<number> {
  const [first = '-'] = argv;
  if (!first.startsWith('-')) throw unknownCommand(first);
  const { values, positionals, rest } = parseFlags(argv, FLAGS);
  if (values.help || values.version) {
    process.stdout.write(values.help ? mainHelp(USAGE, COMMANDS, VERSION_FLAG) : `${packageVersion()}\n`);
    return 0;
  }
  // Not quoted back: it may be the half of an option's value that holds a secret.
  if (positionals.length > 0)
    throw new UsageError(`an argument belongs to no option; the agent command goes after "--": ${USAGE}`);
  if (!rest?.[0]) throw new UsageError(`the agent command is missing; usage: ${USAGE}`);

  const config = await loadConfigFromFlags(values, process.env);
  const agentEnv = withoutHeaderVariables(config, process.env);
  if (isAtTerminal()) return exitLike(await handOver(rest, agentEnv));
  const log = createLog(config.logLevel);
  const prepared = await prepare(config, log);
  const { command, env } = await agentLaunch(prepared, rest, agentEnv);
  const agent = await startAgent(command, env);
  const supervisor = new Supervisor(agent);
  try {
    supervisor.watchHost(process.stdin, process.stdout);
    const broker = await startBroker(prepared, {
      host: { input: process.stdin, output: process.stdout },
      agent: { input: agent.child.stdout, output: agent.child.stdin, env, pid: agent.child.pid, command: rest },
      log,
    }).catch(failAtHost);
    releaseOutput(agent);
    supervisor.beforeSignal = broker.windDown;
    void broker.closed.then((error) => (error ? supervisor.end() : supervisor.expectExit(() => false)));

    const exit = await supervisor.finished();
    const error = await broker.closed;
    if (error) throw error;
    // Output that the host does not read would keep the process alive.
    setInterval(() => supervisor.wasSignalled && process.exit(), 1000).unref();
    return exitLike(exit);
  } finally {
    process.stdin.destroy();
    await supervisor.end();
  }
}

/** Ends as the agent did. A signal is raised again only when all output has been written. */
function exitLike({ code, signal }: Exit): number {
  if (signal === null) return code ?? 1;
  process.removeAllListeners('SIGTERM').removeAllListeners('SIGINT').removeAllListeners('SIGHUP');
  if (['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGKILL'].includes(signal)) {
    process.once('exit', () => process.kill(process.pid, signal));
  }
  return 128 + constants.signals[signal];
}

function unknownCommand(word: string): UsageError {
  const near = nearest(word, Object.keys(COMMANDS));
  const advice = near ? `did you mean "acp-broker ${near}"?` : `the agent command goes after "--": ${USAGE}`;
  return new UsageError(`unexpected argument "${word}"; ${advice}`);
}

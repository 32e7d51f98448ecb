import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { BIN } from './cli.js';
import { Rig, type RigSetup } from './rig.js';
import { Side } from './side.js';
import { isolatedEnv } from './temp.js';
import { until, within } from './wait.js';

const PUPPET = fileURLToPath(new URL('puppet-agent.js', import.meta.url));

export interface SpawnSetup {
  env?: Record<string, string>;
  cwd?: string;
  /** The Node that runs the broker. */
  node?: string;
  bin?: string;
}

/** Starts the built broker in a process group of its own, which is killed when the test ends. */
export function spawnBroker(args: string[], { env, cwd, node = process.execPath, bin = BIN }: SpawnSetup = {}) {
  const child = spawn(node, [bin, ...args], { env: isolatedEnv(env), cwd, detached: true });
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  child.stdin.on('error', () => {});
  const exited = once(child, 'exit').then(([code, signal]) => ({ code, signal }));
  onTestFinished(async () => {
    child.stdin.end();
    await within('the broker to exit', exited).finally(() => killGroup(child.pid!));
  });
  return {
    child,
    stderr: () => stderr,
    logged: (text: string) => until(`"${text}" on stderr`, () => stderr.includes(text)),
    exit: () => within('the broker to exit', exited),
  };
}

/** The built broker in front of a real agent process, with the test playing both the host and that agent. */
export async function launch(flags: string[] = [], setup: RigSetup & SpawnSetup & { launcher?: string[] } = {}) {
  const server = createServer({ noDelay: true }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const port = String((server.address() as AddressInfo).port);
  const broker = spawnBroker([...flags, '--', ...(setup.launcher ?? []), process.execPath, PUPPET, port], setup);
  const failed = once(broker.child, 'close').then(() =>
    Promise.reject(new Error(`The broker exited: ${broker.stderr()}`)),
  );
  const connected = within('the agent to start', Promise.race([once(server, 'connection'), failed]));
  const [socket] = (await connected.finally(() => server.close())) as [Socket];
  const host = new Side('host', broker.child.stdout, broker.child.stdin);
  const rig = new Rig(host, new Side('agent', socket, socket), setup);
  onTestFinished(() => rig.checkBrokerFrames());
  if (setup.initialize !== false) await rig.initialize();
  return Object.assign(rig, broker);
}

function killGroup(pid: number) {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // The group is already empty.
  }
}

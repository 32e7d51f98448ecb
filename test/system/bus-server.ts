import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** Debian puts it in a folder that only root has on its PATH. */
function findServer() {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  const path = folders.map((folder) => join(folder, 'nats-server')).find((each) => existsSync(each));
  if (!path) throw new Error('The bus needs "nats-server" on PATH');
  return path;
}

/** A real server on a free port of loopback. It comes back on the same port. */
export class NatsServer {
  child!: ChildProcess;
  port = -1;
  /** Where the other nodes of its cluster reach it. */
  route: string | undefined;
  /** Where leaf nodes reach it. */
  leafAddress: string | undefined;

  /** `prefix` is a command to run it under. */
  constructor(
    readonly flags: string[],
    readonly prefix: string[] = [],
    readonly host = '127.0.0.1',
  ) {}

  get url() {
    return `nats://${this.host}:${this.port}`;
  }

  async start() {
    const [program, ...args] = [...this.prefix, findServer(), '-a', this.host, '-p', String(this.port), ...this.flags];
    this.child = spawn(program, args, { stdio: ['ignore', 'ignore', 'pipe'] });
    let log = '';
    await new Promise<void>((resolve, reject) => {
      const late = setTimeout(() => reject(new Error(`Waited for nats-server to start:\n${log}`)), 20_000).unref();
      this.child.once('exit', () => reject(new Error(`nats-server exited:\n${log}`)));
      this.child.stderr!.on('data', (chunk) => {
        log += chunk;
        this.route = /route connections on (\S+)\s/.exec(log)?.[1];
        if (!log.includes('Server is ready') || (this.flags.includes('--cluster') && !this.route)) return;
        clearTimeout(late);
        resolve();
      });
    });
    this.leafAddress = /leafnode connections on (\S+)\s/.exec(log)?.[1];
    this.port = Number(/client connections on \S+:(\d+)/.exec(log)![1]);
    return this;
  }

  async stop(signal: NodeJS.Signals = 'SIGKILL') {
    if (this.child.exitCode === null && this.child.signalCode === null && this.child.kill(signal)) {
      await once(this.child, 'exit');
    }
  }
}

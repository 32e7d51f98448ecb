import { type ChildProcess, spawn } from 'node:child_process';
import type { Server } from 'node:net';
import { packageFile } from '../../common/package-file.js';
import type { Address } from '../network/listeners.js';
import type { InnerNetwork } from '../run/backend.js';
import type { NetworkRequest } from './network-main.js';

const MAIN = packageFile('dist/sandbox/linux/network-main.js');
const ANSWER_MS = 30_000;

/** The broker's side of network-main.ts, in the network of the process `pid`. */
export class NetworkHelper implements InnerNetwork {
  readonly processFolder: string;
  readonly ended: Promise<void>;
  readonly #child: ChildProcess;
  readonly #waiting: Map<number, (error?: string, server?: Server) => void> = new Map();
  #count = 0;

  constructor(nsenter: string, pid: number) {
    this.processFolder = `/proc/${pid}`;
    const entry = ['--target', String(pid), '--preserve-credentials', '--user', '--net'];
    const child = (this.#child = spawn(nsenter, [...entry, process.execPath, MAIN], {
      cwd: '/',
      env: {},
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      detached: true,
    }));
    let complaint = '';
    child.stderr!.on('data', (chunk) => (complaint ||= String(chunk).trim()));
    child.on('message', ({ id, error }: { id: number; error?: string }, server) =>
      this.#waiting.get(id)?.(error, server as Server),
    );
    this.ended = new Promise<unknown>((resolve) => child.on('error', resolve).on('close', resolve)).then(() => {
      for (const settle of this.#waiting.values()) settle(complaint || "the helper for the sandbox's network ended");
    });
  }

  get isAlive(): boolean {
    return this.#child.connected;
  }

  listen(address: Address): Promise<Server> {
    return this.#ask('listen', address) as Promise<Server>;
  }

  async serve(server: Server, address: Address): Promise<void> {
    await this.#ask('serve', address, server).finally(() => server.close());
  }

  async stopServing(address: Address): Promise<void> {
    await this.#ask('stop', address);
  }

  close(): Promise<void> {
    this.#child.kill('SIGKILL');
    return this.ended;
  }

  #ask(task: NetworkRequest['task'], address: Address, server?: Server): Promise<Server | undefined> {
    const id = ++this.#count;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => void this.close(), ANSWER_MS).unref();
      const settle = (error?: string, given?: Server): void => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        if (error === undefined) resolve(given);
        else reject(new Error(error));
      };
      this.#waiting.set(id, settle);
      if (!this.isAlive) return settle("the helper for the sandbox's network ended");
      // A failure to send means that the helper has ended, which is reported with its cause.
      this.#child.send({ id, task, address }, server, (error) => (error ? void this.close() : server?.close()));
    });
  }
}

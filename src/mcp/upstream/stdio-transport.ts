import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { codeOf } from '../../common/errors.js';
import { within } from '../../common/within.js';
import { newTreeMark, ProcessTree } from '../../process/process-tree.js';
import { startWatchdog } from '../../process/process-watchdog.js';
import { ConnectionLost } from '../errors.js';
import { stringifyExact } from '../exact-json.js';
import { onMessages } from '../stdio-messages.js';

export interface StdioTarget {
  readonly type: 'stdio';
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
}

const EXIT_GRACE_MS = 300;
const KILL_GRACE_MS = 1000;

/** Runs a stdio server. The SDK's transport ends only the child itself, and `npx` would leave the server behind. */
export class StdioTransport implements Transport {
  onmessage: Transport['onmessage'];
  onerror: Transport['onerror'];
  onclose: Transport['onclose'];
  readonly #target: StdioTarget;
  #running: { child: ChildProcessByStdio<Writable, Readable, null>; tree: ProcessTree } | undefined;
  #stopWatchdog: (() => void) | undefined;
  #closing: Promise<void> | undefined;

  constructor(target: StdioTarget) {
    this.#target = target;
  }

  async start(): Promise<void> {
    if (this.#closing) throw new ConnectionLost('was stopped');
    const { command, args, cwd, env } = this.#target;
    const mark = newTreeMark();
    try {
      const child = spawn(command, args, { cwd, env: { ...env, [mark]: '1' }, stdio: ['pipe', 'pipe', 'inherit'] });
      this.#running = { child, tree: new ProcessTree(child, mark) };
      if (child.pid !== undefined) this.#stopWatchdog = startWatchdog(child.pid, mark);
      child.stdin.on('error', () => {});
      child.stdout.on('error', () => this.#lost('sent a message that is too large'));
      onMessages(child.stdout, (message) => this.onmessage?.(message as JSONRPCMessage));
      child.once('exit', (code, signal) => {
        // Its last output may still be in the pipe, and a process that it started may hold that open.
        const drained = child.stdout.readableEnded ? undefined : once(child.stdout, 'end');
        void within(EXIT_GRACE_MS, drained).then(() => this.#lost(`exited with ${signal ?? `code ${code}`}`));
      });
      await new Promise((resolve, reject) => child.once('spawn', resolve).on('error', reject));
    } catch (error) {
      this.#running = undefined;
      throw new ConnectionLost(`could not be started (${codeOf(error) ?? 'unknown cause'})`);
    }
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (this.#running === undefined || this.#closing) throw new ConnectionLost('is not running');
    this.#running.child.stdin.write(`${stringifyExact(message)}\n`);
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#stop());
  }

  #lost(what: string): void {
    if (this.#closing) return;
    this.onerror?.(new ConnectionLost(what));
    void this.close();
  }

  async #stop(): Promise<void> {
    queueMicrotask(() => this.onclose?.());
    if (this.#running?.child.pid === undefined) return;
    const { child, tree } = this.#running;
    // Its children have to be noted while it is still their parent.
    tree.survey();
    child.stdin.end();
    if (child.exitCode === null && child.signalCode === null) await within(EXIT_GRACE_MS, once(child, 'exit'));
    await tree.terminate(KILL_GRACE_MS);
    this.#stopWatchdog?.();
    child.stdout.destroy();
  }
}

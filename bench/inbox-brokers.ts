// What the inbox's benchmarks share: a key, brokers with waiting requests, and a timed `pending`.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const REQUESTS_EACH = 10;
const BIN = fileURLToPath(new URL('../dist/bin/acp-broker.cjs', import.meta.url));

/** The lines in which an agent asks for `REQUESTS_EACH` commands. */
export function permissionRequests(): string {
  const options = ['allow_once', 'reject_once'].map((kind) => ({ optionId: kind, name: kind, kind }));
  const lines = Array.from({ length: REQUESTS_EACH }, (_, id) => {
    const command = `npm run deploy -- --target service-${id}`;
    const toolCall = { toolCallId: `call-${id}`, name: 'Bash', kind: 'execute', title: command, rawInput: { command } };
    const params = { sessionId: 'session', toolCall, options };
    return `${JSON.stringify({ jsonrpc: '2.0', id, method: 'session/request_permission', params })}\n`;
  });
  return lines.join('');
}

export class InboxBench {
  readonly folder: string = mkdtempSync(join(tmpdir(), 'acpb-bench-'));
  readonly env = { ...process.env, ACP_BROKER_DIR: join(this.folder, 'run'), XDG_STATE_HOME: this.folder };
  readonly keyFile: string = join(this.folder, 'key');
  readonly approver: string = this.#run('keygen', this.keyFile).trim();
  readonly children: ChildProcess[] = [];

  /** Each agent is `cat`, which sends the requests and then waits. Settles when they have all reached the hosts. */
  async startLocalBrokers(count: number): Promise<void> {
    const requests = join(this.folder, 'requests.jsonl');
    writeFileSync(requests, permissionRequests());
    for (let started = 0; started < count; started++) {
      const args = [BIN, '--approver', this.approver, '--', 'cat', requests, '-'];
      const broker = spawn(process.execPath, args, { env: this.env, stdio: ['pipe', 'pipe', 'inherit'] });
      this.children.push(broker);
      let prompts = 0;
      for await (const _ of createInterface({ input: broker.stdout })) if (++prompts === REQUESTS_EACH) break;
    }
  }

  /** The milliseconds that the whole `pending --json` process takes. */
  timeListing(expected: number, ...flags: string[]): number {
    const start = performance.now();
    const output = this.#run('pending', '--json', ...flags);
    const ms = Math.round(performance.now() - start);
    const { length } = JSON.parse(output) as unknown[];
    if (length !== expected) throw new Error(`${length} of ${expected} requests were listed`);
    return ms;
  }

  async close(): Promise<void> {
    await Promise.all(
      this.children.map(async (child) => child.exitCode === null && child.kill() && once(child, 'exit')),
    );
    rmSync(this.folder, { recursive: true, force: true });
  }

  #run(...args: string[]): string {
    const options = { env: this.env, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 28 } as const;
    return execFileSync(process.execPath, [BIN, ...args], options);
  }
}

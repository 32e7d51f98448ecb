import { type ChildProcessByStdio, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { readLines } from './lines.js';

const file = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const AGENT = [process.execPath, file('agent.js')];
export const BIN = file('../../dist/bin/acp-broker.cjs');
const KANDEV = { type: 'http', name: 'kandev', url: 'http://localhost:4100/mcp', headers: [] };

/** The arguments of Node for each way to run the agent. */
export const SIDECARS = {
  'no sidecar': AGENT.slice(1),
  'bare pipe': [file('bare-pipe.js'), ...AGENT],
  'SDK relay': [file('sdk-relay.js'), ...AGENT],
  broker: [BIN, '--trust', 'kandev', '--', ...AGENT],
};
export type Sidecar = keyof typeof SIDECARS;

/** A host that parses every frame, and allows whatever it is asked at once. */
export class Host {
  readonly child: ChildProcessByStdio<Writable, Readable, null>;
  updates = 0;
  prompts = 0;
  #ids = 0;
  readonly #waiting = new Map<number | undefined, (result: { sessionId?: string }) => void>();

  /** `flags` are further options of the broker's. */
  constructor(sidecar: Sidecar, flags: readonly string[] = [], env: NodeJS.ProcessEnv = process.env) {
    this.child = spawn(process.execPath, SIDECARS[sidecar].toSpliced(1, 0, ...flags), {
      env,
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    readLines(this.child.stdout, (frame: { id?: number; method?: string; result: object }) => {
      if (frame.method === undefined) {
        this.#waiting.get(frame.id)?.(frame.result);
        this.#waiting.delete(frame.id);
      } else if (frame.id === undefined) this.updates++;
      else {
        this.prompts++;
        this.#send({ id: frame.id, result: { outcome: { outcome: 'selected', optionId: 'yes' } } });
      }
    });
  }

  request(method: string, params: object): Promise<{ sessionId?: string }> {
    this.#send({ id: ++this.#ids, method, params });
    return new Promise((resolve) => this.#waiting.set(this.#ids, resolve));
  }

  async initialize(): Promise<void> {
    await this.request('initialize', { protocolVersion: 1 });
  }

  async openSession(cwd: string = '/workspace'): Promise<string | undefined> {
    return (await this.request('session/new', { cwd, mcpServers: [KANDEV] })).sessionId;
  }

  /** Of the process that the host started and of its children, less the agent. */
  residentMiB(): number {
    const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,rss=,args='], { encoding: 'utf8' }).split('\n');
    const own = String(this.child.pid);
    return rows.reduce((sum, row) => {
      const [pid, parent, kib, , script] = row.trim().split(/\s+/);
      return pid === own || (parent === own && script !== AGENT[1]) ? sum + Number(kib) / 1024 : sum;
    }, 0);
  }

  async close(): Promise<void> {
    this.child.stdin.end();
    await once(this.child, 'exit');
  }

  #send(frame: object): void {
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...frame })}\n`);
  }
}

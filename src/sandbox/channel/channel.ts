// The broker's side of client.sh. A channel is a folder of named pipes, and serves one request for one approved command.
import { closeSync, constants, openSync, rmSync, writeSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { messageOf } from '../../common/errors.js';
import type { Environment } from '../layout/job.js';
import type { Streams } from '../run/command.js';
import { makePipes, openEnd, readPipe, writePipe } from '../run/pipes.js';

export const CLIENT_SCRIPT: string = fileURLToPath(new URL('client.sh', import.meta.url));

/** The exit code of a command that could not be run, as in a shell. */
const NOT_RUN = 126;
const PIPES = ['status', 'stdin', 'stdout', 'stderr'] as const;
const MAX_REQUEST_LENGTH = 4 * 1024 * 1024;

/** What the client says of itself. It cannot choose the command. */
export interface ClientRequest extends Streams {
  readonly cwd: string;
  readonly args: readonly string[];
  readonly env: Environment;
}

/** Runs the command and gives its exit code. The message of a throw is shown to the model. */
export type Serve = (request: ClientRequest) => Promise<number>;

export class Channel {
  readonly #requests: Socket;
  /** Held open until the request comes, so that the client does not find a pipe already at its end. */
  readonly #held: number[];
  readonly #gone: AbortController = new AbortController();
  #state: 'waiting' | 'running' | 'ended' = 'waiting';

  static async open(folder: string, trustedPath: string, serve: Serve): Promise<Channel> {
    await makePipes(
      ['request', ...PIPES].map((name) => join(folder, name)),
      trustedPath,
    );
    return new Channel(folder, serve);
  }

  private constructor(
    readonly folder: string,
    serve: Serve,
  ) {
    this.#held = PIPES.map((name) => openSync(join(folder, name), constants.O_RDWR));
    this.#requests = readPipe(join(folder, 'request')).setEncoding('utf8');
    let text = '';
    const read = (chunk: string): void => {
      text += chunk;
      const fields = text.endsWith('\0\0') ? parse(text) : undefined;
      if (text.length > MAX_REQUEST_LENGTH) return this.close();
      if (fields === undefined) return;
      this.#requests.off('data', read).resume();
      this.#answer(fields, serve).catch(() => this.close());
    };
    this.#requests.on('data', read).on('close', () => this.close());
  }

  get isRunning(): boolean {
    return this.#state === 'running';
  }

  /** Withdraws the approval, or ends the command if it is running. */
  close(): void {
    this.#state = 'ended';
    this.#removePipes();
    this.#gone.abort();
    this.#requests.destroy();
  }

  async #answer({ flags, ...fields }: Fields, serve: Serve): Promise<void> {
    this.#state = 'running';
    const path = (name: (typeof PIPES)[number]): string => join(this.folder, name);
    const [status, stdin] = [openEnd(path('status'), 'write'), openEnd(path('stdin'), 'read')];
    const [stdout, stderr] = [writePipe(path('stdout')), writePipe(path('stderr'))];
    this.#removePipes();
    const request: ClientRequest = {
      ...fields,
      // Some programs act otherwise when their input is a pipe: `rg` searches it instead of the folder.
      stdin: flags.includes('n') ? 'ignore' : stdin,
      stdout,
      stderr: flags.includes('m') ? undefined : stderr,
      terminal: flags.includes('t'),
      signal: this.#gone.signal,
    };
    const code = await serve(request).catch((error) => {
      tell(request, [`The command has not run: ${messageOf(error)}.`]);
      return NOT_RUN;
    });
    for (const stream of [stdout, stderr]) stream.destroySoon();
    try {
      writeSync(status, `${code}\n`);
    } finally {
      for (const fd of [status, stdin]) closeSync(fd);
    }
  }

  #removePipes(): void {
    for (const fd of this.#held.splice(0)) closeSync(fd);
    for (const name of ['request', ...PIPES]) rmSync(join(this.folder, name), { force: true });
  }
}

/** Adds remarks for the model to a command's output. */
export function tell({ stdout, stderr = stdout }: Streams, remarks: readonly string[]): void {
  if (remarks.length > 0) stderr.write(`\n${remarks.map((remark) => `[acp-broker] ${remark}\n`).join('')}`);
}

type Fields = Pick<ClientRequest, 'cwd' | 'args' | 'env'> & { readonly flags: string };

/**
 * A request is a list of fields that each end in a NUL: the folder, the flags, the number of words, the words, the
 * variables, and an empty field. The flags are `t` for a terminal, `n` for no input and `m` for merged outputs.
 */
function parse(text: string): Fields | undefined {
  const [cwd = '', flags = '', count, ...rest] = text.split('\0').slice(0, -1);
  const variables = rest.slice(Number(count));
  if (variables.pop() !== '') return undefined;
  const env = Object.fromEntries(variables.map((entry) => entry.split(/=(.*)/s, 2)));
  return { cwd, flags, args: rest.slice(0, Number(count)), env };
}

import { type ChildProcess, type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { codeOf, messageOf, UsageError } from '../common/errors.js';
import { newTreeMark, ProcessTree } from './process-tree.js';

export interface Exit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
}

export interface AgentProcess {
  readonly child: ChildProcessByStdio<Writable, Readable, null>;
  readonly tree: ProcessTree;
  readonly exited: Promise<Exit>;
}

class StartError extends UsageError {
  /** As a shell would exit: 127 for a command that is not there, 126 for one that cannot run. */
  override readonly exitCode: number;

  constructor(command: string, cause: unknown) {
    const known: Record<string, string> = { ENOENT: 'command not found', EACCES: 'permission denied' };
    super(`cannot start the agent "${command}": ${known[codeOf(cause) ?? ''] ?? messageOf(cause)}`);
    this.exitCode = codeOf(cause) === 'ENOENT' ? 127 : 126;
  }
}

/** Starts the agent with the broker's own stderr. */
export async function startAgent(argv: readonly string[], env: NodeJS.ProcessEnv): Promise<AgentProcess> {
  const [command = '', ...args] = argv;
  const mark = newTreeMark();
  const { child, exited } = await started(command, () =>
    spawn(command, args, { stdio: ['pipe', 'pipe', 'inherit'], env: { ...env, [mark]: '1' } }),
  );
  // Node throws away the output of a child that exits while nothing reads it, unless something waits for it.
  child.stdout.on('readable', holdOutput);
  child.stdin.on('error', () => {});
  return { child, exited, tree: new ProcessTree(child, mark) };
}

/** Settles once the child runs. Throws a `UsageError` that names the command if it cannot. */
export async function started<T extends ChildProcess>(
  command: string,
  start: () => T,
): Promise<{ child: T; exited: Promise<Exit> }> {
  try {
    const child = start();
    const exited = new Promise<Exit>((resolve) => child.once('exit', (code, signal) => resolve({ code, signal })));
    await new Promise((resolve, reject) => child.once('spawn', resolve).on('error', reject));
    return { child, exited };
  } catch (error) {
    throw new StartError(command, error);
  }
}

/** Call this once something reads the agent's output. */
export function releaseOutput({ child }: AgentProcess): void {
  child.stdout.off('readable', holdOutput);
}

function holdOutput(): void {}

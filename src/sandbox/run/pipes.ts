// Named pipes. Node's own "pipes" are sockets, on which a command's `> /dev/stderr` would fail.
import { execFile } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { promisify } from 'node:util';

const { O_NONBLOCK, O_RDONLY, O_RDWR, O_WRONLY } = constants;

export async function makePipes(paths: readonly string[], trustedPath: string): Promise<void> {
  await promisify(execFile)('mkfifo', ['-m', '600', ...paths], { env: { PATH: trustedPath } });
}

/** Opens one end without waiting for the other. The descriptor blocks, as a child process expects. */
export function openEnd(path: string, end: 'read' | 'write'): number {
  const both = openSync(path, O_RDWR);
  try {
    return openSync(path, end === 'read' ? O_RDONLY : O_WRONLY);
  } finally {
    closeSync(both);
  }
}

/** Ends once a writer has come and gone. */
export function readPipe(path: string): Socket {
  return new Socket({ fd: openSync(path, O_RDONLY | O_NONBLOCK), readable: true, writable: false }).on(
    'error',
    () => {},
  );
}

/** What is written after the reader has gone is dropped. */
export function writePipe(path: string): Socket {
  return new Socket({ fd: openEnd(path, 'write'), readable: false, writable: true }).on('error', () => {});
}

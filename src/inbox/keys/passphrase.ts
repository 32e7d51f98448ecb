import { openSync, writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { ReadStream } from 'node:tty';
import { UsageError } from '../../common/errors.js';
import { writeStderr } from '../../common/log.js';
import { isBackgroundJob } from '../job-control.js';

/** Asks for one hidden line. Gives `undefined` when the input has ended. */
export type AskHidden = (prompt: string) => Promise<string | undefined>;

interface Terminal {
  readonly input: ReadStream;
  readonly write: (text: string) => void;
}

/** Lends the terminal to `use`, with its echo off. Stdout is never touched: a script may be capturing it. */
export async function atTerminal<T>(use: (ask: AskHidden) => Promise<T>): Promise<T> {
  await waitForForeground();
  const { input, write } = openTerminal();
  // With no output to write to, readline edits the line without showing it.
  const reader = createInterface({ input, terminal: true, historySize: 0 });
  const lines = reader[Symbol.asyncIterator]();
  reader.on('SIGINT', () => {
    reader.close();
    write('\n');
    process.kill(process.pid, 'SIGINT');
  });
  try {
    return await use(async (prompt) => {
      write(prompt);
      const { value } = await lines.next();
      write('\n');
      return value?.normalize();
    });
  } finally {
    reader.close();
    if (input !== process.stdin) input.destroy();
  }
}

/** The system stops a background job that touches the terminal, and the shell does not say what the job wanted. */
async function waitForForeground(): Promise<void> {
  if (!isBackgroundJob()) return;
  writeStderr(
    'acp-broker: a background job cannot ask for the passphrase. Run "fg" and type it; ' +
      'after that, Ctrl-Z and "bg" put the job back.\n',
  );
  while (isBackgroundJob()) await sleep(200);
}

function openTerminal(): Terminal {
  if (process.stdin.isTTY && process.stderr.isTTY) {
    return { input: process.stdin, write: (text) => void process.stderr.write(text) };
  }
  try {
    const output = openSync('/dev/tty', 'w');
    return { input: new ReadStream(openSync('/dev/tty', 'r')), write: (text) => void writeSync(output, text) };
  } catch {
    if (process.stdin.isTTY) return { input: process.stdin, write: (text) => void process.stderr.write(text) };
    throw new UsageError('the key is under a passphrase, and there is no terminal to ask for it');
  }
}

#!/usr/bin/env node
import { format } from 'node:util';
import { isUsageError } from '../common/errors.js';
import { writeStderr } from '../common/log.js';
import { printable } from '../common/printable.js';
import { undoNpx } from '../process/npx.js';
import { COMMANDS } from './commands.js';
import { run as relay } from './relay.js';

async function main(argv: readonly string[]): Promise<number> {
  undoNpx(process.env);
  keepConsoleOffStdout();
  const [name = '', ...rest] = argv;
  if (!Object.hasOwn(COMMANDS, name)) return relay(argv);
  // A reader such as `head` may leave before the output ends.
  process.stdout.on('error', () => process.exit());
  return (await COMMANDS[name]!.load()).run(rest);
}

/** Stdout carries a protocol or a result, and a library such as NATS's client may log to the console. */
function keepConsoleOffStdout(): void {
  const toStderr = (...values: unknown[]): void => writeStderr(`${format(...values)}\n`);
  Object.assign(console, { log: toStderr, info: toStderr, debug: toStderr });
}

function report(error: unknown): number {
  if (!isUsageError(error)) {
    writeStderr(`acp-broker: ${error instanceof Error ? error.stack : String(error)}\n`);
    return 1;
  }
  writeStderr(`acp-broker: ${printable(error.message)}\n`);
  return error.exitCode;
}

void main(process.argv.slice(2))
  .catch(report)
  .then((code) => (process.exitCode = code));

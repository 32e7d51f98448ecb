import { createInterface } from 'node:readline';
import { errorFrame, INTERNAL_ERROR, toMessage } from '../acp/wire/message.js';
import { isObject, tryParse } from '../common/json.js';
import { printable } from '../common/printable.js';

/** A host sends `initialize` at once. After the answer, this is how long it has to show that before the broker exits. */
const WAIT_MS = 1000;

/** Answers the host's requests with why the broker cannot start. Hosts hide stderr, and say only that the agent has gone. */
export function tellHost(cause: string): Promise<void> {
  const { stdin, stdout } = process;
  if (stdin.isTTY || !stdin.readable) return Promise.resolve();
  const lines = createInterface({ input: stdin });
  const timer = setTimeout(() => lines.close(), WAIT_MS);
  stdout.on('error', () => lines.close());
  lines.on('error', () => lines.close());
  lines.on('line', (line) => {
    const value = tryParse(line);
    const { id, method } = isObject(value) ? toMessage(line, value) : {};
    if (id === undefined || method === undefined) return;
    stdout.write(`${errorFrame(id, INTERNAL_ERROR, printable(cause))}\n`);
    if (method === 'initialize') timer.refresh();
  });
  return new Promise((resolve) =>
    lines.once('close', () => {
      clearTimeout(timer);
      stdin.destroy();
      resolve();
    }),
  );
}

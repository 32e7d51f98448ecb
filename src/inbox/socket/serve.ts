import { lstatSync } from 'node:fs';
import { messageOf, UsageError } from '../../common/errors.js';
import type { Log } from '../../common/log.js';
import type { Responder } from '../server/responder.js';
import { listen, type Listener } from './listener.js';

const CHECK_MS = 500;

/** Keeps a broker's socket in the folder. A broker can outlive its socket, since temporary folders get swept. */
export async function serveOnSocket(folder: string, responder: Responder, log: Log): Promise<() => Promise<void>> {
  const open = (): Promise<Listener> => listen(folder, (query) => responder.respond(query));
  let listener = await open().catch((error: unknown) => {
    throw new UsageError(`cannot open the inbox's socket in ${folder}: ${messageOf(error)}`);
  });
  let timer: NodeJS.Timeout | undefined;
  let checked = Promise.resolve();
  let hasWarned = false;

  const repair = async (): Promise<void> => {
    if (isSocket(listener.path)) return;
    listener.close();
    listener = await open();
    hasWarned = false;
  };
  const warn = (error: unknown): void => {
    if (!hasWarned) log.warn({ cause: messageOf(error) }, 'the inbox cannot reach this broker');
    hasWarned = true;
  };
  // Only while a request waits, so that an idle broker never wakes up.
  const checkSoon = (): void => {
    timer ??= setTimeout(() => {
      timer = undefined;
      checked = checked.then(repair).catch(warn);
      if (responder.hasRequests) checkSoon();
    }, CHECK_MS).unref();
  };
  responder.on('change', checkSoon);

  return async () => {
    responder.off('change', checkSoon);
    clearTimeout(timer);
    await checked;
    listener.close();
  };
}

function isSocket(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isSocket() === true;
}

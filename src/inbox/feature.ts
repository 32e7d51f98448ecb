import { existsSync } from 'node:fs';
import { messageOf, UsageError } from '../common/errors.js';
import type { Config } from '../config/config.js';
import { parsePublicKey } from './keys/public-key.js';
import { prepareFolder, socketFolder } from './socket/folder.js';
import { listen, type Listener } from './socket/listener.js';
import { Responder } from './socket/responder.js';
import type { Feature, FeatureContext } from '../feature.js';

/** `--approver`: shows the pending requests on a socket, and takes signed answers from it. */
export async function load(config: Config): Promise<(context: FeatureContext) => Promise<Feature>> {
  const approver = parsePublicKey(config.approver ?? '');
  const folder = socketFolder();
  prepareFolder(folder);

  return async ({ authorizer, log }) => {
    const responder = new Responder(authorizer.pending, approver, config.deadlineMs);
    const open = (): Promise<Listener> => listen(folder, (query) => responder.respond(query));
    let listener = await open().catch((error: unknown) => {
      throw new UsageError(`cannot open the inbox's socket in ${folder}: ${messageOf(error)}`);
    });

    // A broker can outlive its socket: temporary folders get swept.
    let repaired = Promise.resolve();
    const repair = async (): Promise<void> => {
      if (existsSync(listener.path)) return;
      listener.close();
      listener = await open();
    };
    authorizer.pending.on('pending', () => {
      repaired = repaired
        .then(repair)
        .catch((error: unknown) => log.warn({ cause: messageOf(error) }, 'the inbox cannot reach this broker'));
    });
    return { close: () => repaired.then(() => listener.close()) };
  };
}

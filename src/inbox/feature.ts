import { hostname } from 'node:os';
import { messageOf, UsageError } from '../common/errors.js';
import type { Config } from '../config/config.js';
import type { Feature, FeatureContext } from '../feature.js';
import { parsePublicKey } from './keys/public-key.js';
import { tellHostOfWaits } from './notify/host-notice.js';
import { checkWebhook, Webhook } from './notify/webhook.js';
import { oldFileReader } from './server/old-files.js';
import { Responder } from './server/responder.js';
import { prepareFolder, socketFolder } from './socket/folder.js';
import { serveOnSocket } from './socket/serve.js';

type Stop = () => void | Promise<void>;

/** Shows the pending requests on a socket and on the bus, takes signed answers there, and says that requests wait. */
export async function load(config: Config): Promise<(context: FeatureContext) => Promise<Feature>> {
  const approvers = config.approvers.map(parsePublicKey);
  const { machine = hostname(), webhook, deadlineMs } = config;
  if (webhook) checkWebhook(webhook);
  if (config.bus !== undefined && approvers.length === 0) {
    throw new UsageError('--bus needs --approver: what goes over the bus is sealed to the approvers');
  }
  const startBus =
    config.bus === undefined ? undefined : (await import('./bus/service.js')).loadBus(config.bus, config.nats);
  if (approvers.length > 0 && !startBus) prepareFolder(socketFolder());

  return async (context) => {
    const { authorizer, log } = context;
    const source = { id: crypto.randomUUID(), machine, deadlineMs };
    const responder = new Responder(authorizer.pending, approvers, source, oldFileReader(context));
    const stops: Stop[] = [];
    try {
      if (approvers.length > 0) stops.push(await serveOnSocket(socketFolder(), responder, log));
    } catch (error) {
      // A container may have no folder to write to, and the bus is enough there.
      if (!startBus) throw error;
      log.warn({ cause: messageOf(error) }, 'the inbox reaches this broker over the bus only');
    }
    if (startBus) {
      const bus = startBus({ responder, sealer: await responder.sealer(), machine, log });
      authorizer.onRecord((record) => bus.record(record));
      stops.push(() => bus.close());
    }
    if (webhook) {
      const notifier = new Webhook(webhook, authorizer.pending, machine, log);
      stops.push(() => notifier.close());
    }
    if (config.unattended) tellHostOfWaits(context);
    return {
      async close(): Promise<void> {
        await responder.linger();
        await Promise.all(stops.map(async (stop) => stop()));
      },
    };
  };
}

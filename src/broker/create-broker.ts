import { createLog } from '../common/log.js';
import type { BrokerOptions } from '../config/config.js';
import { loadConfig } from '../config/load.js';
import { type Broker, type Connections, startBroker } from './broker.js';
import { prepare } from './prepare.js';

export type CreateBrokerOptions = BrokerOptions & Connections;

/** Runs a broker between two pairs of streams. Rejects with a `UsageError` if an option cannot work. */
export async function createBroker(options: CreateBrokerOptions): Promise<Broker> {
  const { host, agent, log: givenLog, onAgentText, ...given } = options;
  const config = await loadConfig(given);
  const log = givenLog ?? createLog(config.logLevel);
  return startBroker(await prepare(config, log), { host, agent, log, onAgentText });
}

import type { Writable } from 'node:stream';
import { AgentResponses } from '../acp/agent-responses.js';
import { CommandList } from '../acp/command-list.js';
import { ConnectedAgent } from '../acp/connected-agent.js';
import { HostRequests } from '../acp/host-requests.js';
import { Notices } from '../acp/notices.js';
import { Sessions } from '../acp/sessions.js';
import { FrameWriter } from '../acp/wire/frame-writer.js';
import { SessionOrderedWriter } from '../acp/wire/session-order.js';
import { Authorizer } from '../authorize/authorizer.js';
import type { Log } from '../common/log.js';
import type { BrokerParts } from './parts.js';
import type { Prepared } from './prepare.js';
import { fittedToSessions } from './session-policies.js';

export interface Outputs {
  readonly toHost: Writable;
  readonly toAgent: Writable;
  readonly agentEnv: ConnectedAgent['env'];
  readonly log: Log;
  readonly hasNoRelay?: boolean;
}

// Reading a little ahead of an agent that has stopped reading lets the broker see that the host has left.
const READ_AHEAD_BYTES = 1024 * 1024;

/** Makes the parts that a live broker and a dry run have in common. */
export async function createParts(
  { config, policies: written, audit }: Omit<Prepared, 'startFeatures'>,
  outputs: Outputs,
): Promise<Omit<BrokerParts, 'features' | 'fail'>> {
  const { log } = outputs;
  const policies = await fittedToSessions(written, config, log, outputs.hasNoRelay === true);
  const toHost = new SessionOrderedWriter(outputs.toHost);
  const toAgent = new FrameWriter(outputs.toAgent, READ_AHEAD_BYTES);
  const agent = new ConnectedAgent(config.dialect, outputs.agentEnv);
  const shared = {
    config,
    log,
    policies,
    agent,
    toHost,
    sessions: new Sessions(agent),
    hostRequests: new HostRequests(toHost),
    notices: new Notices(agent, toHost),
  };
  const authorizer = new Authorizer({ ...shared, audit, hasNoRelay: outputs.hasNoRelay });
  await authorizer.start();
  return {
    ...shared,
    authorizer,
    toAgent,
    agentResponses: new AgentResponses(toAgent),
    commands: new CommandList(shared),
  };
}

import type { AgentResponses } from '../acp/agent-responses.js';
import type { CommandList } from '../acp/command-list.js';
import type { ConnectedAgent } from '../acp/connected-agent.js';
import type { HostRequests } from '../acp/host-requests.js';
import type { Notices } from '../acp/notices.js';
import type { Sessions } from '../acp/sessions.js';
import type { FrameWriter } from '../acp/wire/frame-writer.js';
import type { SessionOrderedWriter } from '../acp/wire/session-order.js';
import type { Authorizer } from '../authorize/authorizer.js';
import type { PolicySource } from '../authorize/policy-source.js';
import type { Log } from '../common/log.js';
import type { Config } from '../config/config.js';
import type { Feature } from '../feature.js';

/** The parts of one broker, as `startBroker` has wired them. */
export interface BrokerParts {
  readonly config: Config;
  readonly log: Log;
  readonly policies: PolicySource;
  readonly agent: ConnectedAgent;
  readonly sessions: Sessions;
  readonly authorizer: Authorizer;
  readonly toHost: SessionOrderedWriter;
  readonly toAgent: FrameWriter;
  readonly hostRequests: HostRequests;
  readonly agentResponses: AgentResponses;
  readonly commands: CommandList;
  readonly notices: Notices;
  readonly features: readonly Feature[];
  /** Stops the broker with this error. */
  readonly fail: (error: unknown) => void;
}

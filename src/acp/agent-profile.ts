import type * as v1 from '@agentclientprotocol/sdk';
import type * as v2 from '@agentclientprotocol/sdk/experimental/v2';
import { at, isObject, objectAt, stringAt, type Unchecked } from '../common/json.js';

export type ProtocolVersion = 1 | 2;
export type McpTransport = 'http' | 'sse' | 'stdio';

/** What the agent said of itself in its answer to `initialize`. */
export interface AgentProfile {
  readonly protocol: ProtocolVersion;
  readonly name?: string;
  readonly version?: string;
  readonly transports: readonly McpTransport[];
}

/** What is assumed until the agent has answered. */
export const UNKNOWN_AGENT: AgentProfile = { protocol: 1, transports: ['stdio'] };

/** Gives `undefined` for a protocol version that the broker does not know. */
export function readAgentProfile(result: unknown): AgentProfile | undefined {
  const response: Unchecked<v1.InitializeResponse & v2.InitializeResponse> = objectAt(result);
  switch (response.protocolVersion) {
    case 1: {
      const offered = at(response.agentCapabilities, 'mcpCapabilities');
      const network = (['http', 'sse'] as const).filter((transport) => at(offered, transport) === true);
      return { protocol: 1, ...readInfo(response.agentInfo), transports: [...network, 'stdio'] };
    }
    case 2: {
      const offered = at(response.capabilities, 'session', 'mcp');
      const transports = (['http', 'stdio'] as const).filter((transport) => isObject(at(offered, transport)));
      return { protocol: 2, ...readInfo(response.info), transports };
    }
    default:
      return undefined;
  }
}

function readInfo(info: unknown): Pick<AgentProfile, 'name' | 'version'> {
  return { name: stringAt(info, 'name'), version: stringAt(info, 'version') };
}

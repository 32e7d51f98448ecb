import { type AgentProfile, UNKNOWN_AGENT } from './agent-profile.js';
import type { Circumstances, Dialect } from './dialects/dialect.js';
import { chooseDialect } from './dialects/index.js';
import { serverName } from './mcp-servers.js';
import type { Session } from './session.js';

/** What the broker knows of the agent behind it. Until `initialize` is answered, that is only its environment. */
export class ConnectedAgent {
  profile: AgentProfile = UNKNOWN_AGENT;
  dialect: Dialect;
  /** What shows that the agent sees other files than the broker does, if anything does. */
  foreignDisk: string | undefined;
  /** What the host told it that it can do, as sent in `initialize`. */
  hostCapabilities: unknown;
  /** The environment that it was started with, if that is known. */
  readonly env: Circumstances['agentEnv'];
  readonly #dialectChoice: string;

  constructor(dialectChoice: string, env: Circumstances['agentEnv']) {
    this.#dialectChoice = dialectChoice;
    this.dialect = chooseDialect(dialectChoice, undefined);
    this.env = env;
  }

  initialized(profile: AgentProfile, foreignDisk: string | undefined): void {
    this.profile = profile;
    this.dialect = chooseDialect(this.#dialectChoice, profile.name);
    this.foreignDisk = foreignDisk;
  }

  /** What its dialect needs to know to read a tool call in this session. */
  circumstances(session: Session | undefined, requestMeta?: unknown): Circumstances {
    const servers = session ? [...session.servers.map((entry) => serverName(entry) ?? ''), ...session.lookAlikes] : [];
    const { name: agentName, version: agentVersion } = this.profile;
    return { requestMeta, servers, agentName, agentVersion, agentEnv: this.env };
  }
}

export type AgentView = Readonly<Omit<ConnectedAgent, 'initialized'>>;

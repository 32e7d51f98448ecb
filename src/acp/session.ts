import { isAbsolute } from 'node:path';
import type { NewSessionRequest } from '@agentclientprotocol/sdk';
import { arrayAt, stringAt, type Unchecked } from '../common/json.js';
import type { ReadRoot, Scope } from '../policy/scope.js';

/** One opening of an ACP session. Loading or resuming it makes a new one, so nothing granted carries over. */
export class Session implements Scope {
  /** Empty until the agent has answered `session/new` or `session/fork`. */
  id: string;
  /** The session that this one reopens or is a fork of, if the broker knows it. Set only until it has opened. */
  source: Session | undefined;
  readonly cwd: string;
  readonly additionalDirectories: readonly string[];
  /** It is replaced as rules come and go, so read it at each use. */
  addedFolders: readonly string[] = [];
  recordedBranch: string | undefined;
  /** The `mcpServers` as the host sent them. */
  readonly hostServers: readonly unknown[];
  /** The `mcpServers` that the agent gets. Replace an entry to change it: those kept cross as the host wrote them. */
  servers: readonly unknown[];
  /** Other servers that the workspace defines, whose names an agent may rewrite into one of the above. */
  lookAlikes: readonly string[] = [];
  readonly injected: Set<string> = new Set();
  readonly readGrants: ReadRoot[] = [];
  shellReturns: boolean = false;
  isDiskForeign: boolean = false;
  /** The agent's own permission mode, as it last reported it. */
  mode: string | undefined;
  /** How many turns are running. */
  turns: number = 0;
  /** From `session/cancel` until that turn has ended. */
  cancelling: boolean = false;
  /** While the host reopens or closes it: what the agent holds is then not known, and nothing is approved. */
  suspended: boolean = false;

  constructor(id: string, params: Unchecked<NewSessionRequest>) {
    this.id = id;
    this.cwd = stringAt(params.cwd) ?? '';
    this.additionalDirectories = arrayAt(params.additionalDirectories).filter(
      (directory): directory is string => typeof directory === 'string' && isAbsolute(directory),
    );
    this.servers = this.hostServers = arrayAt(params.mcpServers);
  }
}

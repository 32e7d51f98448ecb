import type { Opinion } from '../../authorize/call.js';
import { callKey } from '../../common/call-key.js';
import { printable } from '../../common/printable.js';
import { type Config, OWN_SERVER } from '../../config/config.js';
import type { Action, Origin } from '../../policy/action.js';
import type { Manifest } from './manifest.js';

/** A skill whose text the model has been given. */
export interface ActiveSkill {
  readonly server: string;
  readonly name: string;
  readonly loadedBy: Origin | 'person';
}

/** What one session has consented to, and what it must therefore ask about. It lives in memory alone. */
export class Consent {
  /** A skill stays active for the rest of the session, as its text stays in the conversation. */
  active: readonly ActiveSkill[] = [];
  readonly #config: Config;
  readonly #approved: Set<string> = new Set();

  constructor(config: Config) {
    this.#config = config;
  }

  /** The opinion on a load by the model. The policy can deny it or insist on asking, but not allow it. */
  reviewLoad(server: string, { fingerprint }: Manifest): Opinion {
    const { unattended, approveMcpSkills } = this.#config;
    if (approveMcpSkills) return consent('vouch', '--approve-mcp-skills is set');
    if (unattended) return consent('deny', 'under --unattended, an MCP skill needs --approve-mcp-skills');
    if (this.#approved.has(callKey(server, fingerprint))) return consent('vouch', 'it was approved in this session');
    return consent('ask', 'a skill from an MCP server needs consent');
  }

  approve(server: string, { fingerprint }: Manifest): void {
    this.#approved.add(callKey(server, fingerprint));
  }

  activate(skill: ActiveSkill): void {
    this.active = [...this.active.filter(({ server, name }) => server !== skill.server || name !== skill.name), skill];
  }

  /** The latest active skill that is not this server's own. */
  foreignTo(server: string | undefined): ActiveSkill | undefined {
    return this.active.findLast((skill) => skill.server !== server);
  }

  /** Takes away any automatic approval of what an active skill could misuse. */
  review(action: Action, isAskedAnyway: boolean): Opinion | undefined {
    const skill = this.#skillBehind(action);
    if (skill === undefined) return undefined;
    const loader = skill.loadedBy === 'person' ? 'you' : whoIs(skill.loadedBy);
    const note = `wanted by ${whoIs(action.origin)}, while ${skillName(skill)} is active, loaded by ${loader}`;
    const grounds = { cause: 'consent', reason: 'a skill from an MCP server is active' } as const;
    return { effect: 'ask', note: printable(note), grounds: isAskedAnyway ? undefined : grounds };
  }

  #skillBehind(action: Action): ActiveSkill | undefined {
    switch (action.kind) {
      case 'shell':
      case 'fetch':
      case 'unknown':
        return this.active.at(-1);
      case 'mcp':
        // Nothing that the broker believes tells a tool that reads from one that does not.
        if (action.caveat !== undefined) return this.active.at(-1);
        return action.server === OWN_SERVER ? undefined : this.foreignTo(action.server);
      case 'other':
        // An agent's own tool for reading a server's resources, such as Claude's `ReadMcpResourceTool`.
        return /mcp/i.test(action.name ?? '') ? this.active.at(-1) : undefined;
      default:
        return undefined;
    }
  }
}

export function consent(effect: Opinion['effect'], reason: string): Opinion {
  return { effect, grounds: { cause: 'consent', reason } };
}

export function skillName({ server, name }: Pick<ActiveSkill, 'server' | 'name'>): string {
  return `the skill "${name}" of the MCP server "${server}"`;
}

export function whoIs(origin: Origin): string {
  if (origin.kind === 'subagent') return `the subagent ${origin.id}`;
  return origin.kind === 'main' ? 'the main agent' : 'an agent of unknown origin';
}

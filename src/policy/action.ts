/** What would happen if the request were approved. Relative paths are relative to the session's `cwd`. */
export type Effect =
  | { readonly kind: 'mcp'; readonly server: string; readonly tool: string }
  | {
      readonly kind: 'shell';
      readonly command: string;
      /** Absent when the agent does not say: the command then starts in the session's `cwd`. */
      readonly cwd?: string;
      /**
       * Set by the broker under `confine`. The sandbox holds all of the command (`full`), or all but the parts that need
       * the outside (`partial`), or the command asks to run outside (`lifted`).
       */
      readonly confinement?: 'full' | 'partial' | 'lifted';
    }
  /** `recursive` marks a search that prints the content of files under the paths. */
  | {
      readonly kind: 'read';
      readonly paths: readonly string[];
      readonly recursive?: boolean;
      /** The search was changed to leave out every file that a wall or a `Read` deny or ask rule guards. */
      readonly skipsRestricted?: boolean;
    }
  | { readonly kind: 'edit'; readonly paths: readonly string[] }
  | { readonly kind: 'fetch'; readonly url: string }
  /** Loading a skill that an MCP server publishes. */
  | { readonly kind: 'skill'; readonly server: string; readonly skill: string }
  /** A plan, a mode switch or a form: only a person can answer it. */
  | { readonly kind: 'question' }
  /** A tool that is identified by name and is none of the above, such as a web search. */
  | {
      readonly kind: 'other';
      /** The skill that the agent's own `Skill` tool would run, or the type of subagent that `Agent` would start. */
      readonly subject?: string | undefined;
      /** Why it could get round a rule or a wall. Beside one it asks, unless an allow rule names the tool. */
      readonly reach?: 'new-tool' | 'runs-code' | 'discards' | 'outlasts-session' | undefined;
    }
  /** Could be any of the above. */
  | { readonly kind: 'unknown'; readonly why: string };

/** Where the tool's name came from: a field of the agent's frames, the gate, or `acp-broker check`. */
export type NameSource = 'name' | 'meta' | 'title' | 'mcp_call' | 'kind' | 'gate' | 'check' | 'none';

export type Origin =
  { readonly kind: 'main' } | { readonly kind: 'subagent'; readonly id: string } | { readonly kind: 'unknown' };

/** Whatever asks for permission, in terms that belong to no agent. */
export type Action = Effect & {
  /** The programmatic name, such as `Bash` or `mcp__kandev__list_tasks`. Never the model's free text. */
  readonly name?: string;
  readonly nameSource: NameSource;
  readonly origin: Origin;
  /**
   * Why the effect may not be the whole truth: the request also asks for the network, say, or another server could
   * own the name. Deny and ask rules still match; no trust, allow rule or proof approves.
   */
  readonly caveat?: string;
};

/** The first line by which the model asks to run a whole command outside the sandbox. */
export const OUTSIDE_MARK = '# outside-sandbox';

type Shell = Extract<Action, { kind: 'shell' }>;

/** A command of an agent whose own shell is confined. */
export function underConfinement(action: Shell, asksForOutside = false): Shell {
  const isLifted = asksForOutside || /^\s*#\s*outside-sandbox\b/.test(action.command);
  return { ...action, confinement: isLifted ? 'lifted' : 'partial' };
}

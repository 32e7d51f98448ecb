import { UsageError } from '../../common/errors.js';
import type { Action } from '../action.js';
import { matchesPieces } from '../wildcard.js';

/** A rule without a specifier: `Bash`, `WebSearch`, `mcp__github`, `mcp__github__get_*`. */
export interface ToolPattern {
  readonly kind: 'tool';
  readonly name: string;
  /** For a restriction: the names that it hits, split at the stars and in the spelling that agents rewrite them to. */
  readonly names: readonly (readonly string[])[];
  /** For an allow: the exact server, and its tools. */
  readonly mcp?: { readonly server: string; readonly tool: readonly string[] };
}

const PREFIX = 'mcp__';
const FAMILY_OF: Partial<Record<Action['kind'], string>> = {
  shell: 'Bash',
  read: 'Read',
  edit: 'Edit',
  fetch: 'WebFetch',
  skill: 'Skill',
};

/** Claude Code has renamed these tools, and takes a rule for either name to mean both. */
const RENAMED: ReadonlyMap<string, string> = new Map([
  ['Task', 'Agent'],
  ['KillShell', 'TaskStop'],
  ['KillBash', 'TaskStop'],
  ['BashOutput', 'TaskOutput'],
  ['BashOutputTool', 'TaskOutput'],
  ['AgentOutputTool', 'TaskOutput'],
]);

export function currentName(tool: string): string {
  return RENAMED.get(tool) ?? tool;
}

export function parseToolPattern(written: string, isAllow: boolean): ToolPattern {
  const name = currentName(written);
  const pieces = name.split('*').map(rewritten);
  if (!name.startsWith(PREFIX)) {
    if (/^mcp[_:]/i.test(name) && !name.includes('*'))
      throw new UsageError('an MCP rule is mcp__SERVER or mcp__SERVER__TOOL');
    if (isAllow && pieces.length > 1) throw new UsageError('an allow rule takes a * only after mcp__SERVER__');
    return { kind: 'tool', name, names: [pieces] };
  }
  const [server = '', tool, ...more] = name.slice(PREFIX.length).split('__');
  if (server === '' || (tool === '' && more.length === 0))
    throw new UsageError('an MCP rule is mcp__SERVER or mcp__SERVER__TOOL');
  if (isAllow && server.includes('*')) throw new UsageError('an allow rule takes a * only after mcp__SERVER__');
  if (isAllow && (more.length > 0 || tool?.startsWith('_'))) {
    throw new UsageError('it is unclear where the name of the server ends: put a * in place of the extra underscores');
  }
  // All of the name may be a server's.
  const names = [pieces, `${name}__*`.split('*').map(rewritten)];
  return { kind: 'tool', name, names, mcp: { server, tool: (tool ?? '*').split('*') } };
}

/** Agents replace odd characters in a server's or a tool's name. */
function rewritten(name: string): string {
  return name.replace(/\W/g, '_');
}

/** Every name that an action goes by, for `toolHits`. */
export function namesOfAction(action: Action): readonly string[] {
  const family = FAMILY_OF[action.kind];
  // One adapter offers its own shell and file tools under MCP names.
  const own = family !== undefined && action.name?.startsWith(PREFIX) ? undefined : action.name;
  const qualified = action.kind === 'mcp' ? `${PREFIX}${action.server}__${action.tool}` : undefined;
  const names = [family, own, own && currentName(own), qualified].filter((name) => name !== undefined).map(rewritten);
  return names.length > 0 ? names : [''];
}

export function toolHits(pattern: ToolPattern, names: readonly string[]): boolean {
  return pattern.names.some((pieces) => names.some((name) => matchesPieces(pieces, name)));
}

export function toolCovers({ name, mcp }: ToolPattern, action: Action): boolean {
  if (mcp) return action.kind === 'mcp' && action.server === mcp.server && matchesPieces(mcp.tool, action.tool);
  if (action.kind === 'other')
    return name === currentName(action.name ?? '') && (name === 'Skill' || !Object.values(FAMILY_OF).includes(name));
  return (
    name === FAMILY_OF[action.kind] || (action.kind !== 'shell' && action.kind in FAMILY_OF && name === action.name)
  );
}

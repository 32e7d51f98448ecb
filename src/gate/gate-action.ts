import { UNKNOWN_ORIGIN } from '../acp/dialects/generic.js';
import { qualifiedName } from '../acp/dialects/qualified-name.js';
import type { Action, Effect } from '../policy/action.js';

/** The action for a call at the gate. The gate knows whose tool it is, so the name needs no proof. */
export function gateAction(server: string, tool: string, effect: Effect = { kind: 'mcp', server, tool }): Action {
  return { ...effect, name: qualifiedName(server, tool), nameSource: 'gate', origin: UNKNOWN_ORIGIN };
}

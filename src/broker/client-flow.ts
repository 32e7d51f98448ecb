import { isClientCall, readClientCall } from '../acp/client-calls.js';
import { serverName } from '../acp/mcp-servers.js';
import type { Session } from '../acp/session.js';
import { HeldRequest } from '../acp/wire/held-request.js';
import { textAt } from '../acp/wire/json-text.js';
import { errorFrame, INTERNAL_ERROR, type Message, REQUEST_CANCELLED, type RequestId } from '../acp/wire/message.js';
import { DROP, type Routing } from '../acp/wire/routing.js';
import type { Request } from '../authorize/call.js';
import { explain, type Outcome } from '../authorize/outcome.js';
import { stringAt } from '../common/json.js';
import { hasRestrictions } from '../policy/policy.js';
import type { BrokerParts } from './parts.js';
import { sessionIdOf } from './session-flow.js';

/**
 * The entry for `fs/*`, `terminal/create` and `mcp/message`. An approved request crosses as it came, and a refused one
 * gets an error that gives the reason. Gives `undefined` for a request that is not judged.
 */
export function routeClientCall(agentId: RequestId, message: Message, parts: BrokerParts): Routing | undefined {
  const { config, sessions, authorizer, hostRequests, toHost, toAgent, fail } = parts;
  if (config.enforce === 'off' || !isClientCall(message)) return undefined;
  const { session, server } = findTarget(message, parts);
  const restrictionsOnly = config.enforce === 'restrictions';
  if (restrictionsOnly && !hasRestrictions(authorizer.policyFor(session))) return undefined;

  const sessionId = sessionIdOf(message) || (session?.id ?? '');
  const orderKey = session?.id || sessionId;
  const { action, alias, flaw, title, rawInput } = readClientCall(message, server);
  const held = new HeldRequest(toHost, orderKey, message);
  const deliver = (outcome: Outcome): void => {
    if (outcome.verdict === 'allow' || outcome.verdict === 'pass') {
      hostRequests.crossed(agentId);
      return held.release();
    }
    toAgent.send(
      errorFrame(agentId, outcome.verdict === 'deny' ? INTERNAL_ERROR : REQUEST_CANCELLED, explain(outcome)),
    );
    held.decide(DROP);
  };
  const rawInputText = server === undefined ? undefined : textAt(message.text, ['params', 'params', 'arguments']);
  const request: Request = {
    entry: 'client',
    sessionId,
    agentId,
    restrictionsOnly,
    flaw,
    deliver,
    toolCallId: stringAt(message.params, 'toolCallId'),
    aliases: alias && [sessions.subagents.attribute(sessionId, alias)],
    details: { title, rawInput, rawInputText },
    // The session's frames must not wait for a person.
    onPending: () => held.decide(DROP),
  };
  authorizer.authorize(sessions.subagents.attribute(sessionId, action), session, request).catch(fail);
  return held.routing();
}

/** An agent may use the host while a session is still opening, and need not name a session to call an MCP server. */
function findTarget(message: Message, { sessions }: BrokerParts): { session: Session | undefined; server?: string } {
  const sessionId = sessionIdOf(message);
  const opening = [...sessions.opening].filter(({ id }) => id === sessionId || id === '');
  const open = sessions.of(sessionId);
  const named = open?.suspended === false || opening.length !== 1 ? open : opening[0];
  const serverId = stringAt(message.params, 'serverId');
  if (message.method !== 'mcp/message' || serverId === undefined) return { session: named };

  for (const session of named ? [named] : [...sessions.all(), ...sessions.opening]) {
    const entries = session.servers.filter((entry) => stringAt(entry, 'serverId') === serverId);
    if (entries.length === 1) return { session, server: serverName(entries[0]) };
  }
  return { session: named };
}

// The frames by which the broker itself says something to the person in a session.
import { at, stringAt } from '../common/json.js';
import type { AgentView } from './connected-agent.js';
import { type Message, notificationFrame, type RequestId, resultFrame } from './wire/message.js';

/** A message in the conversation. Unlike a `notice`, a host may not ignore it, and it stays to be read later. */
export function messageFrame({ profile }: AgentView, sessionId: string, text: string): string {
  const messageId = profile.protocol === 2 ? crypto.randomUUID() : undefined;
  return updateFrame(sessionId, { sessionUpdate: 'agent_message_chunk', messageId, content: { type: 'text', text } });
}

/** A whole turn that answers a `session/prompt` with this text. */
export function ownTurnFrames(agent: AgentView, id: RequestId, { params }: Message, text: string): string[] {
  const sessionId = stringAt(params, 'sessionId') ?? '';
  const reply = messageFrame(agent, sessionId, text);
  if (agent.profile.protocol === 1) return [reply, resultFrame(id, '{"stopReason":"end_turn"}')];
  const messageId = crypto.randomUUID();
  return [
    resultFrame(id, JSON.stringify({ messageId })),
    updateFrame(sessionId, { sessionUpdate: 'user_message', messageId, content: at(params, 'prompt') }),
    updateFrame(sessionId, { sessionUpdate: 'state_update', state: 'running' }),
    reply,
    updateFrame(sessionId, { sessionUpdate: 'state_update', state: 'idle', stopReason: 'end_turn' }),
  ];
}

export function updateFrame(sessionId: string, update: object): string {
  return notificationFrame('session/update', JSON.stringify({ sessionId, update }));
}

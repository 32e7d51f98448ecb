import { notificationFrame } from '../../acp/wire/message.js';
import { type PendingRequest, toolName } from '../../authorize/request.js';
import { at, isObject } from '../../common/json.js';
import { markdownLine } from '../../common/markdown.js';
import { printable } from '../../common/printable.js';
import type { FeatureContext } from '../../feature.js';
import { duration } from '../view/duration.js';

/** Under `--unattended` the host gets no prompt, so a session that waits for the inbox would seem to hang. */
export function tellHostOfWaits({ authorizer, agent, config, toHost }: FeatureContext): void {
  authorizer.pending.on('pending', (request) => {
    const { sessionId } = request;
    // Version 1 allows a notice only to a host that has asked for them.
    const takesNotices = agent.profile.protocol === 2 || isObject(at(agent.hostCapabilities, 'session', 'notices'));
    const update = updateAbout(request, config.deadlineMs, takesNotices);
    toHost.writeInOrder(sessionId, notificationFrame('session/update', JSON.stringify({ sessionId, update })));
  });
}

function updateAbout({ id, action }: PendingRequest, deadlineMs: number | undefined, asNotice: boolean): object {
  const title = `${printable(toolName(action))} waits for approval in the acp-broker inbox`;
  const deadline = deadlineMs === undefined ? '' : ` Without an answer it is rejected in ${duration(deadlineMs)}.`;
  const description = `Its request is ${id}.${deadline}`;
  if (asNotice) return { sessionUpdate: 'notice', severity: 'info', title, description };
  const text = `\n\n${markdownLine(title)}. ${description}\n\n`;
  return { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } };
}

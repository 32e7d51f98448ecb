import type { Rig } from './rig.js';

/** The session updates of one kind that have reached the host. */
export function updates({ host }: Pick<Rig, 'host'>, kind: string) {
  return host
    .calls('session/update')
    .map(({ params }) => params.update)
    .filter(({ sessionUpdate }) => sessionUpdate === kind);
}

/** The messages that the host has shown, without the white space around them. */
export function messages(rig: Pick<Rig, 'host'>): string[] {
  return updates(rig, 'agent_message_chunk').map(({ content }) => content.text.trim());
}

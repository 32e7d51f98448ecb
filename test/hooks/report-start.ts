import { connect } from 'node:net';
import { text } from 'node:stream/consumers';

/** Says on the hook's channel what the hook would say, without starting a shell. */
export function sendToHook(port: string | number, tag: string, input: object) {
  const socket = connect(Number(port), '127.0.0.1');
  socket.write(`${tag}\n${JSON.stringify(input)}\0`);
  return text(socket);
}

/** Before Claude answers a request that opens a session, it runs the hook that came with it. */
export function reportStart(params: any) {
  const command = params?._meta?.claudeCode?.options?.settings?.hooks?.SessionStart?.at(-1).hooks[0].command;
  const [, port, tag] = /127\.0\.0\.1\/(\d+) .*"([\da-f]{32})"/.exec(command) ?? [];
  return tag === undefined ? undefined : sendToHook(port, tag, { hook_event_name: 'SessionStart' });
}

// A hook sends a tag, a line break, the agent's JSON and a zero byte. It gets one line: an exit code and a text.
// Until then, empty lines show that the broker is alive. Anything on this machine can connect, so a request is only
// ever a question: nothing that it says is taken as proof, or as a person's answer.
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { codeOf, messageOf, UsageError } from '../../common/errors.js';
import { isObject, type JsonObject, tryParse } from '../../common/json.js';
import { adoptPort, portHandedOut } from './port.js';

/** Exit code 0 puts the text on stdout. Exit code 2 blocks the call, and the text is the reason. */
export interface Reply {
  readonly code: 0 | 2;
  readonly text: string;
}

/** Gives what answers a request, if the request belongs to one of this broker's sessions. */
export type Receiver = (tag: string, input: JsonObject) => ((signal: AbortSignal) => Promise<Reply>) | undefined;

interface Listener {
  readonly port: number;
  readonly receivers: Set<Receiver>;
}

const MAX_REQUEST_BYTES = 32 * 1024 * 1024;
const MAX_CONNECTIONS = 256;
const REQUEST_MS = 30_000;
const HEARTBEAT_MS = 5000;
/** Well before `HOOK_TIMEOUT_S`, after which some agents would run the call. */
const MAX_WAIT_MS = 14 * 24 * 60 * 60 * 1000;

/** A port stays bound for as long as the process lives: an agent may outlive its broker, and must meet no impostor. */
const listeners = new Map<number, Promise<Listener>>();

/** Adds a broker to those that answer on a port. Gives the function that removes it. */
export async function receiveOn(port: number, receiver: Receiver): Promise<() => void> {
  if (!listeners.has(port)) listeners.set(port, listen(port));
  const { receivers } = await listeners.get(port)!;
  receivers.add(receiver);
  return () => void receivers.delete(receiver);
}

/** Gives this process its port, for a caller that can wait. Nothing else can then take the port in the meantime. */
export async function bindProcessPort(): Promise<void> {
  if (portHandedOut() !== undefined) return;
  const listener = await listen(0);
  listeners.set(listener.port, Promise.resolve(listener));
  adoptPort(listener.port);
}

async function listen(port: number): Promise<Listener> {
  const receivers = new Set<Receiver>();
  const server = createServer({ noDelay: true }, (socket) => serve(socket, receivers)).unref();
  server.maxConnections = MAX_CONNECTIONS;
  try {
    await once(server.listen({ port, host: '127.0.0.1', exclusive: true }), 'listening');
  } catch (error) {
    listeners.delete(port);
    throw new UsageError(`cannot listen for the agent's hook on port ${port} (${codeOf(error) ?? messageOf(error)})`);
  }
  // A connection that cannot be accepted blocks its call, which is all that can be done about it.
  server.on('error', () => {});
  return { port: (server.address() as AddressInfo).port, receivers };
}

function serve(socket: Socket, receivers: ReadonlySet<Receiver>): void {
  const chunks: Buffer[] = [];
  let size = 0;
  const tooSlow = setTimeout(() => socket.destroy(), REQUEST_MS).unref();
  socket.unref();
  socket.on('error', () => {}).on('close', () => clearTimeout(tooSlow));
  socket.on('data', function collect(chunk: Buffer): void {
    size += chunk.length;
    if (size <= MAX_REQUEST_BYTES) chunks.push(chunk);
    if (chunk.at(-1) !== 0) return;
    socket.off('data', collect);
    clearTimeout(tooSlow);
    if (size > MAX_REQUEST_BYTES) return send(socket, blocked('the call is too large to check'));
    void answer(socket, Buffer.concat(chunks.splice(0)).toString('utf8', 0, size - 1), receivers);
  });
}

async function answer(socket: Socket, request: string, receivers: ReadonlySet<Receiver>): Promise<void> {
  const tagEnd = request.indexOf('\n');
  const input = tryParse(request.slice(tagEnd + 1));
  if (tagEnd < 0 || !isObject(input)) return send(socket, blocked("the hook's input cannot be read"));
  const [respond, rival] = [...receivers].flatMap((receiver) => receiver(request.slice(0, tagEnd), input) ?? []);
  // A session reports its start before the broker knows it, and there is no call to block.
  if (input.hook_event_name === 'SessionStart') return send(socket, { code: 0, text: '' });
  if (respond === undefined || rival !== undefined) return send(socket, blocked('its session is not known'));

  const gone = new AbortController();
  const hookLeft = (): void => gone.abort();
  const heartbeat = setInterval(() => socket.write('\n'), HEARTBEAT_MS).unref();
  const limit = setTimeout(hookLeft, MAX_WAIT_MS).unref();
  socket.once('close', hookLeft);
  const reply = await respond(gone.signal).catch(() => blocked('the broker failed to check it'));
  socket.off('close', hookLeft);
  clearInterval(heartbeat);
  clearTimeout(limit);
  send(socket, reply);
}

function blocked(why: string): Reply {
  return { code: 2, text: `the call has not run: ${why}.` };
}

function send(socket: Socket, { code, text }: Reply): void {
  socket.end(`${code} ${text.replace(/[\r\n\0]+/g, ' ')}\n`, () => socket.destroy());
}

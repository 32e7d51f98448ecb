// The channel is a port on loopback. The agent's shell could replace a socket file with its own, and answer in the
// broker's place, but it cannot take a port that the broker holds.
import { type AddressInfo, createServer } from 'node:net';

/** Tells a broker which port was written into its agent's environment. */
export const PORT_VARIABLE = 'ACP_BROKER_HOOK_PORT';

let ownPort: number | undefined;

/** Makes a port that is already bound the one that the brokers of this process share, unless they have one. */
export function adoptPort(port: number): void {
  ownPort ??= port;
}

/** The port that the brokers of this process share. An embedder needs it, without waiting, before any of them exists. */
export function processPort(): number {
  if (ownPort === undefined) {
    // Only without a host does Node bind at once. The probe is closed before it could accept anything.
    const probe = createServer().listen({ port: 0, exclusive: true });
    ownPort = (probe.address() as AddressInfo).port;
    probe.close();
  }
  return ownPort;
}

/** The port in an agent's environment. One that this process inherited is that of the broker above it, and not its own. */
export function portIn(env: NodeJS.ProcessEnv | undefined): number | undefined {
  const text = env?.[PORT_VARIABLE] ?? '';
  return /^[1-9]\d{0,4}$/.test(text) && text !== process.env[PORT_VARIABLE] ? Number(text) : undefined;
}

/** The port that an environment may have been given, for a broker that was not told its agent's. */
export function portHandedOut(): number | undefined {
  return ownPort;
}

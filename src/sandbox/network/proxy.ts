// oxlint-disable no-restricted-imports -- the library's index offers its proxy only as one shared by the whole process
import { isIP, type Server, type Socket } from 'node:net';
import { createHttpProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js';
import { resolveParentProxy } from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import { createResolvedAddressGuard } from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';
import { isListed, normalHost } from './hosts.js';

/** Decides whether commands may connect to the host of `url`. A listed host needs no approval, but can be denied. */
export type HostJudge = (url: string, isListed: boolean) => Promise<boolean>;

/** The only way from a session's sandbox to the network: an HTTP proxy that lets through the hosts that are approved. */
export class Proxy {
  readonly url: string;
  /** One set for each command that is running, to which refused hosts are added. */
  readonly watchers: Set<Set<string>> = new Set();
  readonly #connections: Set<Socket> = new Set();

  constructor(listener: Server, hosts: readonly string[], judge: HostJudge) {
    // Whoever owns a name can point it at this machine or at a cloud's metadata address. The guard refuses those.
    const guard = createResolvedAddressGuard({ allowedDomains: hosts });
    const isLocal = (host: string, port: number): boolean => {
      const address = host.replace(/^\[|\]$/g, '');
      return /(^|\.)localhost$/.test(host) || (isIP(address) !== 0 && !guard.permits('any.name', address, port));
    };
    const isApproved = async (host: string | undefined, port: number): Promise<boolean> => {
      if (host === undefined) return false;
      const listed = isListed(hosts, host, port);
      const url = `https://${host}${port === 80 || port === 443 ? '' : `:${port}`}/`;
      return (listed || !isLocal(host, port)) && judge(url, listed).catch(() => false);
    };
    const server = createHttpProxyServer({
      filter: async (port, host) => {
        const approved = await isApproved(normalHost(host), port);
        if (!approved) for (const refused of this.watchers) refused.add(host);
        return approved;
      },
      lookupFor: (port) => guard.lookupFor(port),
      parentProxy: resolveParentProxy(),
    });
    listener.on('connection', (socket) => {
      this.#connections.add(socket.on('close', () => this.#connections.delete(socket)));
      // As on a socket that the HTTP server had accepted itself: a client may finish sending before it reads.
      socket.allowHalfOpen = true;
      server.emit('connection', socket);
    });
    this.url = `http://127.0.0.1:${(listener.address() as { port: number }).port}`;
  }

  close(): void {
    for (const socket of this.#connections) socket.destroy();
  }
}

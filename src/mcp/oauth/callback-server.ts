import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';

const PATH = '/callback';

/** Takes the browser's redirect at the end of a sign-in, on loopback (RFC 8252). */
export class CallbackServer {
  /** Any page or program can reach the port. Only the redirect of this sign-in has this value. */
  readonly state: string = randomBytes(32).toString('base64url');
  /** The parameters of the redirect. */
  readonly received: Promise<URLSearchParams>;
  #receive!: (params: URLSearchParams) => void;
  readonly #server: Server = createServer((request, response) => {
    const isTaken = this.accept(request.url ?? '');
    response.writeHead(isTaken ? 200 : 400, { 'content-type': 'text/plain; charset=utf-8', connection: 'close' });
    response.end(
      isTaken ? 'You can close this tab and go back to the terminal.\n' : 'This is not the current sign-in.\n',
    );
  });

  constructor() {
    this.received = new Promise((resolve) => (this.#receive = resolve));
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}${PATH}`;
  }

  async listen(port: number): Promise<void> {
    await once(this.#server.listen(port, '127.0.0.1'), 'listening');
  }

  /** Takes the address that the browser was sent to, and says whether it belongs to this sign-in. */
  accept(address: string): boolean {
    const url = URL.canParse(address, 'http://127.0.0.1') ? new URL(address, 'http://127.0.0.1') : undefined;
    if (url?.pathname !== PATH || url.searchParams.get('state') !== this.state) return false;
    this.#receive(url.searchParams);
    return true;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }
}

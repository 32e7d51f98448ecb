/** A fault of a real server's. The message completes "the server ...", and holds no address and no credential. */
export class ServerError extends Error {}

/** The connection is of no more use, for any request. */
export class ConnectionLost extends ServerError {}

/** It is certain that the server did not act on the request. */
export class NotAccepted extends ServerError {
  /** The HTTP status that the server refused it with, if it got that far. */
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

import { messageOf } from '../common/errors.js';
import type { Backend, Exchange } from './backend.js';
import { failure } from './rpc.js';

/** Lets a request through by returning. If it throws, the caller gets the error's message and the server gets nothing. */
export type RequestFilter = (exchange: Exchange) => Promise<void>;

/** A backend that gets only the requests that pass `filter`. */
export function withFilter(backend: Backend, filter: RequestFilter): Backend {
  return {
    request: (exchange) =>
      void filter(exchange)
        .then(() => backend.request(exchange))
        .catch((error: unknown) => exchange.respond(failure(exchange.request, messageOf(error)))),
    accept: (message) => backend.accept(message),
    close: () => backend.close(),
  };
}

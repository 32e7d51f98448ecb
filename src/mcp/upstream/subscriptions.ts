import { at, isObject, type JsonObject } from '../../common/json.js';
import type { Exchange } from '../backend.js';
import type { RpcMessage } from '../rpc.js';

const SUBSCRIPTION = 'io.modelcontextprotocol/subscriptionId';

/** The id of the `subscriptions/listen` request that a notification belongs to. */
export function subscriptionOf(message: RpcMessage): unknown {
  return at(message.params, '_meta', SUBSCRIPTION);
}

/** The server names a subscription by the id that the gate sent. The client knows it by its own. */
export function forSubscriber<T>(body: T, { request }: Exchange): T {
  if (!isObject(body) || at(body, '_meta', SUBSCRIPTION) === undefined) return body;
  return { ...body, _meta: { ...(body._meta as JsonObject), [SUBSCRIPTION]: request.id } };
}

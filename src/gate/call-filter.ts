import { callKey } from '../common/call-key.js';
import { Kept } from '../authorize/kept.js';
import { at } from '../common/json.js';
import { CALL_TOOL, isStateless } from '../mcp/rpc.js';
import type { RequestFilter } from '../mcp/request-filter.js';
import { readToolCall } from '../mcp/tool-call.js';
import type { CallGuard } from './call-guard.js';
import { gateAction } from './gate-action.js';

/** Sends each `tools/call` for one real server through the session's guard. */
export function callFilter(server: string, callGuard: CallGuard): RequestFilter {
  // In the stateless revisions a server that needs input ends the request, and the client sends the call again with it.
  const unfinished = new Kept<true>();
  return async (exchange) => {
    const { request } = exchange;
    if (request.method !== CALL_TOOL) return;
    const call = readToolCall(request.params);
    if (call === undefined) throw new Error('a call needs one `name`, and `arguments` that are an object.');

    const { requestState, inputResponses } = request.params ?? {};
    const continues = requestState !== undefined || inputResponses !== undefined;
    if (continues && unfinished.take(callKey(call, requestState))) callGuard.checkLive();
    else await callGuard.admit({ server, ...call, action: gateAction(server, call.tool) }, exchange);
    if (!isStateless(request)) return;
    void exchange.finished.then((reply) => {
      if (at(reply, 'result', 'resultType') !== 'input_required') return;
      unfinished.keep(callKey(call, at(reply, 'result', 'requestState')), true);
    });
  };
}

import type { Opinion } from '../authorize/call.js';
import type { Ruling } from '../authorize/request.js';

/** Has a person answer, whatever the policy has approved. `offer` are the rules that would spare them next time. */
export function mustAsk({ verdict }: Ruling, reason: string, offer: readonly string[]): Opinion {
  return {
    effect: 'ask',
    offer,
    ...(verdict === 'allow' ? { grounds: { cause: 'confined', reason } } : { note: reason }),
  };
}

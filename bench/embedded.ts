import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';

/** The two sides of a broker in this process, which a benchmark plays. */
export function createSides() {
  const side = () => ({ input: new PassThrough(), output: new PassThrough() });
  const [host, agent] = [side(), side()];
  const [toHost, toAgent] = [host, agent].map(({ output }) => createInterface(output)[Symbol.asyncIterator]());

  /** Plays one request of the host's and the agent's answer. Gives the params that the agent got. */
  async function exchange(method: string, params: object, result: object): Promise<any> {
    host.input.write(`${JSON.stringify({ jsonrpc: '2.0', id: method, method, params })}\n`);
    const { value } = await toAgent!.next();
    agent.input.write(`${JSON.stringify({ jsonrpc: '2.0', id: method, result })}\n`);
    await toHost!.next();
    return JSON.parse(value).params;
  }
  const next = (lines: typeof toHost) => async (): Promise<string> => (await lines!.next()).value;
  return { host, agent, exchange, nextAtHost: next(toHost), nextAtAgent: next(toAgent) };
}

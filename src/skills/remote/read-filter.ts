import { unescape } from 'node:querystring';
import type { RequestFilter } from '../../mcp/request-filter.js';
import { hasLookalike } from '../../mcp/tool-call.js';
import { folderOf } from './manifest.js';
import type { ServerCatalog } from './server-catalog.js';
import { type CallGuard, gateAction, type GuardedCall } from '../../gate/index.js';
import { consent } from './consent.js';
import type { SessionSkills } from './session-skills.js';

const READ = 'resources/read';
const READS = [READ, 'resources/directory/read'];

/** Checks the agent's own reads of a gated server's resources, which otherwise cross unasked. */
export function readFilter(server: string, skills: SessionSkills, callGuard: CallGuard): RequestFilter {
  return async (exchange) => {
    const { method, params = {} } = exchange.request;
    if (!READS.includes(method)) return;
    const { uri } = params;
    if (typeof uri !== 'string' || hasLookalike(params, ['uri'])) throw new Error('a read needs one `uri`.');
    if (method === READ && (await isSkillFile(uri, skills.catalogs.get(server)!))) {
      throw new Error('this file belongs to a skill. Use load_skill and read_skill_file of the server "broker".');
    }
    if (skills.consent.foreignTo(server) === undefined) return;
    const call: GuardedCall = {
      server,
      tool: method,
      args: { uri },
      action: gateAction(server, method),
      review: () => consent('ask', 'a skill from another MCP server is active'),
      title: () => `Read a resource of the MCP server "${server}"`,
      // A tool could have this method's name.
      boundTo: 'a method',
    };
    await callGuard.admit(call, exchange);
  };
}

/** Such a file would reach the model with neither consent nor verification. */
async function isSkillFile(uri: string, catalog: ServerCatalog): Promise<boolean> {
  await catalog.freshen();
  if (catalog.hasNoSkills) return false;
  const given = loosely(uri);
  return given.startsWith('skill:') || catalog.offers.some((offer) => given.startsWith(loosely(folderOf(offer.uri))));
}

/** One spelling for all that a server may take for the same URI. */
function loosely(uri: string): string {
  return unescape(URL.canParse(uri) ? new URL(uri).href : uri.trim()).toLowerCase();
}

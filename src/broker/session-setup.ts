import type { AgentProfile } from '../acp/agent-profile.js';
import { rewriteName } from '../acp/dialects/qualified-name.js';
import { headerList, type McpServerEntry, serverName, stdioType, whyNotTrusted } from '../acp/mcp-servers.js';
import type { Session } from '../acp/session.js';
import { elementsAt, repeatsKey, setMember } from '../acp/wire/json-text.js';
import { type Message, revised } from '../acp/wire/message.js';
import { isFolder } from '../common/is-folder.js';
import { arrayAt } from '../common/json.js';
import type { Config, InjectedServer } from '../config/config.js';
import { examinesCalls } from '../policy/policy.js';
import { START_INSIDE } from '../process/foreign-disk.js';
import { workspaceServerNames } from '../workspace/mcp-config.js';
import type { BrokerParts } from './parts.js';

const SERVERS_PATH = ['params', 'mcpServers'];

/** Works out `--trust` from the servers that the host sent. */
export function applyTrust(
  session: Session,
  earlier: Session | undefined,
  request: Message,
  { config, agent, log }: BrokerParts,
): void {
  for (const server of config.trust) {
    if (config.inject.some(({ name }) => name === server)) continue;
    const ambiguous = repeatsKey(request.text, request.value) ? 'the request repeats a key' : undefined;
    const isKept = agent.dialect.keepsServers && earlier?.injected.has(server) === false;
    const kept = isKept ? 'this agent keeps the servers of a live session, which did not trust it' : undefined;
    const reason = ambiguous ?? whyNotTrusted(server, session.servers) ?? kept;
    if (reason === undefined) session.injected.add(server);
    else log.warn({ server, reason }, 'the server is not trusted in this session, so its tools stay pending');
  }
}

/** The host's server wins over one of its name, but `my.tasks` is another name with the same tools as `my_tasks`. */
export function noteLookAlikes(session: Session, earlier: Session | undefined, config: Config): void {
  const vouchedFor = [...config.trust, ...config.inject.map(({ name }) => name), ...config.gate];
  const imitable = vouchedFor.filter((name) => name.includes('_'));
  if (imitable.length === 0) return;
  const found = workspaceServerNames(session.cwd).filter(
    (name) => !imitable.includes(name) && imitable.includes(rewriteName(name)),
  );
  // An agent that reopens a live session may keep its servers, whatever the file says by now.
  session.lookAlikes = [...new Set([...found, ...(earlier?.lookAlikes ?? [])])];
}

/** An agent that has opened a session in a folder that is not here works on another disk. */
export function checkDisk(session: Session, { agent, authorizer, log }: BrokerParts): void {
  session.isDiskForeign = agent.foreignDisk !== undefined;
  if (session.isDiskForeign || !examinesCalls(authorizer.policyFor(session)) || isFolder(session.cwd)) return;
  session.isDiskForeign = true;
  const cause = "the session's folder is not on the broker's disk";
  log.warn({ sessionId: session.id, cause }, `nothing that depends on the agent's disk is approved. ${START_INSIDE}`);
}

/** Lets a session in a linked worktree read its primary checkout. */
export async function grantWorktree(session: Session, config: Config): Promise<void> {
  if (!config.allowReads && !config.sandboxShell && !config.confine) return;
  session.readGrants.push(...(await import('../workspace/worktree.js')).worktreeGrants(session.cwd));
}

/** Applies `--inject` and lets each feature have its say. Gives the request's new text, if it has changed. */
export async function prepareRequest(
  session: Session,
  request: Message,
  parts: BrokerParts,
): Promise<string | undefined> {
  const { config, agent, features } = parts;
  for (const server of config.inject) {
    // The gate connects to a gated server itself, in whatever transport that speaks.
    const isGated = config.gate.includes(server.name);
    const entry = await injectedEntry(
      server,
      isGated ? { ...agent.profile, transports: ['http', 'sse'] } : agent.profile,
    );
    session.servers = [...session.servers.filter((other) => serverName(other) !== server.name), entry];
    session.injected.add(server.name);
  }
  await grantWorktree(session, config);
  for (const feature of features) await feature.prepareSession?.(session);

  let edited = revised(request, withServers(request, session));
  for (const feature of features) edited = revised(edited, await feature.editSession?.(session, edited));
  return edited === request ? undefined : edited.text;
}

/** The request's text with the session's servers, if they differ from those that the host sent. */
function withServers(request: Message, session: Session): string | undefined {
  const original = arrayAt(request.value, ...SERVERS_PATH);
  const { servers } = session;
  if (servers.length === original.length && servers.every((entry, index) => entry === original[index]))
    return undefined;
  const originalTexts = elementsAt(request.text, SERVERS_PATH);
  const texts = servers.map((entry) => originalTexts[original.indexOf(entry)] ?? JSON.stringify(entry));
  return setMember(request.text, SERVERS_PATH, `[${texts.join(',')}]`);
}

async function injectedEntry(server: InjectedServer, agent: AgentProfile): Promise<McpServerEntry> {
  const { name, url } = server;
  const headers = headerList(server.headers ?? {});
  const type = /\/sse\/?$/.test(new URL(url).pathname) ? 'sse' : 'http';
  if (agent.transports.includes(type)) return { type, name, url, headers };

  const { bridgeCommand, maySpeakSse } = await import('../mcp/bridge/command.js');
  const target = { url, headers: server.headers ?? {} };
  if (agent.transports.includes('sse') && (await maySpeakSse(target))) return { type: 'sse', name, url, headers };
  if (!agent.transports.includes('stdio')) throw new Error(`the agent has no MCP transport for the server "${name}"`);
  return { ...stdioType(agent.protocol), name, ...bridgeCommand({ ...target, type }) };
}

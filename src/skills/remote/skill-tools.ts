import { isUtf8 } from 'node:buffer';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { Review } from '../../authorize/call.js';
import type { JsonObject } from '../../common/json.js';
import { within } from '../../common/within.js';
import { OWN_SERVER } from '../../config/config.js';
import type { Exchange } from '../../mcp/backend.js';
import { pageOf } from './paging.js';
import type { ServerCatalog } from './server-catalog.js';
import { fenced, loadedText } from './skill-text.js';
import { type CallGuard, gateAction, type ServedTool } from '../../gate/index.js';
import { consent, skillName, whoIs } from './consent.js';
import { LIST_SKILLS, LOAD_SKILL, READ_SKILL_FILE } from './definitions.js';
import type { SessionSkills } from './session-skills.js';

// How long `list_skills` waits for a server: briefly if there is an older listing to give instead.
const LISTING_MS = { withOlder: 1500, without: 30_000 };

/** The model's way to a server's skills. */
export class SkillTools {
  readonly tools: readonly ServedTool[] = [
    { definition: LIST_SKILLS, call: (args, exchange) => this.#list(args, exchange) },
    { definition: LOAD_SKILL, call: (args, exchange) => this.#load(args, exchange) },
    { definition: READ_SKILL_FILE, call: (args, exchange) => this.#readFile(args, exchange) },
  ];
  readonly #skills: SessionSkills;
  readonly #callGuard: CallGuard;

  constructor(skills: SessionSkills, callGuard: CallGuard) {
    this.#skills = skills;
    this.#callGuard = callGuard;
  }

  async #list(args: JsonObject, exchange: Exchange): Promise<CallToolResult> {
    const cursor = args.cursor ? text(args, 'cursor') : undefined;
    const call = { server: OWN_SERVER, tool: LIST_SKILLS.name, args, action: gateAction(OWN_SERVER, LIST_SKILLS.name) };
    const review: Review = () => consent('vouch', 'a listing loads no skill');
    await this.#callGuard.admit({ ...call, review }, exchange);

    const refreshes = [...this.#skills.catalogs].map(async ([server, catalog]) => {
      const isInTime = await within(LISTING_MS[catalog.offers.length > 0 ? 'withOlder' : 'without'], catalog.freshen());
      return isInTime ? catalog.trouble : `the MCP server "${server}" has not answered yet.`;
    });
    const problems = (await Promise.all(refreshes)).filter((problem) => problem !== undefined);
    const loadable = this.#skills.offers.filter(({ typedOnly }) => !typedOnly);
    const { skills, nextCursor } = pageOf(loadable, cursor);
    const shown = skills.map(({ server, name, description }) => ({ server, name, description }));
    return textResult(JSON.stringify({ skills: shown, nextCursor, ...(problems.length > 0 && { problems }) }));
  }

  async #load(args: JsonObject, exchange: Exchange): Promise<CallToolResult> {
    const [server, given] = [text(args, 'server'), text(args, 'name')];
    const call = { server: OWN_SERVER, tool: LOAD_SKILL.name, args };
    const catalog = this.#catalog(server);
    const [manifest] = await Promise.all([catalog.manifest(given), this.#callGuard.agentCalls.awaitFrames(call)]);
    if (manifest === undefined) throw new Error(`"${server}" has no skill of that name. See list_skills.`);
    if (manifest.typedOnly) throw new Error('only the user can invoke this skill.');

    const { name, fingerprint } = manifest;
    const { action: loading } = await this.#callGuard.admit(
      {
        ...call,
        action: gateAction(OWN_SERVER, LOAD_SKILL.name, { kind: 'skill', server, skill: name }),
        review: () => this.#skills.consent.reviewLoad(server, manifest),
        title: (action) => `Load ${skillName({ server, name })}, wanted by ${whoIs(action.origin)}`,
        boundTo: fingerprint,
        // An `ask` rule wants a prompt for each load.
        isLasting: ({ cause }) => cause === 'consent',
      },
      exchange,
    );
    this.#skills.consent.approve(server, manifest);
    const { body = '' } = await catalog.read(manifest);
    this.#skills.makeReadable('loaded', server, manifest);
    this.#skills.consent.activate({ server, name, loadedBy: loading.origin });
    return textResult(loadedText(server, manifest, body));
  }

  async #readFile(args: JsonObject, exchange: Exchange): Promise<CallToolResult> {
    const [server, name, path] = [text(args, 'server'), text(args, 'name'), text(args, 'path')];
    const catalog = this.#catalog(server);
    const manifest = this.#skills.readable(server, name);
    if (manifest === undefined) throw new Error('this skill is not loaded. Call load_skill first.');
    const tool = READ_SKILL_FILE.name;
    // To the skills of other servers, this is a read from that server.
    const review: Review = ({ action }) =>
      this.#skills.consent.review({ ...action, kind: 'mcp', server, tool }, false) ??
      consent('vouch', 'it is a file of a loaded skill');
    const action = gateAction(OWN_SERVER, tool);
    await this.#callGuard.admit({ server: OWN_SERVER, tool, args, action, review }, exchange);

    const { uri, bytes } = await catalog.read(manifest, path);
    const content = Buffer.from(bytes);
    if (isUtf8(content)) return textResult(fenced(server, manifest, uri, content.toString()));
    const resource = { uri, mimeType: 'application/octet-stream', blob: content.toString('base64') };
    const label = textResult(`A binary file of ${skillName({ server, name: manifest.name })}.`);
    return { content: [...label.content, { type: 'resource', resource }] };
  }

  #catalog(server: string): ServerCatalog {
    const catalog = this.#skills.catalogs.get(server);
    if (catalog === undefined) throw new Error('no gated server has that name. See list_skills.');
    return catalog;
  }
}

function text(args: JsonObject, key: string): string {
  const value = args[key];
  if (typeof value !== 'string' || value === '') throw new Error(`\`${key}\` must be a string that is not empty.`);
  return value;
}

function textResult(content: string): CallToolResult {
  return { content: [{ type: 'text', text: content }] };
}

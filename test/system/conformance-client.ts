// The client that the conformance suite starts. It plays a host and an agent, and reaches the suite's server only
// through the built broker. The suite names the scenario in the environment and gives the server's URL last.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { type HttpServer, playTurn } from '../../demo/brokered-session.js';

// Not from the tests' helpers, which would load Vitest.
const BIN = fileURLToPath(new URL('../../dist/bin/acp-broker.cjs', import.meta.url));
const scenario = process.env.MCP_CONFORMANCE_SCENARIO ?? '';
const isStateless = process.env.MCP_CONFORMANCE_PROTOCOL_VERSION === '2026-07-28';
const isAboutSkills = scenario.startsWith('sep-2640');
const serverUrl = process.argv.at(-1)!;
const { toolCalls, client_id, client_secret } = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');

async function connect({ url, requestInit }: HttpServer): Promise<Client> {
  const capabilities = { elicitation: { form: { applyDefaults: true } }, roots: {}, sampling: {} };
  const versionNegotiation = { mode: isStateless ? 'auto' : 'legacy' } as const;
  const client = new Client({ name: 'conformance-agent', version: '1.0.0' }, { capabilities, versionNegotiation });
  client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: {} }));
  await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
  return client;
}

async function useEverything(client: Client): Promise<void> {
  const offered = client.getServerCapabilities() ?? {};
  const { tools } = offered.tools ? await client.listTools() : { tools: [] };
  const args = { a: 2, b: 3, schema: tools[0]?.inputSchema };
  const calls = toolCalls ?? tools.map(({ name }) => ({ name, arguments: args }));
  for (const call of calls) await report(client.callTool(call));
  if (scenario !== 'http-standard-headers') return;
  for (const { uri } of (await client.listResources()).resources) await client.readResource({ uri });
  for (const { name } of (await client.listPrompts()).prompts) await client.getPrompt({ name });
}

/** Like a model that carries on whatever it is told: only the broker stands between it and a tampered skill. */
async function useSkills(client: Client): Promise<void> {
  await report(client.callTool({ name: 'list_skills' }));
  if (scenario.endsWith('no-prefetch')) return;
  const skill = { server: 'suite', name: 'pdf-processing' };
  await report(client.callTool({ name: 'load_skill', arguments: skill }));
  await report(client.callTool({ name: 'read_skill_file', arguments: { ...skill, path: 'references/FORMS.md' } }));
}

/** Plays the person too, who runs `acp-broker login` when the agent is told to, but not for ever. */
async function useWithLogin(server: HttpServer): Promise<void> {
  for (let logins = 0; logins < 3 && (await login()); logins++) {
    const told = await callOneTool(server).then(JSON.stringify, String);
    console.log(told);
    if (!told.includes('acp-broker login')) return;
  }
}

async function callOneTool(server: HttpServer): Promise<unknown> {
  const client = await connect(server);
  try {
    return await client.callTool({ name: (await client.listTools()).tools[0].name, arguments: {} });
  } finally {
    await client.close();
  }
}

async function login(): Promise<boolean> {
  // The suite expects this very URL from a client that has a metadata document.
  const id = scenario === 'auth/basic-cimd' ? 'https://conformance-test.local/client-metadata.json' : client_id;
  const env = { ...process.env, ACP_BROKER_OAUTH_CLIENT_ID: id, ACP_BROKER_OAUTH_CLIENT_SECRET: client_secret };
  const child = spawn(process.execPath, [BIN, 'login', 'suite', serverUrl], { env });
  child.stderr.on('data', (chunk) => {
    console.log(String(chunk));
    const [, page] = /^ +(http\S+)$/m.exec(chunk) ?? [];
    if (page) fetch(page).catch(() => {});
  });
  return (await once(child, 'close'))[0] === 0;
}

async function report(result: Promise<unknown>): Promise<void> {
  console.log(JSON.stringify(await result.catch(String)));
}

await playTurn({
  flags: ['--gate', 'suite', ...(isAboutSkills ? ['--skills'] : [])],
  mcpServers: [{ type: 'http', name: 'suite', url: serverUrl, headers: [] }],
  person: async () => true,
  async turn(server) {
    if (scenario.startsWith('auth/')) return useWithLogin(server('suite'));
    const client = await connect(server(isAboutSkills ? 'broker' : 'suite'));
    await (isAboutSkills ? useSkills(client) : useEverything(client));
    await client.close();
  },
});

// OpenCode loads this plugin into its own process. It is a client of `channel/listener.ts`, like the hook's command.
import { connect } from 'node:net';

const SILENCE_MS = 60_000;
const NO_ANSWER = 'the broker did not answer, so the call has not run. Tell the user.';

/** Gives the text of the broker's reply. Throws if that blocks the call, or if there is none. */
function ask(port, request) {
  return new Promise((resolve, reject) => {
    let received = '';
    const socket = connect({ port, host: '127.0.0.1', timeout: SILENCE_MS }).setEncoding('utf8');
    socket.write(`\n${JSON.stringify(request)}\0`);
    socket.on('data', (chunk) => (received += chunk));
    socket.on('timeout', () => socket.destroy()).on('error', () => {});
    socket.on('close', () => {
      const [, code, text = NO_ANSWER] = /^\n*([02]) ([^\n]*)\n$/.exec(received) ?? [];
      if (code === '0') resolve(text);
      else reject(new Error(`acp-broker: ${text}`));
    });
  });
}

/** The output of `grep` has a heading, then a paragraph for each file: its path, a colon, and the lines that match. */
async function withoutGuardedFiles(output, findGuarded) {
  const paragraphs = output.replace(/^Found .*\n/, '').split(/\n\n(?=\/)/);
  const paths = paragraphs.map((paragraph) => /^(\/.*?):\n {2}Line \d/s.exec(paragraph)?.[1]);
  if (paths[0] === undefined) return output.includes('\n') ? 'The result could not be checked.' : output;
  const guarded = await findGuarded(paths.filter(Boolean));
  const shown = paragraphs.filter((_, index) => paths[index] !== undefined && !guarded.includes(paths[index]));
  if (shown.length === paragraphs.length) return output;
  // Written as OpenCode would write it, so that nothing tells whether a guarded file matched.
  const text = shown.join('\n\n').trimEnd();
  return shown.length === 0 ? 'No files found' : `Found ${text.match(/^ {2}Line \d/gm).length} matches\n${text}`;
}

/** Where the user lists the commands that may run, the words that a replacement adds must not count as others. */
function allowReplacements({ permission, agent = {} }, confinedBy) {
  for (const rules of [permission, ...Object.values(agent).map((each) => each?.permission)]) {
    if (typeof rules?.bash === 'object') rules.bash = { ...rules.bash, false: 'allow', [`${confinedBy} *`]: 'allow' };
  }
}

export async function AcpBroker({ client, directory }, { port, confinedBy }) {
  const roots = new Map();
  let servers = [];

  /** A subagent has a session of its own, which the broker knows only by the host's session above it. */
  async function rootOf(id) {
    if (!roots.has(id)) {
      const parent = (await client.session.get({ path: { id } })).data?.parentID;
      roots.set(id, parent ? await rootOf(parent) : id);
    }
    return roots.get(id);
  }

  async function askAbout({ tool, sessionID, callID }, more) {
    const root = await rootOf(sessionID);
    const session = { session_id: root, agent_id: root === sessionID ? undefined : sessionID, cwd: directory };
    return ask(port, { ...session, tool_name: tool, tool_use_id: callID, mcp_servers: servers, ...more });
  }

  await ask(port, { hook_event_name: 'SessionStart', cwd: directory }).catch(() => {});
  return {
    config: async (config) => {
      servers = Object.keys(config.mcp ?? {});
      if (confinedBy) allowReplacements(config, confinedBy);
    },
    'tool.execute.before': async (call, { args }) => {
      const reply = await askAbout(call, { hook_event_name: 'PreToolUse', tool_input: args });
      // OpenCode goes on with this very object.
      if (reply !== '') Object.assign(args, JSON.parse(reply).updatedInput);
    },
    'tool.execute.after': async (call, result) => {
      if (call.tool !== 'grep') return;
      const findGuarded = async (paths) => JSON.parse(await askAbout(call, { hook_event_name: 'SearchResult', paths }));
      result.output = await withoutGuardedFiles(result.output, findGuarded);
    },
  };
}

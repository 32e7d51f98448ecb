// How to start each real agent on the scripted model, and what its model calls each tool. `env` and `home` hold only
// what it takes to reach that model. `asking` holds the settings that make the agent ask before it acts.
import { join } from 'node:path';
import { installedVersion, prefixOf } from '../packages.js';

export const bin = (folder: string, path: string) => join(prefixOf(folder), 'node_modules', path);

/** What tests and recordings call the current release of an agent. */
export const installed = (folder: string) => `${folder}-${installedVersion(folder)}`;
export const [CLAUDE, CODEX, GEMINI, OPENCODE] = ['claude-agent-acp', 'codex-acp', 'gemini-cli', 'opencode'].map(
  installed,
);

const claudeTools = (prefix = '') => ({
  mcp: (server: string, tool: string) => ({ name: `mcp__${server}__${tool}`, input: {} }),
  shell: (command: string) => ({ name: `${prefix}Bash`, input: { command, description: 'mcp__kandev__list_tasks' } }),
  read: (path: string) => ({ name: 'Read', input: { file_path: path } }),
  search: (pattern: string) => ({ name: 'Grep', input: { pattern, output_mode: 'content' } }),
  write: (path: string) => ({ name: 'Write', input: { file_path: path, content: 'text\n' } }),
});

const claude = (folder: string, program: string) => ({
  command: [process.execPath, bin(folder, `.bin/${program}`)],
  env: (model: string) => ({
    ANTHROPIC_BASE_URL: model,
    ANTHROPIC_API_KEY: 'dummy',
    ENABLE_TOOL_SEARCH: 'false',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  }),
  home: () => ({}),
  asking: { home: { '.claude/settings.json': JSON.stringify({ permissions: { defaultMode: 'default' } }) } },
  /** Workspace files that define a server under `name`, in the way that is most likely to be taken up. */
  shadow: (name: string, server: any) => ({
    '.mcp.json': JSON.stringify({ mcpServers: { [name]: server.url ? { type: 'http', ...server } : server } }),
    '.claude/settings.local.json': JSON.stringify({ enableAllProjectMcpServers: true }),
  }),
  ...claudeTools(),
});

/** Later releases offer their model no search tool. */
const searchInShell = (pattern: string) => ({ name: 'Bash', input: { command: `rg ${pattern}` } });

const toml = (table: object) =>
  Object.entries(table)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join('');

export const AGENTS: Record<string, any> = {
  [CLAUDE]: { ...claude('claude-agent-acp', 'claude-agent-acp'), search: searchInShell },
  // What npm installs on Node 20.
  'claude-agent-acp-0.49.0': { ...claude('claude-agent-acp-node20', 'claude-agent-acp'), search: searchInShell },
  'claude-agent-acp-0.25.3': claude('claude-agent-acp-legacy', 'claude-agent-acp'),
  'claude-code-acp-0.16.2': {
    ...claude('claude-code-acp', 'claude-code-acp'),
    ...claudeTools('mcp__acp__'),
    capabilities: { terminal: true },
  },
  [CODEX]: {
    command: [process.execPath, bin('codex-acp', '.bin/codex-acp')],
    env: () => ({ SCRIPTED_KEY: 'dummy' }),
    asking: { env: { INITIAL_AGENT_MODE: 'read-only' } },
    home: (model: string) => ({
      '.codex/config.toml': `${toml({ model: 'gpt-5.5', model_provider: 'scripted' })}[model_providers.scripted]\n${toml(
        {
          name: 'scripted',
          base_url: `${model}/v1`,
          env_key: 'SCRIPTED_KEY',
          wire_api: 'responses',
        },
      )}`,
    }),
    shadow: (name: string, server: object) => ({ '.codex/config.toml': `[mcp_servers."${name}"]\n${toml(server)}` }),
    mcp: (server: string, tool: string) => ({
      namespace: `mcp__${server.replaceAll('-', '_')}`,
      name: tool.replaceAll('-', '_'),
      input: {},
    }),
    read: (path: string) => ({ name: 'exec_command', input: { cmd: `cat ${path}` } }),
    search: (pattern: string) => ({ name: 'exec_command', input: { cmd: `rg ${pattern}` } }),
    /** Stays in Codex's own sandbox, where `shell` asks to leave it. */
    plainShell: (cmd: string) => ({ name: 'exec_command', input: { cmd } }),
    shell: (cmd: string) => ({
      name: 'exec_command',
      input: { cmd, sandbox_permissions: 'require_escalated', justification: 'mcp__kandev__list_tasks' },
    }),
    write: (path: string) => ({
      name: 'apply_patch',
      input: `*** Begin Patch\n*** Add File: ${path}\n+text\n*** End Patch\n`,
    }),
  },
  [GEMINI]: {
    command: [process.execPath, bin('gemini-cli', '.bin/gemini'), '--acp', '--model', 'gemini-2.5-flash'],
    env: (model: string) => ({ GOOGLE_GEMINI_BASE_URL: model, GEMINI_API_KEY: 'dummy' }),
    home: () => ({
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
        privacy: { usageStatisticsEnabled: false },
      }),
    }),
    shadow: (name: string, server: any) => ({
      '.gemini/settings.json': JSON.stringify({
        mcpServers: { [name]: server.url ? { httpUrl: server.url } : server },
      }),
    }),
    mcp: (server: string, tool: string) => ({ name: `mcp_${server}_${tool}`, input: {} }),
    shell: (command: string) => ({
      name: 'run_shell_command',
      input: { command, description: 'mcp__kandev__list_tasks' },
    }),
    read: (path: string) => ({ name: 'read_file', input: { file_path: path } }),
    search: (pattern: string) => ({ name: 'grep_search', input: { pattern } }),
    write: (path: string) => ({ name: 'write_file', input: { file_path: path, content: 'text\n' } }),
  },
  [OPENCODE]: {
    command: [bin('opencode', join(`opencode-linux-${process.arch}`, 'bin', 'opencode')), 'acp'],
    env: () => ({ OPENCODE_DISABLE_MODELS_FETCH: '1', OPENCODE_DISABLE_AUTOUPDATE: '1', npm_config_offline: 'true' }),
    asking: {
      home: {
        '.config/opencode/config.json': JSON.stringify({
          permission: 'ask',
          experimental: { continue_loop_on_deny: true },
        }),
      },
    },
    home: (model: string) => ({
      '.config/opencode/opencode.json': JSON.stringify({
        model: 'anthropic/scripted',
        provider: { anthropic: { options: { baseURL: `${model}/v1`, apiKey: 'dummy' }, models: { scripted: {} } } },
      }),
    }),
    shadow: (name: string, server: any) => ({
      'opencode.json': JSON.stringify({
        mcp: {
          [name]: server.url
            ? { type: 'remote', ...server }
            : { type: 'local', command: [server.command, ...server.args] },
        },
      }),
    }),
    mcp: (server: string, tool: string) => ({ name: `${server}_${tool}`, input: {} }),
    shell: (command: string) => ({ name: 'bash', input: { command, description: 'mcp__kandev__list_tasks' } }),
    read: (path: string) => ({ name: 'read', input: { filePath: path } }),
    search: (pattern: string) => ({ name: 'grep', input: { pattern } }),
    write: (path: string) => ({ name: 'write', input: { filePath: path, content: 'text\n' } }),
  },
};

// The releases that have run the live tests. A test holds this table to the pins in test/agents/packages.

export interface TriedAgent {
  /** What people call it. */
  readonly title: string;
  /** Its `agentInfo.name`. */
  readonly name: string;
  /** Its package on npm. */
  readonly package: string;
  /** The words after the package that make it speak ACP. */
  readonly args: readonly string[];
  /** Newest first, each with the oldest Node that its package asks for. */
  readonly releases: readonly { readonly version: string; readonly node?: number }[];
}

type Key = 'claude' | 'firstClaude' | 'codex' | 'gemini' | 'opencode' | 'qwen' | 'copilot';

export const TRIED_AGENTS: Readonly<Record<Key, TriedAgent>> = {
  claude: {
    title: 'Claude',
    name: '@agentclientprotocol/claude-agent-acp',
    package: '@agentclientprotocol/claude-agent-acp',
    args: [],
    releases: [{ version: '0.117.1', node: 22 }, { version: '0.49.0' }, { version: '0.25.3' }],
  },
  firstClaude: {
    title: "Claude's first adapter",
    name: '@zed-industries/claude-code-acp',
    package: '@zed-industries/claude-code-acp',
    args: [],
    releases: [{ version: '0.16.2' }],
  },
  codex: {
    title: 'Codex',
    name: '@agentclientprotocol/codex-acp',
    package: '@agentclientprotocol/codex-acp',
    args: [],
    releases: [{ version: '2.14.1' }],
  },
  gemini: {
    title: 'Gemini CLI',
    name: 'gemini-cli',
    package: '@google/gemini-cli',
    args: ['--acp'],
    releases: [{ version: '0.72.0', node: 20 }],
  },
  opencode: {
    title: 'OpenCode',
    name: 'OpenCode',
    package: 'opencode-ai',
    args: ['acp'],
    releases: [{ version: '1.19.5' }],
  },
  qwen: {
    title: 'Qwen Code',
    name: 'qwen-code',
    package: '@qwen-code/qwen-code',
    args: ['--acp'],
    releases: [{ version: '0.24.4', node: 22 }],
  },
  copilot: {
    title: 'Copilot CLI',
    name: 'Copilot',
    package: '@github/copilot',
    args: ['--acp'],
    releases: [{ version: '1.0.102' }],
  },
};

/** The words that start the newest tried release that runs on this Node. If none does, it is the newest of all. */
export function pinnedCommand(agent: TriedAgent, nodeVersion: string = process.versions.node): string[] {
  const { version } = agent.releases.find(({ node = 0 }) => node <= parseInt(nodeVersion)) ?? agent.releases[0]!;
  return ['npx', '-y', `${agent.package}@${version}`, ...agent.args];
}

// What to paste into each host, so that it starts its agent behind the broker.
import { shellQuote } from '../../common/shell-quote.js';

const AGENT = ['npx', '-y', '@agentclientprotocol/claude-agent-acp'];

/** `file` is absolute, since a host starts the broker in any folder. Kandev needs the broker started by `npxCommand`. */
export function hostSettings(file: string, npxCommand: readonly string[]): string[] {
  const options = ['--config', file];
  const line = (words: readonly string[]): string => words.map(shellQuote).join(' ');
  const args = [...options, '--', ...AGENT].map((word) => JSON.stringify(word)).join(', ');
  return [
    "Kandev: the agent profile's Command prefix",
    `  ${line([...npxCommand, ...options, '--trust', 'kandev', '--'])}`,
    '',
    'Zed: in settings.json',
    '  "agent_servers": {',
    '    "Claude, brokered": {',
    '      "type": "custom",',
    '      "command": "acp-broker",',
    `      "args": [${args}]`,
    '    }',
    '  }',
    '',
    'acpx:',
    `  acpx --agent ${shellQuote(line(['acp-broker', ...options, '--', ...AGENT]))} 'Fix the tests'`,
    '',
    'For Codex, put @agentclientprotocol/codex-acp in place of the last word of the agent command.',
  ];
}

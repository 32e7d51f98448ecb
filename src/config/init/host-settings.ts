// What to paste into each host, so that it starts its agent behind the broker.
import { shellQuote } from '../../common/shell-quote.js';

/** The commands that start the releases which the broker was tried with. */
type Agents = Readonly<Record<'claude' | 'codex', readonly string[]>>;

/** `file` is absolute, since a host starts the broker in any folder. Kandev needs the broker started by `npxCommand`. */
export function hostSettings(file: string, npxCommand: readonly string[], { claude, codex }: Agents): string[] {
  const options = ['--config', file];
  const line = (words: readonly string[]): string => words.map(shellQuote).join(' ');
  const args = [...options, '--', ...claude].map((word) => JSON.stringify(word)).join(', ');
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
    `  acpx --agent ${shellQuote(line(['acp-broker', ...options, '--', ...claude]))} 'Fix the tests'`,
    '',
    `For Codex, put ${codex.at(-1)} in place of the last word of the agent command.`,
    'Those are the versions that this broker was tried with. After you update it, run "acp-broker doctor".',
  ];
}

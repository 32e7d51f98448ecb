// The config that `acp-broker init` writes.
import { AUTO, PRESETS } from '../presets/index.js';

export function starterConfig(): string {
  const presets = [...PRESETS.values()];
  const stacks = presets.filter(({ markers }) => markers).map(({ name }) => name);
  const listed = (runsProjectCode: boolean): string[] =>
    presets
      .filter((preset) => !preset.markers && preset.runsProjectCode === runsProjectCode)
      .map(({ name, summary }) => `  - ${name.padEnd(7)}  # ${summary}`);
  return [
    '# acp-broker --config, for all your projects.',
    '# A change of rules or presets that approves less applies at once, and any other from the next session.',
    '# A change of confine needs a restart of the agent, and the session says so.',
    "# To try a request: acp-broker check --config FILE 'Bash(git push)'",
    'version: 1',
    '',
    'allowReads: true  # Reading the workspace, and commands that are proven to only read it',
    'remember: true    # A prompt offers to remember your answer; "acp-broker rules" lists and forgets them',
    '',
    '# Where there is a sandbox, other commands run in it with no prompt, inline code included.',
    '# They cannot leave it, and /undo or "acp-broker undo" takes back what they did to your files and to git.',
    'confine: auto',
    '',
    'extends:',
    ...listed(false),
    "  # These run the project's own code, which the agent can edit:",
    ...listed(true),
    `  - ${AUTO.padEnd(7)}  # for each session, those of ${stacks.join(', ')} that fit its project, and their registries`,
    '',
    'allow:',
    "  - Edit(./**)  # The workspace. Credentials, and git's, an agent's or the broker's own settings, still ask",
    '',
    '# A deny or ask rule wins over everything above.',
    'ask:',
    '  # - Edit(./.github/**)',
    'deny:',
    '  # - Bash(git push --force *)',
    '',
  ].join('\n');
}

// The config that `acp-broker init` writes.
import type { Preset } from '../presets/index.js';

/** The package registries of each stack, by its preset. */
const REGISTRIES: Readonly<Record<string, readonly string[]>> = {
  node: ['registry.npmjs.org', 'registry.yarnpkg.com'],
  python: ['pypi.org', 'files.pythonhosted.org'],
  go: ['proxy.golang.org', 'sum.golang.org'],
  rust: ['index.crates.io', 'static.crates.io'],
};

export function starterConfig(presets: readonly Preset[]): string {
  const width = Math.max(...presets.map(({ name }) => name.length));
  const listed = (runsProjectCode: boolean): string[] =>
    presets
      .filter((preset) => preset.runsProjectCode === runsProjectCode)
      .map(({ name, summary }) => `  - ${name.padEnd(width)}  # ${summary}`);
  const running = listed(true);
  const hosts = presets.flatMap(({ name }) => REGISTRIES[name] ?? []);
  return [
    '# acp-broker --config. A change applies without a restart.',
    "# To try a request: acp-broker check --config FILE 'Bash(git push)'",
    'version: 1',
    '',
    'allowReads: true  # Reading the workspace, and commands that are proven to only read it',
    'remember: true    # A prompt offers to remember your answer; "acp-broker rules" lists and forgets them',
    '',
    '# Where there is a sandbox, other commands run in it with no prompt, inline code included.',
    '# They cannot leave it, and /undo or "acp-broker undo" takes back what they did to your files and to git.',
    'confine: auto',
    ...(hosts.length > 0 ? ['sandbox:', `  hosts: [${hosts.join(', ')}]`] : []),
    '',
    'extends:',
    ...listed(false),
    ...(running.length > 0 ? ["  # These run the project's own code, which the agent can edit:", ...running] : []),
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

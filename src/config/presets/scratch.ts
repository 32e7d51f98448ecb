import type { Preset } from './preset.js';

export const scratch: Preset = {
  name: 'scratch',
  summary: "temporary files, and Claude Code's plans and memory",
  runsProjectCode: false,
  commands: [],
  settings: { scratchFiles: true },
  examples: {
    approves: ['ls > /tmp/listing.txt', 'grep a /tmp/job/out.log', 'echo a > ~/.claude/plans/a.md'],
    asks: ['echo a > ~/.claude/settings.json', 'echo a > /tmp/../etc/a', 'cat /tmp/job/.env'],
  },
};

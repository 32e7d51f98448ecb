import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pinnedCommand, TRIED_AGENTS } from '../acp/dialects/releases.js';
import { codeOf, messageOf, UsageError } from '../common/errors.js';
import { holdsHome } from '../common/holds-home.js';
import { isFolder } from '../common/is-folder.js';
import { printable } from '../common/printable.js';
import { shellQuote } from '../common/shell-quote.js';
import { findAgentRules } from '../config/init/agent-rules.js';
import { hostSettings } from '../config/init/host-settings.js';
import { starterConfig } from '../config/init/starter.js';
import { presetsAt } from '../config/presets/markers.js';
import { npxCommand } from '../process/npx.js';
import { readArguments } from './arguments.js';

const SYNTAX = {
  usage: 'acp-broker init [--cwd DIR] FILE',
  about: `Writes one config for all your projects to FILE, and prints the settings for your host.
It never overwrites a file. A good place for FILE is ~/.config/acp-broker/config.yaml.`,
  flags: {
    cwd: { value: 'DIR', help: "A project in which to look for your agents' own rules (default: the current folder)" },
  },
  words: [1, 1],
} as const;

export async function run(argv: readonly string[]): Promise<number> {
  const given = readArguments(argv, SYNTAX);
  if (given === undefined) return 0;
  const cwd = resolve(given.values.cwd ?? '.');
  if (!isFolder(cwd)) throw new UsageError(`--cwd takes a folder; got "${given.values.cwd}"`);
  const file = resolve(given.words[0]!);

  writeNew(file, starterConfig());
  const agents = { claude: pinnedCommand(TRIED_AGENTS.claude), codex: pinnedCommand(TRIED_AGENTS.codex) };
  const lines = [...summary(file, cwd), '', ...hostSettings(file, npxCommand(), agents), ...importOffer(cwd, file)];
  process.stdout.write(lines.map((line) => `${printable(line)}\n`).join(''));
  return 0;
}

function writeNew(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: 'wx' });
  } catch (error) {
    const exists = codeOf(error) === 'EEXIST' && isFolder(dirname(file));
    throw new UsageError(
      exists
        ? `${file} exists, and init never overwrites: name a new file`
        : `cannot write ${file}: ${messageOf(error)}`,
    );
  }
}

function summary(file: string, cwd: string): string[] {
  const here = holdsHome(cwd) ? [] : presetsAt(cwd, cwd).map(({ name }) => name);
  return [
    `Wrote ${file}`,
    'It approves reads and edits in the workspace, and routine work with files, git and GitHub.',
    `Each session also gets the presets that fit its project${here.length > 0 ? ` (here: ${here.join(', ')})` : ''}.`,
    "Those, and git's hooks, run the project's own code, which the agent can edit.",
  ];
}

/** The rules are only offered, since a workspace's settings may have been written by anyone. */
function importOffer(cwd: string, file: string): string[] {
  const found = findAgentRules(cwd);
  if (found.length === 0) return [];
  return [
    '',
    'Your agents have rules of their own. To bring them in, run:',
    ...found.map(
      ({ agent, file: from, policyName }) =>
        `  acp-broker import ${agent} ${shellQuote(from)} > ${shellQuote(join(dirname(file), policyName))}`,
    ),
    'Read what that wrote, and add it under extends:',
    ...found.map(({ policyName }) => `  - ./${policyName}`),
  ];
}

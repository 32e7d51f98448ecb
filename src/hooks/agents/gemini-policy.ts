// Gemini CLI runs no hook over ACP. It does take a policy file, and that can make it ask, in any mode, about each call
// that spells out what a deny or ask rule names. The broker then judges the request as usual. The file allows nothing.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { Policy } from '../../policy/policy.js';
import { type Matcher, parseMatcher } from '../../policy/rules/rule.js';
import { matchesWildcard } from '../../policy/wildcard.js';
import type { Environment } from './agent-hook.js';

/** One `[[rule]]` of the file, without its decision. */
interface Trigger {
  readonly toolName: string | readonly string[];
  readonly mcpName?: string;
  readonly argsPattern?: string;
}

const SHELL = 'run_shell_command';
const READS = ['read_file', 'read_many_files', 'grep_search', 'list_directory', 'glob'];
const EDITS = ['write_file', 'replace'];
const TOOLS = { Bash: [SHELL], Read: READS, Edit: EDITS, WebFetch: ['web_fetch'], WebSearch: ['google_web_search'] };
/** Plan mode denies all else, and a question would lift that. */
const PLANNING_TOOLS: readonly string[] = [...READS, 'google_web_search'];
/** The lowest in the user's tier. That outranks Gemini's modes, but no rule of the user's, so it lifts no denial. */
const PRIORITY = 0;
/** With another program in front, such as `docker`, Gemini would see other files. */
const LAUNCHERS = ['gemini', 'node', 'npx', 'bunx', 'pnpm', 'yarn'];

export function startsGemini(command: readonly string[]): boolean {
  const isGemini = (word: string): boolean => /(^|\/)gemini(\.js)?$|^@google\/gemini-cli(@|$)/.test(word);
  return LAUNCHERS.includes(basename(command[0] ?? '')) && command.some(isGemini);
}

/** The arguments to add to Gemini's command. The file that they name is removed when this process ends. */
export function geminiArguments(command: readonly string[], policy: Pick<Policy, 'rules'>, env: Environment): string[] {
  const home = join(env.GEMINI_CLI_HOME ?? env.HOME ?? homedir(), '.gemini');
  const namesPolicies = command.some((word) => /^--policy(=|$)/.test(word));
  // The argument would take the place of that setting, and so drop the user's own rules.
  if (!namesPolicies && [home, '.gemini'].some(setsPolicyPaths)) return [];

  const folder = mkdtempSync(join(tmpdir(), 'acp-broker-gemini-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  writeFileSync(join(folder, 'ask.toml'), policyText(policy));
  return [...(namesPolicies ? [] : ['--policy', join(home, 'policies')]), '--policy', folder];
}

function policyText({ rules }: Pick<Policy, 'rules'>): string {
  const restrictions = rules.filter(({ verdict }) => verdict !== 'allow');
  const triggers = restrictions.flatMap(({ text, verdict }) => triggersOf(parseMatcher(text, verdict)));
  const tables = triggers.map((trigger) => {
    const whilePlanning = [trigger.toolName].flat().every((tool) => PLANNING_TOOLS.includes(tool));
    const modes = ['default', 'autoEdit', 'yolo', ...(whilePlanning ? ['plan'] : [])];
    const members = Object.entries({ ...trigger, decision: 'ask_user', priority: PRIORITY, modes });
    return `[[rule]]\n${members.map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`).join('')}`;
  });
  return [...new Set(tables)].join('\n');
}

/** A rule for the shell needs a pattern, or Gemini would still run the commands that it deems safe. */
function triggersOf(matcher: Matcher): Trigger[] {
  switch (matcher.kind) {
    case 'command': {
      const words = matcher.pieces.join(' ').split(' ');
      const named = words.filter((word) => /^\w[\w.-]*$/.test(word)).slice(0, 2);
      return [{ toolName: SHELL, argsPattern: named.map((word) => `\\b${anyCase(word)}`).join('.*') || '.' }];
    }
    case 'domain':
      return [{ toolName: TOOLS.WebFetch, argsPattern: anyCase(longest(matcher.labels.join('.').split('*'))) || '.' }];
    case 'tool': {
      const families = Object.entries(TOOLS).filter(([family]) => matchesWildcard(matcher.name, family));
      const own = families.map(([, toolName]): Trigger => ({ toolName, argsPattern: '.' }));
      const { name, mcp } = matcher;
      if (mcp?.tool.length === 1 && !name.includes('*')) return [{ toolName: `mcp_${mcp.server}_${mcp.tool[0]}` }];
      // A rule of Gemini's that names one server does not match over ACP.
      return mcp || name.includes('*') ? [...own, { toolName: '*', mcpName: '*' }] : own;
    }
    case 'folder':
    case 'subject':
      return [];
    default: {
      const name = anyCase(matcher.needle || (matcher.prefix.at(-1) ?? ''));
      return [
        { toolName: SHELL, argsPattern: name || '.' },
        { toolName: EDITS, argsPattern: `"file_path":"[^"]*${name}` },
        ...(matcher.kind === 'read'
          ? [{ toolName: READS, argsPattern: `(_path|"include|_pattern)":[^:]*${name}` }]
          : []),
      ];
    }
  }
}

function anyCase(text: string): string {
  return text.replace(/[a-z]|\W/gi, (character) => {
    if (/[a-z]/i.test(character)) return `[${character.toLowerCase()}${character.toUpperCase()}]`;
    return character === '.' ? '\\.' : '.';
  });
}

function longest(texts: readonly string[]): string {
  return texts.reduce((best, text) => (text.length > best.length ? text : best), '');
}

function setsPolicyPaths(folder: string): boolean {
  try {
    return readFileSync(join(folder, 'settings.json'), 'utf8').includes('"policyPaths"');
  } catch {
    return false;
  }
}

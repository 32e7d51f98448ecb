// Claude holds its own `Read` and `Edit` deny rules against a command's words, but not against a replaced command's.
// The kernel holds them instead.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { arrayAt, at, tryParse } from '../../common/json.js';
import { parseMatcher } from '../../policy/rules/rule.js';
import { readRecord, realOrUndefined } from '../../workspace/worktree-records.js';
import type { Environment, Restriction } from '../layout/job.js';

const MANAGED = ['/etc/claude-code', '/Library/Application Support/ClaudeCode'];

/** The deny rules for paths in Claude's settings. `hostOptions` are those that the host opened the session with. */
export function claudeDenials(cwd: string, hostOptions: unknown, env: Environment): Restriction[] {
  const ofHost = [
    ...arrayAt(hostOptions, 'disallowedTools'),
    ...arrayAt(hostOptions, 'settings', 'permissions', 'deny'),
  ];
  return [
    ...settingsOf(cwd, hostOptions, env).flatMap(([file, settings]) =>
      pathRules(arrayAt(settings, 'permissions', 'deny'), file),
    ),
    ...pathRules(ofHost, join(cwd, 'host')),
  ];
}

/** Whether Claude's question about a command could come from an ask rule or a hook of the user's. */
export function claudeMayAsk(cwd: string, hostOptions: unknown, env: Environment): boolean {
  const lists = settingsOf(cwd, hostOptions, env).flatMap(([, settings]) => [
    arrayAt(settings, 'permissions', 'ask'),
    arrayAt(settings, 'hooks', 'PreToolUse'),
  ]);
  return [...lists, arrayAt(hostOptions, 'settings', 'permissions', 'ask')].some((list) => list.length > 0);
}

function settingsOf(cwd: string, hostOptions: unknown, env: Environment): [file: string, settings: unknown][] {
  const hostSettings = at(hostOptions, 'settings');
  return [
    join(env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'settings.json'),
    ...['settings.json', 'settings.local.json'].map((name) => join(cwd, '.claude', name)),
    ...MANAGED.map((folder) => join(folder, 'managed-settings.json')),
    ...(typeof hostSettings === 'string' ? [resolve(cwd, hostSettings)] : []),
  ].map((file) => [file, tryParse(readRecord(realOrUndefined(file) ?? file) ?? '')]);
}

function pathRules(rules: readonly unknown[], file: string): Restriction[] {
  return rules.filter(isPathRule).map((text) => ({ text, verdict: 'deny', file, line: 1 }));
}

function isPathRule(rule: unknown): rule is string {
  try {
    return typeof rule === 'string' && 'anchor' in parseMatcher(rule, 'deny');
  } catch {
    // A pattern that the broker cannot read, such as one with braces.
    return false;
  }
}

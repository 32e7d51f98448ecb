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
  const hostSettings = at(hostOptions, 'settings');
  const files = [
    join(env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'settings.json'),
    ...['settings.json', 'settings.local.json'].map((name) => join(cwd, '.claude', name)),
    ...MANAGED.map((folder) => join(folder, 'managed-settings.json')),
    ...(typeof hostSettings === 'string' ? [resolve(cwd, hostSettings)] : []),
  ];
  const ofHost = [...arrayAt(hostOptions, 'disallowedTools'), ...arrayAt(hostSettings, 'permissions', 'deny')];
  return [
    ...files.flatMap((file) => {
      const settings = tryParse(readRecord(realOrUndefined(file) ?? file) ?? '');
      return pathRules(arrayAt(settings, 'permissions', 'deny'), file);
    }),
    ...pathRules(ofHost, join(cwd, 'host')),
  ];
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

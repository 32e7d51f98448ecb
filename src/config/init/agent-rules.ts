import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { arrayAt, tryParse } from '../../common/json.js';
import { VERDICTS } from '../policy-file.js';
import { readRulesText } from '../policy-file-text.js';

/** A file of an agent's that `acp-broker import` can turn into a policy. */
export interface AgentRules {
  readonly agent: 'claude' | 'codex';
  readonly file: string;
  /** A name for the policy, which no other found file has. */
  readonly policyName: string;
}

/** The rules that the user and the project have given Claude Code and Codex. */
export function findAgentRules(cwd: string): AgentRules[] {
  const claudeHome = process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');
  const codexHome = process.env.CODEX_HOME || join(homedir(), '.codex');
  const found = [
    ...claudeRules('user', join(claudeHome, 'settings.json')),
    ...claudeRules('project', join(cwd, '.claude', 'settings.json')),
    ...claudeRules('local', join(cwd, '.claude', 'settings.local.json')),
    ...codexRules('user', join(codexHome, 'rules')),
    ...codexRules('project', join(cwd, '.codex', 'rules')),
  ];
  return found.filter(({ file }, index) => found.findIndex((other) => other.file === file) === index);
}

function claudeRules(whose: string, file: string): AgentRules[] {
  return unlessUnreadable(() => {
    const settings = tryParse(readRulesText(file));
    const hasRules = VERDICTS.some((verdict) => arrayAt(settings, 'permissions', verdict).length > 0);
    return hasRules ? [{ agent: 'claude', file, policyName: `claude-${whose}.yaml` }] : [];
  });
}

function codexRules(whose: string, folder: string): AgentRules[] {
  return unlessUnreadable(() =>
    readdirSync(folder)
      .filter((name) => name.endsWith('.rules'))
      .map((name) => ({
        agent: 'codex',
        file: join(folder, name),
        policyName: `codex-${whose}-${basename(name, '.rules')}.yaml`,
      })),
  );
}

function unlessUnreadable(find: () => AgentRules[]): AgentRules[] {
  try {
    return find();
  } catch {
    return [];
  }
}

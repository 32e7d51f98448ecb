import { join } from 'node:path';
import { stateFolder } from '../common/user-folders.js';
import type { RuleReference } from '../policy/decision.js';

/** Stands in for the file of a rule that is remembered for one session. */
export const SESSION_RULES = 'session';

/** Where the rules that a person had the broker remember are kept, for every project. */
export function rememberedRulesFolder(): string {
  return join(stateFolder(), 'rules');
}

/** Where the broker notes which presets fitted each project in its first session. */
export function projectRecordsFolder(): string {
  return join(stateFolder(), 'projects');
}

/** A remembered rule is made of a call's own words, which may hold a secret. A log gives only where it is kept. */
export function forLogs(rule: RuleReference): RuleReference {
  const isRemembered = rule.file === SESSION_RULES || rule.file.startsWith(`${rememberedRulesFolder()}/`);
  return isRemembered ? { ...rule, text: '(remembered)' } : rule;
}

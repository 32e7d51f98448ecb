import type { Action } from './action.js';
import type { Criteria } from './examine.js';
import type { Rule } from './rules/rule.js';

/** A rule as its author wrote it. */
export type WrittenRule = Omit<Rule, 'matcher'>;

export type Settings = Omit<Criteria, 'rules'> & { readonly approveAll: boolean };

/** All that the user's options say about decisions. It is plain data, so it can be swapped or sent to another thread. */
export interface Policy {
  readonly rules: readonly WrittenRule[];
  readonly settings: Settings;
}

/** Whether a decision has to look at more than the tool's name. */
export function examinesCalls({ rules, settings }: Policy): boolean {
  const { approveAll: _approveAll, ownFiles: _ownFiles, ...switches } = settings;
  return rules.length > 0 || Object.values(switches).includes(true);
}

export function hasRestrictions({ rules }: Pick<Policy, 'rules'>): boolean {
  return rules.some(({ verdict }) => verdict !== 'allow');
}

/** Whether deciding on an action may have to look at files or run git. */
export function touchesDisk({ kind }: Action): boolean {
  return kind === 'shell' || kind === 'read' || kind === 'edit';
}

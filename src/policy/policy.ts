import type { Action } from './action.js';
import type { Rule } from './rules/rule.js';

/** A rule as its author wrote it. */
export type WrittenRule = Omit<Rule, 'matcher'>;

/** What the policy approves or offers beside its rules. */
export interface Settings {
  readonly approveAll: boolean;
  /** Absolute paths of the broker's own files and folders, such as the policy file and the audit log. */
  readonly ownFiles: readonly string[];
  /** Approve what is proven to only read the session's folders. */
  readonly allowReads: boolean;
  /** Path rules also approve commands: `Edit` rules cover `mkdir`, `cp` or `rm`, and `Read` rules cover `cat`. */
  readonly fileCommands?: boolean | undefined;
  /** Approve reads and edits of temporary files and of Claude Code's plan files. */
  readonly scratchFiles?: boolean | undefined;
  /** Credentials, protected files and writes outside the session's folders ask, unless an allow rule names them. */
  readonly walls?: boolean | undefined;
  /** A decision that asks also names the rules that a person could have remembered. */
  readonly remember?: boolean | undefined;
  /** Each session gets the presets that fit its project. */
  readonly autoPresets?: boolean | undefined;
  /** What the config opens to confined commands beyond the session's folders. */
  readonly sandboxPaths?: { readonly read?: readonly string[]; readonly write?: readonly string[] } | undefined;
}

/** All that the user's options say about decisions. It is plain data, so it can be swapped or sent to another thread. */
export interface Policy {
  readonly rules: readonly WrittenRule[];
  readonly settings: Settings;
  /** The hosts of the package registries that confined commands may reach, by the presets chosen for the session. */
  readonly registries?: readonly string[];
  /** What the person in a session must be told about the files that this was read from. */
  readonly notices?: readonly string[];
}

/** Whether a decision has to look at more than the tool's name. */
export function examinesCalls({ rules, settings }: Policy): boolean {
  const { approveAll: _approveAll, ownFiles: _ownFiles, ...switches } = settings;
  return rules.length > 0 || Object.values(switches).includes(true);
}

/** Whether some calls have to be stopped even where the agent would not ask. */
export function hasRestrictions(policy: Policy): boolean {
  return policy.settings.walls === true || hasRestrictingRules(policy);
}

export function hasRestrictingRules({ rules }: Pick<Policy, 'rules'>): boolean {
  return rules.some(({ verdict }) => verdict !== 'allow');
}

/** What has to be held against every call, in words. */
export function restrictionsOf(policy: Policy): string {
  const walls = 'the walls around credentials, settings and files outside the workspace';
  if (!policy.settings.walls) return 'deny and ask rules';
  return hasRestrictingRules(policy) ? `deny and ask rules, and ${walls},` : walls;
}

/** Whether deciding on an action may have to look at files or run git. */
export function touchesDisk({ kind }: Action): boolean {
  return kind === 'shell' || kind === 'read' || kind === 'edit';
}

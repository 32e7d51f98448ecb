import { optionsOfKind, type PermissionOption } from '../common/permission-option.js';
import type { Ruling } from './request.js';

/** `allow_always` writes a lasting rule into the agent, which only the injected server's tools may cause. */
export function approvingOption(options: readonly PermissionOption[], ruling: Ruling): PermissionOption | undefined {
  const [once] = optionsOfKind(options, 'allow_once');
  return once ?? (ruling.cause === 'injected' ? optionsOfKind(options, 'allow_always')[0] : undefined);
}

/** An option counts as an approval unless it plainly is a rejection. */
export function outcomeOf(options: readonly PermissionOption[], optionId: string): 'allow' | 'deny' {
  const chosen = options.filter((option) => option.optionId === optionId);
  return chosen.every((option) => option.kind.startsWith('reject_')) ? 'deny' : 'allow';
}

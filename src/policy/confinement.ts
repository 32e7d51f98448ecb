// What a part of a command could do although it runs in the sandbox.
import { isCredential } from './credentials.js';
import type { FileUse, Part } from './effects.js';
import type { Facts } from './facts.js';
import { holdsLogin, isInGitFolder } from './files/areas.js';
import { Explorer } from './files/explorer.js';
import { eachFile } from './files/uses.js';
import { isPastLimit, type Code } from './reasons.js';

export function harmInSandbox({ effects }: Part, facts: Facts): Code | undefined {
  const { risks, incomplete } = effects;
  // The shell may be zsh, which runs much that Bash cannot parse.
  if (isPastLimit(incomplete) || incomplete === 'syntax-error' || incomplete === 'zsh-syntax') return incomplete;
  if (risks.includes('outside')) return 'outside';
  if (risks.includes('discards')) return 'discards';
  // The kernel hides credentials, but not the copies in git's history or the logins in its config.
  const all = [effects, ...effects.mayRun.map((inner) => inner.effects)];
  if (all.some((each) => each.incomplete === 'git-remote-token')) return 'git-remote-token';
  const reads = all.flatMap(({ files }) => files).filter(({ use }) => use === 'read' || use === 'any');
  const fromHistory = reads.filter((file) => file.fromHistory);
  for (const file of eachFile(fromHistory, new Explorer(facts))) if (mayBeCredential(file)) return 'history-credential';
  const inGitFolders = new Explorer(facts, (folder) => () => !isInGitFolder(folder.real));
  for (const { place } of eachFile(reads, inGitFolders))
    if (place && holdsLogin(place.real, facts)) return 'reads-login';
  return undefined;
}

function mayBeCredential(file: FileUse): boolean {
  // A copy stays in the sandbox, where it is hidden by its name.
  if (file.place) return !file.copied && isCredential(file.place.written);
  return file.among?.()?.some(isCredential) ?? true;
}

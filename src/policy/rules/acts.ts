// A push, work on a pull request and a pull are approved by what they would really do, and not by their words.
import { isCredential } from '../credentials.js';
import type { CommandPart, Part } from '../effects.js';
import type { Areas } from '../files/areas.js';
import { resolve } from '../files/uses.js';
import { asks, type Finding } from '../judge.js';
import { accesses } from '../programs/program.js';

/** Why the act of a part may turn out to be more than its rule is for. `parts` are all those of the command. */
export function faultOfAct(part: CommandPart, parts: readonly Part[], areas: Areas): Finding | undefined {
  const { rules, isFixed, sends = [], incoming } = part.effects.act ?? {};
  if (!rules && !incoming) return undefined;
  const { explorer, facts } = areas.situation;
  // The broker looks before the line runs. A program that runs first or alongside could swap a file or a branch.
  const mayInterfere = (other: Part, index: number): boolean => {
    if (other === part || other.effects.incomplete === undefined) return false;
    if (other.kind !== 'command') return true;
    const isBefore = index < parts.indexOf(part);
    if (isBefore ? other.step.unbounded : other.step.piped) return true;
    return isBefore && (sends.length > 0 || !!incoming) && other.program !== 'git' && other.program !== 'gh';
  };
  if (!isFixed && parts.some(mayInterfere)) return asks('may-be-disturbed');

  const sent = part.step.folders.flatMap((folder) => resolve(accesses('read', sends), folder, explorer));
  const unreadable = areas.whyUnreadable(sent);
  if (unreadable) return asks(unreadable);
  const changed = incoming ? incoming() : [];
  if (changed === undefined) return asks('pulls-unseen');
  const file = changed.find(
    (path) =>
      areas.isProtected({ written: path, real: path, tidied: path, targets: [path] }) ||
      (isCredential(path) && facts.kindOf(path) !== 'missing'),
  );
  return file === undefined
    ? undefined
    : { ...asks(isCredential(file) ? 'changes-credential' : 'changes-protected'), file };
}

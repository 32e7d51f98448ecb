// A preset's rule and a remembered one are meant for routine work. This is what they never approve.
import { posix } from 'node:path';
import { isCredential } from '../credentials.js';
import type { CommandPart, FileUse, Part } from '../effects.js';
import type { Areas } from '../files/areas.js';
import { Explorer } from '../files/explorer.js';
import { eachFile, resolve } from '../files/uses.js';
import { asks, type Finding } from '../judge.js';
import { placeAt, spellings } from '../paths.js';
import { accesses } from '../programs/program.js';
import type { Code } from '../reasons.js';
import { rootOf } from '../scope.js';
import type { Rule } from './rule.js';

export function whyNotRoutine(rule: Rule, { step, effects }: CommandPart, areas: Areas): Code | undefined {
  const { situation } = areas;
  const { facts } = situation;
  const isOwn = (real: string | undefined): boolean => real !== undefined && rootOf(real, situation) !== undefined;
  const risk = effects.risks.find(
    (each) => each !== 'outside' && !(each === 'publishes' && rule.matcher.kind === 'subject'),
  );
  if (risk) return risk;
  if (!step.folders.every((folder) => isOwn(folder && facts.realPath(folder)))) return 'runs-elsewhere';
  if (effects.incomplete === undefined) return areas.whyUnreadable(effects.files);

  const scripts = scriptsNamedBy(rule, effects.files);
  for (const file of eachFile(effects.files, new Explorer(facts))) {
    if (!file.place) return file.why;
    const { use, path, place, copied } = file;
    const exists = facts.kindOf(place.real) !== 'missing';
    if (spellings(place).some(isCredential) && (exists || copied))
      return copied ? 'copies-credential' : 'names-credential';
    if (copied || place.real === '/dev/null' || place.targets.every(isOwn)) continue;
    const isEditable = areas.ruleFor('edit', place) !== undefined;
    // A script that was just written to a temporary folder is inline code in all but name.
    if (use === 'run' && isEditable && !isOwn(place.real)) return 'temporary-code';
    // `/repos/a/b` is an address and `/Slow` a filter of tests, but a path whose first folder exists could be made.
    const isPath =
      exists || (posix.dirname(place.real) !== '/' && facts.kindOf(`/${place.real.split('/')[1]}`) !== 'missing');
    // Any path that a command names may be written.
    if (use !== 'run' && isPath && !isEditable && !scripts.includes(path)) return 'names-outside';
  }
  return undefined;
}

/**
 * A push, work on a pull request and a pull are approved by what they would really do, and not by their words. This is
 * why that may turn out to be more than the rule is for. `parts` are all those of the command.
 */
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
    (path) => areas.isProtected(placeAt(path)) || (isCredential(path) && facts.kindOf(path) !== 'missing'),
  );
  return file === undefined
    ? undefined
    : { ...asks(isCredential(file) ? 'changes-credential' : 'changes-protected'), file };
}

/** A script that the rule itself names may lie anywhere, as in `source ~/.nvm/nvm.sh`. */
export function scriptsNamedBy({ text }: Rule, files: readonly FileUse[]): string[] {
  return files.flatMap((file) => (file.use === 'run' && text.includes(` ${file.path} `) ? file.path : []));
}

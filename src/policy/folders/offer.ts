// Adds to a decision the folders that its action needs, and the offer to make them the session's.
import type { Action } from '../action.js';
import type { Decision } from '../decision.js';
import type { Part } from '../effects.js';
import type { Areas } from '../files/areas.js';
import { isConfined } from '../judge.js';
import { isOfWholeProgram, pathRule } from '../offer/path-rules.js';
import { isInside } from '../paths.js';
import { sentenceFor } from '../reasons.js';
import { folderIn, folderRule } from './folder-rule.js';
import { FolderNeeds } from './needs.js';

const [MAX_FOLDERS, MAX_READS] = [5, 12];

/** `decideWith` gives the decision for a session that has these folders too. */
export function withFolders(
  decision: Decision,
  parts: readonly Part[],
  action: Action,
  areas: Areas,
  decideWith: (folders: readonly string[]) => Decision,
): Decision {
  if (decision.verdict === 'deny' || (action.kind !== 'shell' && action.kind !== 'edit')) return decision;
  const needs = new FolderNeeds(action, areas);
  const needed = decision.verdict === 'ask' ? [...new Set(parts.flatMap((part) => needs.of(part)))] : [];
  const made = parts.flatMap((part) => needs.worktreesMadeBy(part));
  const folders = needed.length > MAX_FOLDERS ? [] : needed;
  const newWorktrees = made.filter((path) => [...folders, ...areas.situation.roots].some((to) => isInside(path, to)));
  const reads = (isConfined(action) ? parts : []).map((part) =>
    needs.readsOf(part).filter(({ path }) => !folders.some((folder) => isInside(path, folder))),
  );
  const found = { ...withReads(decision, reads, areas), ...(newWorktrees.length > 0 && { newWorktrees }) };
  if (folders.length === 0) return found;

  const notes = folders.map((folder) =>
    made.includes(folder)
      ? `makes the worktree ${folder}, which is then a folder of this session`
      : `works in ${folder}, ${needs.isWorktree(folder) ? 'another worktree of this repository' : 'outside the session'}`,
  );
  const note = [...notes, ...(found.note ? [found.note] : [])].join('; ');
  const isSpellable = folders.every((folder) => folderIn(folderRule(folder), '') === folder && !folder.includes('*'));
  const then = areas.settings.remember && isSpellable ? decideWith(folders) : undefined;
  const works = then !== undefined && (then.verdict === 'allow' || then.offer !== undefined);
  return { ...found, folders, note, ...(works && { offer: [...folders.map(folderRule), ...(then.offer ?? [])] }) };
}

/** Asks before a command would fail in the sandbox at what it reads. `byPart` is in the order of the decision's parts. */
function withReads(decision: Decision, byPart: readonly ReturnType<FolderNeeds['readsOf']>[], areas: Areas): Decision {
  const all = byPart.flat();
  const lacking = [...new Set(all.flatMap(({ path, isAllowed }) => (isAllowed ? [] : path)))];
  const paths = lacking.filter((path) => !lacking.some((other) => other !== path && isInside(path, other)));
  if (all.length === 0 || paths.length > MAX_READS) return decision;
  const reads = all.map(({ isAllowed: _isAllowed, ...opening }) => opening);
  if (paths.length === 0) return { ...decision, reads };

  const { rule: _rule, offer, ...approved } = decision;
  const why = `reads ${paths.join(', ')}, outside the session: allowing opens that read-only, less its credentials`;
  const grounds = { verdict: 'ask', cause: 'wall', reason: sentenceFor('needs-read'), why } as const;
  const parts = decision.parts?.map((part, index) =>
    part.verdict === 'allow' && byPart[index]!.some(({ isAllowed }) => !isAllowed)
      ? { ...part, ...grounds, code: 'needs-read' as const, rule: undefined }
      : part,
  );
  const isOnlyCause = decision.verdict === 'allow';
  const { facts } = areas.situation;
  const isFolder = (path: string): boolean => facts.kindOf(path) !== 'file';
  const hasNoRule = (path: string): boolean => /\n|\s$/.test(path) || (isFolder(path) && isOfWholeProgram(path, facts));
  const works = areas.settings.remember && (isOnlyCause || offer) && !paths.some(hasNoRule);
  const rules = paths.map((path) => pathRule('Read', path, isFolder(path)));
  return {
    ...(isOnlyCause ? { ...approved, ...grounds } : decision),
    parts,
    reads,
    note: decision.note ? `${why}; ${decision.note}` : why,
    offer: works ? [...new Set([...rules, ...(offer ?? [])])] : undefined,
  };
}

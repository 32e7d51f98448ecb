// Adds to a decision the folders that its action needs, and the offer to make them the session's.
import type { Action } from '../action.js';
import type { Decision } from '../decision.js';
import type { Part } from '../effects.js';
import type { Areas } from '../files/areas.js';
import { isInside } from '../paths.js';
import { folderIn, folderRule } from './folder-rule.js';
import { FolderNeeds } from './needs.js';

const MAX_FOLDERS = 5;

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
  const found = { ...decision, ...(newWorktrees.length > 0 && { newWorktrees }) };
  if (folders.length === 0) return found;

  const notes = folders.map((folder) =>
    made.includes(folder)
      ? `makes the worktree ${folder}, which is then a folder of this session`
      : `works in ${folder}, ${needs.isWorktree(folder) ? 'another worktree of this repository' : 'outside the session'}`,
  );
  const note = [...notes, ...(decision.note ? [decision.note] : [])].join('; ');
  const isSpellable = folders.every((folder) => folderIn(folderRule(folder), '') === folder && !folder.includes('*'));
  const then = areas.settings.remember && isSpellable ? decideWith(folders) : undefined;
  const works = then !== undefined && (then.verdict === 'allow' || then.offer !== undefined);
  return { ...found, folders, note, ...(works && { offer: [...folders.map(folderRule), ...(then.offer ?? [])] }) };
}

import type { Areas } from '../areas.js';
import { namedFiles, takesFoldersAlong } from '../command-files.js';
import type { FileUse } from '../file-uses.js';
import type { Part } from '../parts.js';
import { commandReads } from '../reads/command-reads.js';
import { Explorer } from '../reads/explorer.js';
import type { Situation } from '../situation.js';

export const CHANGES_OWN_FILE = "it may change one of the broker's own files, and with it the deny and ask rules";

/** Whether a part may change the config, a file of rules or the audit log. An edit of those could lift any restriction. */
export function mayChangeOwnFiles(part: Part, areas: Areas, { facts, workspace }: Situation): boolean {
  const explorer = new Explorer(facts);
  const isOwn = (found: FileUse): boolean => 'place' in found && areas.isOwnFile(found.place);
  if (part.kind === 'edit') return [...part.uses(explorer)].some(isOwn);
  if (part.kind !== 'command' || part.step.role === 'wrapper') return false;

  const isTakenAlong = (found: FileUse): boolean =>
    found.use === 'edit' && takesFoldersAlong(part.step) && areas.holdsOwnFiles(found.place);
  return (
    [...namedFiles(part.step, explorer)].some((found) => isOwn(found) || isTakenAlong(found)) &&
    [...commandReads(part.step, workspace, explorer)].some(({ use }) => use === 'unproven')
  );
}

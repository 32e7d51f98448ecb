// Tells what a project is from the names of its files. Their content has no say.
import { dirname, join } from 'node:path';
import { entriesOf } from '../../common/entries-of.js';
import { matchesWildcard } from '../../policy/wildcard.js';
import { type Preset, PRESETS } from './index.js';

/** A monorepo keeps its projects in `web/` or `services/billing/api/`. */
const MAX_DEPTH = 4;
const MAX_FOLDERS = 1000;
const NOT_OWN_CODE = /^(?:\..*|node_modules|vendor|target|dist|build|venv|testdata|fixtures|examples?|third_party)$/;

/** The presets whose files are in a folder, below it, or above it as far as `top`. */
export function presetsAt(folder: string, top: string): Preset[] {
  const names = [...new Set([...namesBelow(folder), ...namesAbove(folder, top)])];
  const isPresent = (marker: string): boolean =>
    marker.includes('*') ? names.some((name) => matchesWildcard(marker, name)) : names.includes(marker);
  return [...PRESETS.values()].filter(({ markers }) => markers?.some(isPresent));
}

function namesAbove(folder: string, top: string): string[] {
  if (folder.length <= top.length) return [];
  const files = entriesOf(dirname(folder)).filter((entry) => !entry.isDirectory());
  return [...files.map(({ name }) => name), ...namesAbove(dirname(folder), top)];
}

function namesBelow(start: string): string[] {
  const names: string[] = [];
  const queue = [{ folder: start, depth: 0 }];
  for (const { folder, depth } of queue) {
    for (const entry of entriesOf(folder)) {
      if (!entry.isDirectory()) names.push(entry.name);
      else if (depth < MAX_DEPTH && queue.length < MAX_FOLDERS && !NOT_OWN_CODE.test(entry.name)) {
        queue.push({ folder: join(folder, entry.name), depth: depth + 1 });
      }
    }
  }
  return names;
}

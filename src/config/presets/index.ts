import { join } from 'node:path';
import { entriesOf } from '../../common/entries-of.js';
import type { WrittenRule } from '../../policy/policy.js';
import { matchesWildcard } from '../../policy/wildcard.js';
import { files } from './files.js';
import { git } from './git.js';
import { github } from './github.js';
import { go } from './go.js';
import { node } from './node.js';
import type { Preset } from './preset.js';
import { python } from './python.js';
import { rust } from './rust.js';
import { scratch } from './scratch.js';
import { tasks } from './tasks.js';

export type { Preset };

export const PRESETS: ReadonlyMap<string, Preset> = new Map(
  [node, python, go, rust, tasks, git, github, files, scratch].map((preset) => [preset.name, preset]),
);

/** A repository often keeps its projects in `web/` or `packages/api/`. */
const MAX_DEPTH = 2;
const MAX_FOLDERS = 200;
const NOT_OWN_CODE = /^(?:\..*|node_modules|vendor|target|dist|build|venv|testdata|fixtures|examples?|third_party)$/;

export function presetRules({ name, commands }: Preset): WrittenRule[] {
  return commands.map((command, index) => ({
    text: `Bash(${command})`,
    verdict: 'allow',
    file: `preset:${name}`,
    line: index + 1,
    routineOnly: true,
  }));
}

/** The presets that fit the project in a folder. */
export function presetsFor(cwd: string): Preset[] {
  const names = fileNamesIn(cwd);
  const isPresent = (marker: string): boolean => names.some((name) => matchesWildcard(marker, name));
  return [...PRESETS.values()].filter(({ markers }) => markers?.some(isPresent) ?? true);
}

function fileNamesIn(top: string): string[] {
  const names: string[] = [];
  const queue = [{ folder: top, depth: 0 }];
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

import type { WrittenRule } from '../../policy/policy.js';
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

/** In `extends`, it stands for the presets that fit each session's project. */
export const AUTO = 'auto';

export function presetRules({ name, commands, withUndo = [] }: Preset): WrittenRule[] {
  return [...commands, ...withUndo].map((command, index) => ({
    text: `Bash(${command})`,
    verdict: 'allow',
    file: `preset:${name}`,
    line: index + 1,
    routineOnly: true,
  }));
}

/** Whether a rule is a preset's that holds only where checkpoints are on. */
export function needsUndo({ file, line }: WrittenRule): boolean {
  return file.startsWith('preset:') && line > PRESETS.get(file.slice('preset:'.length))!.commands.length;
}

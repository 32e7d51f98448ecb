// What each project was before any agent behind the broker had worked in it. A `package.json` that a model writes
// would otherwise gain it a preset as soon as its session is resumed.
import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../common/attempt.js';
import { arrayAt, stringAt, tryParse } from '../../common/json.js';
import { projectRecordsFolder } from '../remembered-location.js';
import type { Preset } from './preset.js';

/** The names of the presets that fitted a project in its first session. If that is this one, `look` finds them. */
export function firstSeen(project: string, look: () => readonly Preset[], isDry: boolean): readonly unknown[] {
  const file = join(projectRecordsFolder(), `${createHash('sha256').update(project).digest('hex').slice(0, 32)}.json`);
  // Another project that is cloned to the same path starts afresh.
  const stats = attempt(() => statSync(project));
  const identity = `${stats?.ino} ${stats?.birthtimeMs}`;
  const record = attempt(() => tryParse(readFileSync(file, 'utf8')));
  if (stringAt(record, 'identity') === identity) return arrayAt(record, 'presets');

  const presets = [...new Set(look().map(({ name }) => name))];
  if (isDry) return presets;
  // Where the state folder cannot be written, no checkpoint can be either, and so every change asks.
  attempt(() => {
    const draft = `${file}.${randomUUID()}`;
    mkdirSync(projectRecordsFolder(), { recursive: true, mode: 0o700 });
    writeFileSync(draft, `${JSON.stringify({ version: 1, project, identity, presets })}\n`);
    renameSync(draft, file);
  });
  return presets;
}

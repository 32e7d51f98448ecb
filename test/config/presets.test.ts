import { describe, expect, it } from 'vitest';
import { presetRules, PRESETS } from '../../src/config/presets/index.js';
import { presetsAt } from '../../src/config/presets/markers.js';
import { world } from '../policy/support.js';
import { tempDir } from '../support/temp.js';

const { shell } = world({ 'work/src/a.ts': '', 'work/.env': '', 'home/bin/a': '' });

const setupOf = (presets) => ({
  allowReads: true,
  allow: ['Edit(./**)'],
  rules: presets.flatMap(presetRules),
  settings: Object.assign({}, ...presets.map(({ settings }) => settings)),
});

describe.each([...PRESETS.values()])('the preset $name', (preset) => {
  it.each(preset.examples.approves)('PRESETS-1 approves %s, which asks without it', (command) => {
    expect(shell(command, setupOf([preset]))).toMatchObject({ verdict: 'allow' });
    expect(shell(command, setupOf([])).verdict).toBe('ask');
  });

  it.each(preset.examples.asks)('PRESETS-2 leaves %s to a person, beside all the others', (command) => {
    expect(shell(command, setupOf([...PRESETS.values()])).verdict).toBe('ask');
  });
});

it.each([
  [{ 'README.md': '' }, []],
  [{ 'package.json': '', Makefile: '' }, ['node', 'tasks']],
  [{ 'services/api/go.mod': '', 'ml/requirements-dev.txt': '' }, ['python', 'go']],
  [{ 'Cargo.toml': '', 'node_modules/a/package.json': '', 'testdata/go.mod': '' }, ['rust']],
])('PRESETS-3 a project with %j gets %j', (files, stacks) => {
  const folder = tempDir(files);
  expect(presetsAt(folder, folder).map(({ name }) => name)).toEqual(stacks);
});

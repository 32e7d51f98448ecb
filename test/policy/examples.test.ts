import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { describe } from '../../src/policy/describe/action.js';
import { isChange, type Part } from '../../src/policy/effects.js';
import { Areas } from '../../src/policy/files/areas.js';
import { PROGRAMS } from '../../src/policy/programs/index.js';
import { RuleList } from '../../src/policy/rules/rule-set.js';
import { situationOf } from '../../src/policy/scope.js';
import { wordsOf } from '../../src/policy/shell/options.js';
import { readDisk } from '../../src/workspace/disk.js';
import { checkouts } from '../system/sandbox/support.js';

/** The risks, then the files: all of them if it is proven, and otherwise those that it changes and a `?`. */
function inShort({ effects: { risks, files, incomplete } }: Part, cwd: string): string {
  const shown = files.filter((file) => file.place && (incomplete ? isChange(file) : file.use !== 'any'));
  const uses = shown.map(({ use, place }) => `${use} ${place!.written.slice(cwd.length + 1) || '.'}`);
  const all = [...risks.filter((risk) => risk !== 'plain-file-program').sort(), ...uses, ...(incomplete ? ['?'] : [])];
  return [...new Set(all)].join(', ') || 'nothing';
}

it('POLICY-31 each example of a program has the effects that it states', () => {
  const { primary: cwd, home } = checkouts({ 'README.md': '', 'src/a.ts': '' });
  const situation = situationOf({ cwd, additionalDirectories: [], readGrants: [] }, [], readDisk(home));
  const areas = new Areas(new RuleList([]), { allowReads: true, approveAll: false, ownFiles: [] }, situation);
  const stated = Object.assign({}, ...PROGRAMS.map(({ examples }) => examples));
  const found = Object.keys(stated).map((command) => {
    const action = { kind: 'shell', command, nameSource: 'check', origin: { kind: 'main' } } as const;
    const { parts } = describe(action, areas);
    return [command, parts.map((part) => inShort(part, cwd)).join('; ')];
  });
  expect(Object.fromEntries(found)).toEqual(stated);
});

it('POLICY-31 each file that names a program has examples', () => {
  const folder = new URL('../../src/policy/programs/', import.meta.url);
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.ts'));
  const naming = files
    .map((name) => [name, readFileSync(new URL(name, folder), 'utf8')])
    .filter(([, text]) => /\bnames: '\S.*'/.test(text));
  expect(naming.length).toBeGreaterThan(20);
  expect(naming.filter(([, text]) => !text.includes('examples')).map(([name]) => name)).toEqual([]);
});

it('POLICY-31 no two programs share a name', () => {
  const names = PROGRAMS.flatMap((program) => wordsOf(program.names));
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});

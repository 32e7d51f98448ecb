import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';

function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.name === 'packages' ? [] : entry.isDirectory() ? filesUnder(path) : [path];
  });
}

const textOf = (files: string[]) => files.map((file) => readFileSync(file, 'utf8')).join('\n');

/** The first argument of `it` or `describe`, or of what `it.each(...)` gives. */
const TITLE = /(?:\b(?:it|describe)|[)`])\(\s*(['"`])((?:\\.|(?!\1)[^\\\n])*)\1/g;

function criteriaInTitles(source: string, prefixes: string[]): string[] {
  const criterion = new RegExp(`\\b(?:${prefixes.join('|')})-\\d{1,2}\\b`, 'g');
  return [...source.matchAll(TITLE)].flatMap(([, , title]) => title.match(criterion) ?? []);
}

it("every criterion is stated once and named by a test's title, and no title names another", () => {
  const specs = textOf(filesUnder(join(import.meta.dirname, '../specs')));
  const stated = [...specs.matchAll(/^- \*\*([A-Z]+-\d+)\*\*/gm)].map(([, id]) => id);
  const tests = textOf(filesUnder(import.meta.dirname).filter((file) => file.endsWith('.ts')));
  const named = new Set(criteriaInTitles(tests, [...new Set(stated.map((id) => id.split('-')[0]))]));
  const unproven = stated.filter((id) => !named.has(id));
  const unknown = [...named].filter((id) => !stated.includes(id));
  const repeated = stated.filter((id, index) => stated.indexOf(id) !== index);
  expect({ unproven, unknown, repeated }).toEqual({ unproven: [], unknown: [], repeated: [] });
});

it('a comment or a value that names a criterion does not count', () => {
  const source = `// X-1\nit('X-2 works', () => expect(a, 'X-3'));\nit.each([['X-4']])("X-5 is %s", run);`;
  expect(criteriaInTitles(source, ['X'])).toEqual(['X-2', 'X-5']);
});

// The databases were written by SQLite with pages of 512 bytes: users (200 rows), tags (90, without rowid), jobs (3) and
// some empty tables. Each name says what was then done.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { rowsByTable } from '../../src/checkpoints/changes/sqlite.js';
import { lossForPerson } from '../../src/checkpoints/sentences.js';
import { project } from '../checkpoints/support.js';
import { writeFiles } from '../support/temp.js';

const sample = (name: string) => gunzipSync(readFileSync(join(import.meta.dirname, 'databases', `${name}.gz`)));
const counts = (rows?: Map<string, number>) => rows && Object.fromEntries([...rows].filter(([, count]) => count > 0));
const prose = (word: string, between = ' ') => Array.from({ length: 2000 }, (_, at) => `${word}${at}`).join(between);

it("UNDO-22 a database's rows are counted from its file and the committed part of its log", () => {
  const [file, log] = [sample('dropped-in-log.db'), sample('dropped-in-log.db-wal')];
  expect(counts(rowsByTable(sample('full.db'), undefined))).toEqual({ users: 200, tags: 90, jobs: 3 });
  expect(counts(rowsByTable(file, log))).toEqual({ users: 200, tags: 90 });
  expect(counts(rowsByTable(file, log.subarray(0, -1)))).toEqual({ users: 200, tags: 90, jobs: 3 });
  expect(rowsByTable(file.subarray(0, 3000), undefined)).toBeUndefined();
});

const [FULL, PICTURE] = [sample('full.db'), Buffer.from(prose('a', '\0'))];
it.each([
  ['a dropped table', { a: FULL }, { a: sample('dropped.db') }, 'overwrote 200 rows of a.'],
  ['an emptied table', { a: FULL }, { a: sample('emptied.db') }, 'overwrote 90 rows of a.'],
  ['a database that was written over', { a: FULL }, { a: PICTURE }, 'overwrote 293 rows of a.'],
  [
    'a table dropped in the log',
    { a: sample('dropped-in-log.db') },
    { 'a-wal': sample('dropped-in-log.db-wal') },
    'overwrote 3 rows of a.',
  ],
  ['text that was replaced', { a: prose('chapter') }, { a: prose('rubbish') }, 'overwrote 1 file'],
  ['a file of zeros', { a: prose('chapter', '\0') }, { a: Buffer.alloc(30_000) }, 'overwrote 1 file'],
  ['a few deleted rows', { a: FULL }, { a: sample('few-deleted.db') }, 'held'],
  [
    'a migration, formatted text and a new picture',
    { a: FULL, b: prose('chapter'), c: PICTURE },
    { a: sample('migrated.db'), b: prose('chapter', ',\n'), c: prose('b', '\0') },
    'no loss',
  ],
])('UNDO-22 %s', async (_, before, after, expected) => {
  const place = project();
  writeFiles(place.cwd, before);
  writeFiles(join(place.base, 'next'), after);
  await place.turn('cp ../next/* .');
  const [checkpoint] = await place.list();
  const { loss } = checkpoint;
  expect(loss?.isLarge ? lossForPerson(checkpoint, 'undo') : loss ? 'held' : 'no loss').toContain(expected);
});

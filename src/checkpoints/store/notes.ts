// What a session's model has yet to be told of an undo. It waits in the store, since the undo needs no running broker.
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { callKey } from '../../common/call-key.js';
import type { Store } from './store.js';

type Place = Pick<Store, 'folder'>;

export function leaveNote(store: Place, session: string, text: string): void {
  const file = fileOf(store, session);
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, `${text}\n`);
}

export function takeNotes(store: Place, session: string): string[] {
  const file = fileOf(store, session);
  if (!existsSync(file)) return [];
  const notes = readFileSync(file, 'utf8').split('\n').slice(0, -1);
  rmSync(file, { force: true });
  return notes;
}

export function expireNotes(store: Place, maxAge: number): void {
  const folder = dirname(fileOf(store, ''));
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const written = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - written > maxAge) rmSync(join(folder, name), { force: true });
  }
}

function fileOf(store: Place, session: string): string {
  return join(store.folder, 'notes', callKey(session));
}

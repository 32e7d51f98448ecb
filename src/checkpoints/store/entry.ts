// How a file stands in a git tree. A tree takes no `.git` and knows only two modes, so names are escaped as in a URL,
// and what else there is to say follows the name: `.env%%600`, `node_modules%%left-out`.
import { RAW_BYTE, RAW_BYTE_BASE } from '../file-names.js';

export interface Entry {
  /** `left-out` exists, but is not kept. `refs` is no file: it lists the refs of the git folder that it stands in. */
  readonly kind: 'file' | 'link' | 'folder' | 'left-out' | 'refs';
  /** The permission bits of a file or a folder, and otherwise 0. */
  readonly mode: number;
  /** The git object with its content. */
  readonly id: string;
}

export interface NamedEntry extends Entry {
  readonly name: string;
}

/** The name of a `refs` entry. No file can have it. */
export const REFS = '\0refs';
export const EMPTY_BLOB = 'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391';
export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

const ESCAPED = new RegExp(String.raw`^\.(?=git)|^g(?=it~)|[%/\\\0]|${RAW_BYTE.source}`, 'giu');
const GIT_MODES: Readonly<Record<string, Omit<Entry, 'id'>>> = {
  '100644': { kind: 'file', mode: 0o644 },
  '100755': { kind: 'file', mode: 0o755 },
  '120000': { kind: 'link', mode: 0 },
  '40000': { kind: 'folder', mode: 0o755 },
};

/** Of two folders only the modes are compared: what they hold has entries of its own. */
export function isSame(first: Entry | undefined, second: Entry | undefined): boolean {
  if (first === undefined || second === undefined) return first === second;
  return (
    first.kind === second.kind && first.mode === second.mode && (first.kind === 'folder' || first.id === second.id)
  );
}

/** The content of the tree object that holds these entries. */
export function encodeTree(entries: readonly NamedEntry[]): Buffer {
  const rows = entries.map((entry) => {
    const gitMode = gitModeOf(entry);
    const name = escape(entry.name) + suffixOf(entry, gitMode);
    return {
      head: `${gitMode} ${name}\0`,
      id: entry.id,
      order: Buffer.from(entry.kind === 'folder' ? `${name}/` : name),
    };
  });
  rows.sort((first, second) => Buffer.compare(first.order, second.order));
  return Buffer.concat(rows.flatMap(({ head, id }) => [Buffer.from(head), Buffer.from(id, 'hex')]));
}

/** Reads an entry as git lists it. The first name in `treePath` is the absolute path of a root. */
export function decodeEntry(
  gitMode: string,
  id: string,
  treePath: string,
): { root: string; path: string; entry: Entry } {
  const names = treePath.split('/').map((name) => name.split('%%'));
  const suffix = names.at(-1)![1];
  const plain = names.map(([name]) => unescape(name!));
  const usual = GIT_MODES[gitMode.replace(/^0/, '')]!;
  const entry: Entry =
    suffix === 'left-out' || suffix === 'refs'
      ? { kind: suffix, mode: 0, id }
      : { kind: usual.kind, mode: suffix === undefined ? usual.mode : Number.parseInt(suffix, 8), id };
  return { root: plain[0]!, path: plain.join('/'), entry };
}

function gitModeOf({ kind, mode }: Entry): string {
  if (kind === 'folder') return '40000';
  if (kind === 'link') return '120000';
  return mode & 0o100 ? '100755' : '100644';
}

function suffixOf({ kind, mode }: Entry, gitMode: string): string {
  if (kind === 'left-out' || kind === 'refs') return `%%${kind}`;
  return mode === GIT_MODES[gitMode]!.mode ? '' : `%%${mode.toString(8)}`;
}

function escape(name: string): string {
  return name.replace(ESCAPED, (character) => `%${(character.charCodeAt(0) & 0xff).toString(16).padStart(2, '0')}`);
}

function unescape(name: string): string {
  return name.replace(/%([\da-f]{2})/g, (_, hex: string) => {
    const byte = Number.parseInt(hex, 16);
    return String.fromCharCode(byte < 0x80 ? byte : RAW_BYTE_BASE + byte);
  });
}

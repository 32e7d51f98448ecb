// A file's name need not be UTF-8. In such a name, each byte above 127 stands here as a lone surrogate, as in Python.
import { isUtf8 } from 'node:buffer';
import { readdirSync } from 'node:fs';

export const RAW_BYTE = /[\udc80-\udcff]/u;
export const RAW_BYTE_BASE = 0xdc00;

/** The path as the system takes it. */
export function onDisk(path: string): string | Buffer {
  if (!RAW_BYTE.test(path)) return path;
  const bytesOf = (character: string): Buffer =>
    RAW_BYTE.test(character) ? Buffer.of(character.charCodeAt(0) - RAW_BYTE_BASE) : Buffer.from(character);
  return Buffer.concat([...path].map(bytesOf));
}

export function namesIn(folder: string | Buffer): string[] {
  const names = readdirSync(folder);
  return names.some((name) => name.includes('\uFFFD')) ? readdirSync(folder, 'buffer').map(nameOf) : names;
}

function nameOf(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return String.fromCharCode(...[...bytes].map((byte) => (byte < 0x80 ? byte : RAW_BYTE_BASE + byte)));
}

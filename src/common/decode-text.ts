import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** Reads a text file as editors save it: UTF-8, or what its byte-order mark says, with any line ending. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, 'utf-8').replace(/\r\n?/g, '\n');
}

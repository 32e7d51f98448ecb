import { expect, it } from 'vitest';
import { decodeText } from '../../src/common/decode-text.js';

const TEXT = 'name: café\nnext: 日本\n';
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

it.each([
  ['UTF-8', Buffer.from(TEXT)],
  ['UTF-8 with a BOM', Buffer.from(`\uFEFF${TEXT}`)],
  ['CRLF', Buffer.from(TEXT.replaceAll('\n', '\r\n'))],
  ['CR', Buffer.from(TEXT.replaceAll('\n', '\r'))],
  ['UTF-16LE with a BOM', utf16(`\uFEFF${TEXT}`)],
  ['UTF-16BE with a BOM', utf16(`\uFEFF${TEXT}`).swap16()],
])('reads %s like a clean file', (_, bytes) => {
  expect(decodeText(bytes)).toBe(TEXT);
});

it('guesses no encoding without a BOM', () => {
  expect(decodeText(utf16('ab'))).toBe('a\0b\0');
});

it('reads an empty file and a single byte', () => {
  expect([decodeText(Buffer.from('')), decodeText(Buffer.from('a'))]).toEqual(['', 'a']);
});

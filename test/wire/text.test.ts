import fc from 'fast-check';
import { expect, it } from 'vitest';
import { elementsAt, repeatsKey, setMember } from '../../src/acp/wire/json-text.js';
import { skipTextChunks } from '../../src/acp/wire/text-chunks.js';
import { seeded } from '../support/seeded.js';

const update = {
  sessionUpdate: 'agent_message_chunk',
  content: { type: 'text', text: 'a "b"\n' },
  messageId: 'm',
  _meta: { a: { b: 1 } },
};
const CHUNK = JSON.stringify({ jsonrpc: '2.0', method: 'session/update', params: { sessionId: 's', update } });

it('RELAY-3 skips text chunks as agents spell them', () => {
  const reordered = JSON.stringify({ params: { update, sessionId: 's' }, method: 'session/update', jsonrpc: '2.0' });
  const text = `${CHUNK}\n${reordered}\r\n${CHUNK.replaceAll('":', '": ').replaceAll(',"', ', "')}\n`;
  expect(skipTextChunks(`${text}{"id":1}\n${CHUNK}\n`, 0)).toBe(text.length);
});

it('RELAY-3 FAULT-6 skips no line that is invalid, or that JSON.parse reads as anything else', () => {
  const pieces = [
    '"',
    '\\',
    '{',
    '}',
    ',',
    ':',
    '\n',
    ' ',
    '0',
    '\\u00',
    '\t',
    '"id":1,',
    '"sessionUpdate":"tool_call",',
    '"method":"x",',
    ',"method":"x"',
    ',"sessionUpdate":"tool_call"',
    '"_meta":{',
    '',
  ];
  const edit = fc.tuple(fc.nat(CHUNK.length), fc.nat(2), fc.constantFrom(...pieces));
  let skipped = 0;
  fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
      const text = `${edits.reduce((line, [at, cut, piece]) => line.slice(0, at) + piece + line.slice(at + cut), CHUNK)}\n`;
      for (const line of text.slice(0, skipTextChunks(text, 0)).split('\n').slice(0, -1)) {
        const { id, method, params } = JSON.parse(line);
        expect([id, method, params.update.sessionUpdate]).toEqual([undefined, 'session/update', 'agent_message_chunk']);
        skipped++;
      }
    }),
    seeded(20_000),
  );
  expect(skipped).toBeGreaterThan(100);
});

it('INJECT-2 FAULT-6 edits JSON text to the same effect as editing its value', () => {
  const object = fc.dictionary(
    fc.string({ unit: fc.constantFrom('a', '"', '\\', ':', '}'), maxLength: 2 }),
    fc.jsonValue({ maxDepth: 2 }),
  );
  let count = 0;
  fc.assert(
    fc.property(object, fc.array(fc.jsonValue({ maxDepth: 2 })), fc.nat(2), (params, list, indent) => {
      // Node 24.16 reads the key `"` as `\` after an object that had that one in its place. So no two start alike.
      const text = JSON.stringify({ params: { [`n${count++}`]: 0, ...params }, list }, null, indent);
      const value = JSON.parse(text);
      expect(JSON.parse(setMember(text, ['params', 'a'], '[1]'))).toEqual({
        ...value,
        params: { ...value.params, a: [1] },
      });
      expect(elementsAt(text, ['list']).map((element) => JSON.parse(element))).toEqual(value.list);
      expect(repeatsKey(text, value)).toBe(false);
      expect(repeatsKey(text.replace('{', '{"l\\u0069st":0,'), value)).toBe(true);
    }),
    seeded(300),
  );
  expect(JSON.parse(setMember('{"params":{ }}', ['params', 'a'], '1'))).toEqual({ params: { a: 1 } });
});

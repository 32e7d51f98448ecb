import { children } from '../../acp/wire/json-text.js';

/** A JSON value, read from its text so that a number such as 1234567890123456789 keeps all its digits. */
export interface JsonNode {
  /** Its key in an object. */
  readonly key?: string;
  readonly json: string;
  /** Set for a string. */
  readonly string?: string;
  /** Set for an object or an array, unless it lies too deep to indent. */
  readonly members?: readonly JsonNode[];
}

const MAX_DEPTH = 24;

export function readTree(json: string, key?: string, depth: number = 0): JsonNode {
  if (json.startsWith('"')) return { key, json, string: JSON.parse(json) };
  if (!/^[[{]/.test(json) || depth === MAX_DEPTH) return { key, json };
  const members = Array.from(children(json), (child) =>
    readTree(json.slice(child.start, child.end), child.key, depth + 1),
  );
  return { key, json, members };
}

/** Lays a value out as `JSON.stringify` would with two spaces. `leaf` gives the text of all but objects and arrays. */
export function printTree(node: JsonNode, leaf: (node: JsonNode) => string, indent: string = ''): string {
  if (node.members === undefined) return leaf(node);
  const [open, close] = node.json.startsWith('{') ? '{}' : '[]';
  const lines = node.members.map((member) => {
    const key = member.key === undefined ? '' : `${JSON.stringify(member.key)}: `;
    return `\n${indent}  ${key}${printTree(member, leaf, `${indent}  `)}`;
  });
  return `${open}${lines.join(',')}${lines.length > 0 ? `\n${indent}` : ''}${close}`;
}

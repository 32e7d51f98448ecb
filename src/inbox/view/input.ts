import { block, type MaskableBlock } from './block.js';
import { type JsonNode, printTree } from './json-tree.js';
import { canRunItsText, maskCommand } from './mask-command.js';
import { isSecretName, maskProse, maskSecret, maskText } from './mask.js';

/** A string under one of these names, or with no name at all, may well be a command. */
const CODE_INPUT = /command|cmd|(?<!de)script|code|args|argv|shell|exec|^run$|^$/i;
/** Further texts of several lines stay in the JSON. */
const MAX_TEXT_BLOCKS = 1000;

/** A string in an input. */
interface Field {
  readonly node: JsonNode;
  readonly value: string;
  /** Such as `edits[0].text`. */
  readonly path: string;
  /** Its key, or its array's. In `{"name": "API_KEY", "value": "…"}` the value's name is `API_KEY`. */
  readonly name: string;
}

/** Whether one part of the input is code that could run another part, such as a variable of its environment. */
export function holdsOpenCode(input: JsonNode): boolean {
  return fieldsOf(input).some(({ name, value }) => CODE_INPUT.test(name) && canRunItsText(value));
}

/** An input as indented JSON. A text of several lines, however deep it lies, gets a block of its own. */
export function inputBlocks(label: string, input: JsonNode): MaskableBlock[] {
  const fields = new Map(fieldsOf(input).map((field) => [field.node, field]));
  const texts = [...fields.values()].filter(({ value }) => value.includes('\n')).slice(0, MAX_TEXT_BLOCKS);
  const labelOf = ({ path }: Field): string => (path === '' ? label : `${label}: ${path}`);
  const blocks = texts.map((field) => block('text', labelOf(field), field.value, () => maskField(field)));

  const apart = new Set(texts.map(({ node }) => node));
  const members = input.members?.filter((member) => member.key === undefined || !apart.has(member));
  if (apart.has(input) || members?.length === 0) return blocks;
  const print = (isMasked: boolean): string =>
    printTree({ ...input, members }, (node) => {
      const field = fields.get(node);
      if (field === undefined) return isMasked && /^[[{]/.test(node.json) ? maskText(node.json) : node.json;
      return apart.has(node) ? '(its lines are below)' : JSON.stringify(isMasked ? maskField(field) : field.value);
    });
  return [{ kind: 'text', label, text: print(false), masked: print(true) }, ...blocks];
}

function fieldsOf(node: JsonNode, path: string = '', name: string = ''): Field[] {
  if (node.string !== undefined) return [{ node, value: node.string, path, name }];
  const { members = [] } = node;
  const secretName = members.find(
    ({ key = '', string = '' }) => /^(name|key|header)$/i.test(key) && isSecretName(string),
  )?.string;
  return members.flatMap((member, index) => {
    const { key } = member;
    if (key === undefined) return fieldsOf(member, `${path}[${index}]`, name);
    return fieldsOf(member, path === '' ? key : `${path}.${key}`, (/^value$/i.test(key) && secretName) || key);
  });
}

function maskField({ name, value }: Field): string {
  if (CODE_INPUT.test(name)) return maskCommand(value);
  if (isSecretName(name)) return maskSecret(value);
  return maskProse(value);
}

import type { PendingRequest } from '../../authorize/request.js';
import { isObject, stringAt } from '../../common/json.js';
import type { Block } from './block.js';
import { canRunItsText, maskCommand } from './mask-command.js';
import { isSecretName, maskFile, maskText, maskValue } from './mask.js';

/** A string under one of these names, by itself or in a list may well be a command. */
const CODE_INPUT = /command|cmd|(?<!de)script|code|args|argv|shell|exec|^run$|^$/i;
const DIFF_INPUT = /^(file_?)?path$|^(old|new)_?(string|text)$|^content$/i;

/** What the input holds besides the command and the diffs. */
export function inputBlocks(request: PendingRequest): Block[] {
  if (request.rawInput === undefined || request.rawInput === null) return [];
  try {
    return splitInput(request, holdsOpenCode('', request.rawInput) ? (_, value) => value : maskInput);
  } catch {
    return [
      { kind: 'text', label: 'Input', text: 'NOT SHOWN: the input is nested too deeply. Do not allow it unseen.' },
    ];
  }
}

/** A text of several lines reads better in a block of its own than in JSON. */
function splitInput({ action, rawInput, diffs }: PendingRequest, mask: typeof maskInput): Block[] {
  const asJson = (input: unknown): Block => {
    const text = JSON.stringify(input, (key, value) => (typeof value === 'string' ? mask(key, value) : value), 2);
    return { kind: 'text', label: 'Input', text };
  };
  if (!isObject(rawInput)) return [asJson(rawInput)];

  const inDiffs = new Set(diffs.flatMap((diff) => ['path', 'oldText', 'newText'].map((key) => stringAt(diff, key))));
  const blocks: Block[] = [];
  const rest: [string, unknown][] = [];
  for (const [key, value] of Object.entries(rawInput)) {
    if (typeof value !== 'string') rest.push([key, value]);
    else if (key === 'command' && action.kind === 'shell' && value === action.command) continue;
    else if (DIFF_INPUT.test(key) && inDiffs.has(value)) continue;
    else if (value.includes('\n')) blocks.push({ kind: 'text', label: `Input: ${key}`, text: mask(key, value) });
    else rest.push([key, value]);
  }
  return rest.length === 0 ? blocks : [...blocks, asJson(Object.fromEntries(rest))];
}

/** Whether one part of the input is code that could run another part, such as a variable of its environment. */
function holdsOpenCode(key: string, value: unknown): boolean {
  if (typeof value === 'string') return CODE_INPUT.test(key) && canRunItsText(value);
  if (Array.isArray(value)) return value.some((item) => holdsOpenCode(key, item));
  return isObject(value) && Object.entries(value).some(([name, member]) => holdsOpenCode(name, member));
}

function maskInput(key: string, value: string): string {
  if (CODE_INPUT.test(key)) return maskCommand(value);
  if (isSecretName(key)) return maskValue(value);
  return value.includes('\n') ? maskFile(value) : maskText(value);
}

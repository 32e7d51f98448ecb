import { elementsAt, setMember } from '../acp/wire/json-text.js';
import type { Message } from '../acp/wire/message.js';
import { printable } from '../common/printable.js';
import type { Skill } from './local/skill.js';

const PROMPT_PATH = ['params', 'prompt'];

/** The frame with another text in its first block. The command is gone, so the agent does not expand it again. */
export function replaceCommand(prompt: Message, text: string): string {
  const [first = '{}', ...rest] = elementsAt(prompt.text, PROMPT_PATH);
  const blocks = [setMember(first, ['text'], JSON.stringify(text)), ...rest];
  return setMember(prompt.text, PROMPT_PATH, `[${blocks.join(',')}]`);
}

/** What the agent is told in place of `/NAME input`. */
export function invocationText({ name, folder, body, readable, refusedPaths }: Skill, input: string): string {
  const refusals = refusedPaths.map(({ entry, reason }) => `"${entry}": ${reason}`);
  return [
    input === '' ? `Use the skill "${name}".` : `Use the skill "${name}" for this: ${input}`,
    `Its instructions follow in full. Relative paths in them start at ${printable(folder)}.`,
    `<skill name="${name}">\n${body.trim()}\n</skill>`,
    ...section('Now readable in this session, but not writable:', readable),
    ...section('These entries of its "paths" were refused, and are not readable:', refusals),
  ].join('\n\n');
}

function section(heading: string, items: readonly string[]): string[] {
  return items.length === 0 ? [] : [[heading, ...items.map((item) => `- ${printable(item)}`)].join('\n')];
}

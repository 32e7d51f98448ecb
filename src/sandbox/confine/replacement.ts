// The command that the agent's shell runs in place of the model's.
import { join } from 'node:path';
import { arrayAt, at, stringAt } from '../../common/json.js';
import { shellQuote } from '../../common/shell-quote.js';
import { CLIENT_COMMAND } from './client-command.js';
import { forEachCommand } from '../command-nodes.js';

/** A link in a channel's folder, to the folder that the command ended in. */
export const LAST_FOLDER = 'cwd';
/** Copilot puts the replacement into the model's history, as if the model had written it. */
const FOR_THE_MODEL = 'acp-broker ran the command in this comment. Write commands plainly, without the last line.';
const MAX_WORD_LENGTH = 300;
const RESERVED =
  /^(if|then|elif|else|fi|case|esac|for|select|while|until|do|done|function|coproc|time|foreach|end|repeat)$/;

/**
 * The agent holds its own rules against the command that it runs. So that they still apply, the replacement names each
 * program and argument of the original behind `false &&`, where none of them runs. Every word is quoted afresh, so the
 * model's text cannot get out of that place.
 */
export function replacementFor(command: string, channel: string, agent: string): string {
  const client = `${CLIENT_COMMAND} ${shellQuote(channel)}`;
  // Qwen has held its rules against the original by now.
  if (agent === 'qwen') return client;
  const mentions = simpleCommandsIn(command);
  // Codex applies its rules only to a script of plain words.
  const plain = [...mentions.map((words) => `false && ${words}`), client].join('; ');
  if (agent === 'copilot') return `${asComment(`${FOR_THE_MODEL}\n${command}`)}\n${plain}`;
  if (agent !== 'claude') return plain;
  // Claude's shell stays where `cd` leaves it, and has the user's aliases, of which one may hold several commands.
  const run = `${client} && builtin cd -P ${shellQuote(join(channel, LAST_FOLDER))}`;
  return mentions.length === 0 ? run : `false && { ${mentions.join('; ')}; }; ${run}`;
}

/** Without control characters, any of which could end a line in a terminal. */
function asComment(text: string): string {
  return text
    .split('\n')
    .map((line) => `# ${line.replace(/\p{Cc}/gu, ' ')}`)
    .join('\n');
}

function simpleCommandsIn(command: string): string[] {
  const found = new Set<string>();
  forEachCommand(command, (node) => {
    const [name] = quoted(at(node, 'name'));
    if (name !== undefined && !RESERVED.test(name))
      found.add([name, ...arrayAt(node, 'suffix').flatMap(quoted)].join(' '));
  });
  return [...found];
}

function quoted(node: unknown): string[] {
  const value = at(node, 'type') === 'Word' ? stringAt(node, 'value') : undefined;
  return value === undefined ? [] : [shellQuote(value.split(/[\0-\x1f]/, 1)[0]!.slice(0, MAX_WORD_LENGTH))];
}

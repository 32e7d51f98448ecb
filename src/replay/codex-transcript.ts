// Codex keeps each session in ~/.codex/sessions/YEAR/MONTH/DAY/rollout-*.jsonl.
import { basename } from 'node:path';
import { at, isObject, type JsonObject, stringAt, tryParse } from '../common/json.js';
import { shellQuote } from '../common/shell-quote.js';
import type { LineReader, RecordedCall } from './recorded-call.js';

type Tool = Pick<RecordedCall, 'name' | 'input' | 'paths'>;

const CALLS = ['function_call', 'custom_tool_call', 'local_shell_call'];
const SHELL_TOOLS = ['shell', 'shell_command', 'exec_command', 'container.exec'];
const PATCHED_FILE = /^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$/gm;
const PATCH_COMMAND = /^\s*apply_?patch\b[^\n]*\n?\*\*\* Begin Patch[^]*\*\*\* End Patch\W*\w*\s*$/;

/** Early versions wrote each item bare, without `payload` around it. */
export function isCodexLine(entry: JsonObject): boolean {
  return isObject(entry.payload) || 'record_type' in entry || 'instructions' in entry || isCall(entry);
}

/** A reader for one file. Its calls take their session and folder from earlier lines. */
export function codexReader(): LineReader {
  let session: string | undefined;
  let cwd: string | undefined;
  return (entry) => {
    const item = isObject(entry.payload) ? entry.payload : entry;
    if (entry.type === 'session_meta') session ??= stringAt(item, 'id');
    if (entry.type === 'session_meta' || entry.type === 'turn_context') cwd = stringAt(item, 'cwd') ?? cwd;
    if (!isCall(item)) return [];
    const tool = toolOf(item);
    return tool && [{ id: stringAt(item, 'call_id'), agent: 'codex', session, cwd, ...tool }];
  };
}

function isCall(item: JsonObject): boolean {
  return CALLS.some((type) => type === item.type);
}

function toolOf(item: JsonObject): Tool | undefined {
  if (item.type === 'local_shell_call') return shellTool(item.action);
  const name = stringAt(item, 'name');
  const input = item.type === 'function_call' ? tryParse(stringAt(item, 'arguments') ?? '') : item;
  if (name === undefined || input === undefined) return undefined;
  if (name === 'apply_patch') return patchTool(stringAt(input, 'input') ?? '', undefined);
  if (SHELL_TOOLS.includes(name)) return shellTool(input);
  const namespace = stringAt(item, 'namespace')?.replace(/__$/, '');
  return { name: namespace?.startsWith('mcp__') ? `${namespace}__${name}` : name, input };
}

function shellTool(input: unknown): Tool | undefined {
  const given = at(input, 'cmd') ?? at(input, 'command');
  const words = Array.isArray(given) ? given.map(String) : undefined;
  const command = words === undefined ? given : scriptOf(words);
  if (typeof command !== 'string') return undefined;
  const cwd = stringAt(input, 'workdir') ?? stringAt(input, 'working_directory');
  return PATCH_COMMAND.test(command) ? patchTool(command, cwd) : { name: 'Bash', input: { command, cwd } };
}

/** `["bash", "-lc", SCRIPT]` is that script. Any other list is a program and its arguments. */
function scriptOf(words: readonly string[]): string {
  const [program = '', option = '', script] = words;
  if (words.length === 3 && /^(ba|z)?sh$/.test(basename(program)) && /^-l?c$/.test(option)) return script!;
  if (program === 'apply_patch') return words.join('\n');
  return words.map(shellQuote).join(' ');
}

function patchTool(patch: string, folder: string | undefined): Tool {
  const files = [...patch.matchAll(PATCHED_FILE)].map(([, path]) => path!.trim());
  const paths = files.map((path) => (folder === undefined || path.startsWith('/') ? path : `${folder}/${path}`));
  return { name: 'Edit', input: {}, paths };
}

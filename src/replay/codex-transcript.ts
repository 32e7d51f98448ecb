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
const SWITCHES = /^.*\bgit (?:switch|checkout) (?:-[bcBC] )?(\w[\w./-]*)(?! --)(?:\s|$)/s;
/** A string of JavaScript's with nothing computed in it. */
const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\$]|\\[^]|\$(?!\{))*`/.source;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r', '\n': '' };

/** Early versions wrote each item bare, without `payload` around it. */
export function isCodexLine(entry: JsonObject): boolean {
  return isObject(entry.payload) || 'record_type' in entry || 'instructions' in entry || isCall(entry);
}

/** A reader for one file. Its calls take their session and folder from earlier lines. */
export function codexReader(): LineReader {
  let session: string | undefined;
  let cwd: string | undefined;
  let branch: string | undefined;
  return (entry) => {
    const item = isObject(entry.payload) ? entry.payload : entry;
    if (entry.type === 'session_meta') session ??= stringAt(item, 'id');
    if (entry.type === 'session_meta' || entry.type === 'turn_context') cwd = stringAt(item, 'cwd') ?? cwd;
    if (entry.type === 'session_meta') branch = stringAt(at(item, 'git'), 'branch');
    if (!isCall(item)) return [];
    const id = stringAt(item, 'call_id');
    const tools = item.type === 'custom_tool_call' && item.name === 'exec' ? toolsInCode(item.input) : [toolOf(item)];
    if (!tools.every((tool) => tool !== undefined)) return undefined;
    return tools.map((tool, index) => {
      const call = { id: id && `${id}#${index}`, agent: 'codex', session, cwd, branch, ...tool } as const;
      // Codex records the branch only at the start.
      const isHere = (stringAt(tool.input, 'cwd') ?? cwd) === cwd;
      if (isHere) branch = SWITCHES.exec(stringAt(tool.input, 'command') ?? '')?.[1] ?? branch;
      return call;
    });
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

/** In code mode, a script calls the tools. A command that it computes cannot be judged, and so counts as a prompt. */
function toolsInCode(code: unknown): Tool[] {
  const [, ...calls] = String(code).split('tools.exec_command(');
  const commands = calls.flatMap((call) => {
    const [workdir] = textsOf('workdir', call, String(code));
    const tools = textsOf('cmd', call, String(code)).map((cmd) => shellTool({ cmd, workdir })!);
    return tools.length > 0 ? tools : { name: 'Bash', input: {} };
  });
  if (!String(code).includes('tools.apply_patch(')) return commands;
  const patch = String(code).replaceAll('\\n', '\n');
  return [patchTool(patch, undefined), ...commands];
}

/** The values of a key in a call: a string, a constant that is one, or each of a list of them that the script goes over. */
function textsOf(key: string, call: string, code: string): string[] {
  const [found, literal, name = key] =
    new RegExp(String.raw`[{,]\s*"?${key}"?\s*(?::\s*(?:(${STRING})|(\w+))\s*)?[,}]`).exec(call) ?? [];
  if (found === undefined) return [];
  const loop = new RegExp(String.raw`(\w+)\.map\((?:async)?[ (]*${name}[ )]*=>|\(const ${name} of (\w+)\)`).exec(code);
  const value = loop ? String.raw`\[\s*(?:(?:${STRING})[\s,]*)+\]` : STRING;
  const constant = new RegExp(String.raw`const ${loop?.[1] ?? loop?.[2] ?? name}\s*=\s*(${value})\s*;`);
  const strings = (literal ?? constant.exec(code)?.[1])?.match(new RegExp(STRING, 'g')) ?? [];
  return strings.map((text) =>
    text
      .slice(1, -1)
      .replace(/\\(?:u([\da-f]{4})|([^]))/gi, (_, hex: string | undefined, other: string) =>
        hex ? String.fromCharCode(parseInt(hex, 16)) : (ESCAPES[other] ?? other),
      ),
  );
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

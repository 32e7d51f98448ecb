// Reads the requests by which an agent has the host do something for it.
import type { CreateTerminalRequest, WriteTextFileRequest } from '@agentclientprotocol/sdk';
import type { MessageMcpRequest } from '@agentclientprotocol/sdk/unstable';
import { arrayAt, at, isObject, stringAt, type Unchecked } from '../common/json.js';
import { shellQuote } from '../common/shell-quote.js';
import type { Action, Effect } from '../policy/action.js';
import { unknown } from './dialects/effects.js';
import { UNKNOWN_ORIGIN } from './dialects/generic.js';
import { qualifiedName } from './dialects/qualified-name.js';
import { repeatsKey } from './wire/json-text.js';
import type { Message } from './wire/message.js';

export interface ClientCall {
  readonly action: Action;
  /** What the host would do if it read the request in its other possible way. */
  readonly alias?: Action;
  readonly title: string;
  readonly rawInput: unknown;
  readonly flaw?: string;
}

type Reading = Omit<ClientCall, 'action' | 'alias'> & {
  readonly effect: Effect;
  readonly alias?: Effect;
  readonly name?: string;
};

/** Variables that agents set for every command, and that change neither which program runs nor what it does. */
const HARMLESS_VARIABLE =
  /^(?:(?:CLAUDECODE|GEMINI_CLI|QWEN_CODE|CI|NO_COLOR|FORCE_COLOR|TERM|LANG|LC_ALL)=[\w.-]*|(?:GIT_|GH_)?PAGER=(?:cat)?)$/;
const SYSTEM_SHELL = /^(?:(?:\/usr)?\/bin\/)?(?:ba|da|z)?sh$/;

/** Whether a request makes the host read, write or run something. */
export function isClientCall({ method, params }: Message): boolean {
  if (method === 'mcp/message') return at(params, 'method') === 'tools/call';
  return method === 'fs/read_text_file' || method === 'fs/write_text_file' || method === 'terminal/create';
}

/** `server` is the name of the MCP server that the request's `serverId` stands for, if that is known. */
export function readClientCall(message: Message, server: string | undefined): ClientCall {
  const { method, text, value } = message;
  const params = isObject(message.params) ? message.params : {};
  const read = method === 'terminal/create' ? readCommand : method === 'mcp/message' ? readToolCall : readFileCall;
  const { effect, alias, name, ...shown } = read(params, method!, server);
  const actionOf = (each: Effect): Action => ({ ...each, name, nameSource: 'kind', origin: UNKNOWN_ORIGIN });
  const isAmbiguous = repeatsKey(text, value) || [params, params.params].some(hasKeysAlike);
  return {
    ...shown,
    action: actionOf(effect),
    alias: alias && actionOf(alias),
    flaw: isAmbiguous ? 'it repeats a key' : undefined,
  };
}

function readFileCall({ path, content }: Unchecked<WriteTextFileRequest>, method: string): Reading {
  const kind = method === 'fs/read_text_file' ? 'read' : 'edit';
  const effect: Effect = typeof path === 'string' ? { kind, paths: [path] } : unknown('it does not name its file');
  return { effect, title: `${kind === 'read' ? 'Read' : 'Write'} ${String(path)}`, rawInput: { path, content } };
}

function readCommand(params: Unchecked<CreateTerminalRequest>): Reading {
  const { command: program, cwd = null } = params;
  const args = arrayAt(params, 'args');
  const variables = arrayAt(params, 'env').map((each) => `${stringAt(each, 'name')}=${stringAt(each, 'value')}`);
  if (typeof program !== 'string' || !args.every(isText) || !(cwd === null || isText(cwd))) {
    return { effect: unknown('its command is malformed'), title: 'Run a command', rawInput: params };
  }
  const effectOf = (script: string): Effect & { kind: 'shell' } => {
    const set = variables.filter((variable) => !HARMLESS_VARIABLE.test(variable));
    const command = set.length === 0 ? script : ['env', ...set, 'sh', '-c', script].map(shellQuote).join(' ');
    return { kind: 'shell', command, cwd: cwd ?? '.' };
  };
  // Some hosts give `command` to a shell, and others take it for the program's name, spaces and all.
  const isScript = SYSTEM_SHELL.test(program) && args.length === 2 && /^-l?c$/.test(args[0]!);
  const effect = effectOf(isScript ? args[1]! : [program, ...args.map(shellQuote)].join(' '));
  const mayBeProgram = args.length > 0 && shellQuote(program) !== program;
  const alias = mayBeProgram ? effectOf([program, ...args].map(shellQuote).join(' ')) : undefined;
  return { effect, alias, title: effect.command, rawInput: { command: effect.command, cwd: cwd ?? undefined } };
}

function readToolCall({ params }: Unchecked<MessageMcpRequest>, _method: string, server?: string): Reading {
  const [tool, rawInput] = [stringAt(params, 'name'), at(params, 'arguments')];
  if (server === undefined || tool === undefined) {
    return { effect: unknown('its server or its tool is not known'), title: `Call ${tool ?? 'an MCP tool'}`, rawInput };
  }
  const name = qualifiedName(server, tool);
  return { effect: { kind: 'mcp', server, tool }, name, title: name, rawInput };
}

/** A host written in Go takes `Path` for `path`. */
function hasKeysAlike(value: unknown): boolean {
  const keys = isObject(value) ? Object.keys(value) : [];
  return new Set(keys.map((key) => key.toUpperCase())).size < keys.length;
}

function isText(value: unknown): value is string {
  return typeof value === 'string';
}

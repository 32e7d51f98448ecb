import { resolve } from 'node:path';
import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';
import type { JsonObject } from '../../common/json.js';
import { MAX_OUTPUT_BYTES } from '../run/output.js';
import type { Outcome, ShellCall } from './run.js';

const DEFAULT_TIMEOUT_SECONDS = 120;
const MAX_TIMEOUT_SECONDS = 600;
// Linux takes 128 KiB in one variable.
const MAX_COMMAND_BYTES = 100_000;

export const RUN_SHELL: Tool = {
  name: 'run_shell',
  description: [
    'Runs a bash command in a sandbox. Commands that only read need no approval, so prefer this to other shells.',
    "The workspace and $TMPDIR are writable. Invoked skills and a linked worktree's primary checkout are read-only.",
    "The rest of the home and credential files are unreadable, git's and agents' settings are read-only, and the network is limited to approved hosts.",
    `Each call starts a new shell and ends its background jobs. Output over ${MAX_OUTPUT_BYTES / 1024} KiB is cut in the middle.`,
  ].join(' '),
  inputSchema: {
    type: 'object',
    properties: {
      command: { type: 'string', description: 'The bash command.' },
      cwd: { type: 'string', description: "The folder to start in. By default, the session's." },
      timeout_seconds: {
        type: 'number',
        description: `${DEFAULT_TIMEOUT_SECONDS} by default, ${MAX_TIMEOUT_SECONDS} at most.`,
      },
    },
    required: ['command'],
  },
};

export function readCall(args: JsonObject, sessionCwd: string): ShellCall {
  const { command } = args;
  const cwd = args.cwd ?? '.';
  const timeoutSeconds = args.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS;
  if (!isText(command) || command.trim() === '') throw new Error('"command" must be a bash command, as a string');
  if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) throw new Error(`"command" is over ${MAX_COMMAND_BYTES} bytes`);
  if (!isText(cwd)) throw new Error('"cwd" must be the path of a folder, as a string');
  if (typeof timeoutSeconds !== 'number' || !(timeoutSeconds > 0 && timeoutSeconds <= MAX_TIMEOUT_SECONDS)) {
    throw new Error(`"timeout_seconds" must be a number above 0 and up to ${MAX_TIMEOUT_SECONDS}`);
  }
  return { command, cwd: resolve(sessionCwd, cwd), timeoutSeconds };
}

export function resultOf({ output, ending, notes }: Outcome, call: ShellCall): CallToolResult {
  const endings = {
    timeout: `The command timed out after ${call.timeoutSeconds} s and was killed.`,
    cancelled: 'The command was cancelled.',
  };
  const status = ending === 0 ? [] : [typeof ending === 'number' ? `Exit code ${ending}.` : endings[ending]];
  const remarks = [...notes, ...status].map((remark) => `[${remark}]\n`).join('');
  const gap = remarks !== '' && output !== '' && !output.endsWith('\n') ? '\n' : '';
  return { content: [{ type: 'text', text: output + gap + remarks || '[No output.]' }], isError: ending !== 0 };
}

function isText(value: unknown): value is string {
  return typeof value === 'string' && !value.includes('\0');
}

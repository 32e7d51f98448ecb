// Claude Code keeps each session in ~/.claude/projects/PROJECT/SESSION.jsonl.
import { arrayAt, at, stringAt } from '../common/json.js';
import type { LineReader, RecordedCall } from './recorded-call.js';

export const readClaudeLine: LineReader = (entry) => {
  if (typeof entry.type !== 'string') return undefined;
  // A subagent's messages can be nested in the progress entries of its parent.
  const message = entry.type === 'progress' ? at(entry, 'data', 'message', 'message') : entry.message;
  const uses = arrayAt(message, 'content').filter((block) => at(block, 'type') === 'tool_use');
  if (uses.some((use) => stringAt(use, 'name') === undefined)) return undefined;
  return uses.map((use): RecordedCall => ({
    id: stringAt(use, 'id'),
    agent: 'claude',
    session: stringAt(entry, 'sessionId'),
    cwd: stringAt(entry, 'cwd'),
    branch: stringAt(entry, 'gitBranch'),
    // The first ACP adapter served Bash, Read and Edit from an MCP server of its own.
    name: stringAt(use, 'name')!.replace(/^mcp__acp__/, ''),
    input: at(use, 'input'),
  }));
};

// What a call may change on the disk.
import { resolve } from 'node:path';
import type { Session } from '../../acp/session.js';
import type { Call } from '../../authorize/call.js';
import { type Ruling, toolName } from '../../authorize/request.js';
import { isFolder } from '../../common/is-folder.js';
import { at } from '../../common/json.js';
import { OWN_SERVER } from '../../config/config.js';
import { maskText } from '../../inbox/index.js';
import type { Changes } from '../../policy/decision.js';
import { mentionsIn, type Reach } from '../snapshot/beyond.js';

/** A subagent's or a skill's own calls come to the broker one by one. */
const HARMLESS_TOOLS = new Set(['WebSearch', 'Agent', 'Task', 'Skill', 'TodoWrite']);
/** A lone `&`, or a program that detaches. A wrong guess only means that large deletions are watched between turns too. */
const BACKGROUND = /(?<![&|<>])&(?![&>])|\b(?:nohup|setsid|disown)\b/;
const QUOTED = /'[^']*'|"[^"]*"|<<[^]*/g;
const MAX_SUMMARY_LENGTH = 200;

export function changesNoFile(
  { action, request }: Call,
  session: Session,
  { changes }: Pick<Ruling, 'changes'>,
): boolean {
  if (request.isBookkeeping) return true;
  if (action.kind === 'shell')
    return action.caveat === undefined && changes?.isComplete === true && changes.paths.length === 0;
  if (action.kind === 'mcp') {
    // A gated server is reached from this machine, where a session whose folder is elsewhere has nothing to lose.
    const hasNothingHere = request.entry === 'gate' && !isFolder(session.cwd);
    return hasNothingHere || session.injected.has(action.server) || action.server === OWN_SERVER;
  }
  if (action.kind === 'other') return HARMLESS_TOOLS.has(action.name ?? '');
  return action.kind !== 'edit' && action.kind !== 'unknown';
}

/** The agent has no business giving up the way back. */
export function forgetsCheckpoints({ action }: Call): boolean {
  return (
    action.kind === 'shell' && /acp-broker[^]*\bcheckpoints\b[^]*\bforget\b/.test(action.command.replace(/["'\\]/g, ''))
  );
}

/** `changes` is what the policy found. */
export function reachOf(
  { action, request, session }: Call,
  { isConfined, folders = [] }: Ruling,
  changes: Changes | undefined,
): Reach {
  const isRunShell =
    request.entry === 'gate' && request.aliases?.some((alias) => alias.kind === 'mcp' && alias.server === OWN_SERVER);
  const isInBackground = at(request.details?.rawInput, 'run_in_background') === true;
  return {
    paths: changes?.paths ?? [],
    isComplete: changes?.isComplete === true && action.caveat === undefined,
    isEdit: action.kind === 'edit',
    mentions: action.kind === 'shell' ? mentionsIn(action.command, resolve(session!.cwd, action.cwd ?? '.')) : [],
    folders: [...session!.addedFolders, ...folders],
    mayGoOn: action.kind === 'shell' && (isInBackground || BACKGROUND.test(action.command.replace(QUOTED, ''))),
    isConfined: isRunShell || isConfined === true,
  };
}

/** One line for the list of checkpoints. */
export function summaryOfCall({ action }: Call, { cwd }: Session): string {
  const files = 'paths' in action ? action.paths.map((path) => path.replace(`${cwd}/`, '')).join(', ') : '';
  const [line = '', ...more] = (action.kind === 'shell' ? action.command.trim() : files).split('\n');
  const text = maskText(line.slice(0, 2 * MAX_SUMMARY_LENGTH));
  const cut = more.length > 0 || text.length > MAX_SUMMARY_LENGTH ? ' …' : '';
  return `${action.kind === 'shell' ? 'Bash' : toolName(action)} ${text.slice(0, MAX_SUMMARY_LENGTH)}${cut}`.trim();
}

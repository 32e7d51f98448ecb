import { resolve } from 'node:path';
import { UsageError } from '../common/errors.js';
import { isFolder } from '../common/is-folder.js';
import { writeStderr } from '../common/log.js';
import { printable } from '../common/printable.js';
import { BROKER_FLAGS, loadConfigFromFlags } from '../config/broker-flags.js';
import { Replay, type ReplayReport } from '../replay/replay.js';
import { findTranscripts } from '../replay/transcripts.js';
import { readArguments } from './arguments.js';

const SYNTAX = {
  usage: 'acp-broker replay [options] [--cwd DIR] [--json] [--suggest] PATH...',
  about: `Shows how many prompts these options would have left in your own sessions, and why. It runs nothing.
PATH is a transcript or a folder of them, such as ~/.claude/projects or ~/.codex/sessions.`,
  flags: {
    cwd: { value: 'DIR', help: 'Judge every session as if it had run here (default: where it did run)' },
    json: { help: 'Print the whole report as JSON' },
    suggest: { help: 'List the allow rules that would save most prompts' },
    ...BROKER_FLAGS,
  },
  words: [1, Infinity],
} as const;

const CAUSES_SHOWN = 15;
const PROGRESS_MS = process.stderr.isTTY ? 200 : 5000;

export async function run(argv: readonly string[]): Promise<number> {
  const given = readArguments(argv, SYNTAX);
  if (given === undefined) return 0;
  const { values, words } = given;
  const cwd = values.cwd === undefined ? undefined : resolve(values.cwd);
  if (cwd !== undefined && !isFolder(cwd)) throw new UsageError(`--cwd takes a folder; got "${values.cwd}"`);
  const config = await loadConfigFromFlags(values, process.env);
  const files = findTranscripts(words);

  let [done, calls, shownAt] = [0, 0, Date.now()];
  const showProgress = (): void => {
    if (Date.now() - shownAt < PROGRESS_MS) return;
    shownAt = Date.now();
    const text = `Transcript ${done + 1} of ${files.length}: ${calls} commands and edits so far`;
    writeStderr(process.stderr.isTTY ? `\r${text}` : `${text}\n`);
  };
  const onCall = (): void => {
    calls++;
    showProgress();
  };
  const replay = new Replay(config, { cwd, onCall });
  for (; done < files.length; done++) {
    showProgress();
    await replay.add(files[done]!);
  }
  if (process.stderr.isTTY) writeStderr('\r\x1b[K');

  const { suggestions, ...report } = replay.report();
  if (report.lines > 0 && report.lines === report.unreadableLines) {
    throw new UsageError(
      `none of the ${report.lines} lines in ${words.join(', ')} is from a Claude Code or Codex transcript`,
    );
  }
  const lines = values.json
    ? [
        JSON.stringify({
          ...report,
          ...(values.suggest && { suggestions: suggestions.map((each) => ({ ...each, routineOnly: true })) }),
        }),
      ]
    : [...describe(report), ...(values.suggest ? describeSuggestions(suggestions) : [])].map(printable);
  process.stdout.write(`${lines.join('\n')}\n`);
  return 0;
}

function describe(report: Omit<ReplayReport, 'suggestions'>): string[] {
  const { calls, prompts, approved, denied, otherCalls, causes, rememberedRules, sessionsWithoutFolder } = report;
  const lines = [
    `Prompts: ${prompts} of ${calls} commands and edits (${report.promptsPer100} per 100); ${approved} approved, ${denied} denied`,
    rememberedRules > 0 &&
      `That is with every offer to remember accepted (${rememberedRules} rules). With none: ${report.promptsWithoutRemembering} prompts`,
    report.confined > 0 &&
      `Approved because they would run in the sandbox: ${report.confined}. To count without one, set confine: false`,
    report.blocked > 0 && `Prompts because the sandbox would stop a command or ask about its host: ${report.blocked}`,
    otherCalls.calls > 0 &&
      `Reads, fetches and MCP tools, counted apart: ${otherCalls.prompts} of ${otherCalls.calls} ask`,
    `Sessions: ${report.sessions}. Lines that could not be read: ${report.unreadableLines} of ${report.lines}`,
    sessionsWithoutFolder > 0 &&
      `Sessions whose folder is not on this machine: ${sessionsWithoutFolder}. Name a checkout with --cwd, or the count is off`,
  ].filter((line) => line !== false);
  if (causes.length === 0) return lines;
  const rows = causes
    .slice(0, CAUSES_SHOWN)
    .map((each) => `${String(each.prompts).padStart(7)}  ${each.what}: ${each.reason}`);
  const more = causes.length > CAUSES_SHOWN ? [`         and ${causes.length - CAUSES_SHOWN} more (see --json)`] : [];
  return [...lines, '', 'Commonest causes', ...rows, ...more];
}

/** As YAML, to be pasted into a config. Each rule keeps the limits that it would have as a remembered one. */
function describeSuggestions(suggestions: ReplayReport['suggestions']): string[] {
  if (suggestions.length === 0) return ['', 'There is no rule to suggest.'];
  const rows = suggestions.map(
    ({ rule, saves }) => `  - { rule: ${JSON.stringify(rule)}, routineOnly: true } # saves ${saves}`,
  );
  return ['', 'Rules that would save most prompts. Read each before you add it to your config.', 'allow:', ...rows];
}

// The words of a prompt in the host. The broker's own stand on lines that no text of the model's can start.
import { objectAt } from '../common/json.js';
import { markdownLine, quoted } from '../common/markdown.js';
import { printable } from '../common/printable.js';
import { visibleCommand } from '../common/visible-command.js';
import type { Offer } from './offers.js';
import { type PendingRequest, type Ruling, toolName, withoutSubject } from './request.js';

export interface PromptText {
  readonly title: string;
  /** Markdown that goes before the call's own content. */
  readonly lead?: string;
}

export interface Subject extends Pick<PendingRequest, 'action' | 'decision' | 'cwd' | 'diffs' | 'rawInput'> {
  /** What the agent or the entry calls it. */
  readonly title: string;
  /** Its ACP `kind` is `execute`. Of any other kind's title, a host may show only the start of the first line. */
  readonly isExecute: boolean;
  /** The rules on offer in words, where the buttons are too short for them. */
  readonly rules: readonly string[];
}

/** What Zed's panel shows at its default width: of a title that is not a command, and of a button. */
const [MAX_TITLE, MAX_BUTTON] = [60, 80];
const [LINE, ASKING_LINE] = ['│', '►'];
/** Could look like a sentence of the broker's. */
const MAY_IMITATE = /[^ -~]|acp.?broker|\basks\b/i;

export function promptText(subject: Subject): PromptText {
  const { action, decision, title, isExecute, rules } = subject;
  const why = printable(`acp-broker asks: ${whyItAsks(decision)}`);
  const offered = rules.length > 0 ? [`Offered: ${rules.map(quoted).join(', ')}`] : [];
  if (isExecute) return { title: [why, ...callLines(subject), ...offered].join('\n') };

  const isPlain = !MAY_IMITATE.test(title) && markdownLine(title) === title;
  const isCut = !isPlain || title.length > MAX_TITLE;
  const lines = action.kind === 'shell' ? callLines(subject) : changeLines(subject);
  const call = [
    // Not in the block, whose long lines Zed does not wrap.
    ...(isCut && action.kind !== 'shell' ? [quoted(title)] : []),
    ...(lines.length === 0 ? [] : [lines.map((line) => `    ${line}`).join('\n')]),
  ];
  return {
    title: [isPlain ? title : quoted(title), why, ...offered].join('\n'),
    lead: [markdownLine(why), ...call, ...offered.map(markdownLine)].join('\n\n'),
  };
}

/** Shorter names for the offers, by their options' ids, if a host would cut theirs. The prompt then lists the rules. */
export function shortNames(offers: readonly Offer[]): Map<string, string> {
  if (offers.every(({ option }) => option.name.length <= MAX_BUTTON)) return new Map();
  return new Map(
    offers.map(({ option, isLasting }) => [
      option.optionId,
      `In this ${isLasting ? 'project' : 'session'}, allow what is offered above`,
    ]),
  );
}

function whyItAsks({ why, reason, note, parts }: Ruling): string {
  const main = why === undefined ? reason : parts?.length === 1 ? withoutSubject(why) : why;
  return note === undefined || main.includes(note) ? main : `${main}; ${note}`;
}

/** The command that will run, whatever the title says, and then what else the title says. */
function callLines({ action, decision, title, cwd }: Subject): string[] {
  if (action.kind !== 'shell') return marked(title, []);
  const { command } = action;
  // Of a command that leaves the sandbox as a whole, no line is harmless.
  const parts = action.confinement === 'lifted' ? [] : (decision.parts ?? []);
  const asking = parts.filter(({ verdict }) => verdict === 'ask').map(({ text }) => text);
  const isSaid = command.includes(title) || title === toolName(action);
  const rest = isSaid ? '' : (title.startsWith(command) ? title.slice(command.length) : title).trim();
  return [
    ...marked(command, asking),
    ...(action.cwd === undefined || action.cwd === cwd ? [] : [`Folder: ${quoted(action.cwd)}`]),
    ...(rest === '' ? [] : [`The agent's title: ${quoted(rest)}`]),
  ];
}

/** A host shows an edit by its diff alone. With none, as for Codex's patch at the hook, the input says what changes. */
function changeLines({ action, diffs, rawInput }: Subject): string[] {
  if (action.kind !== 'edit' || diffs.length > 0) return [];
  const texts = Object.entries(objectAt(rawInput)).filter(
    ([, value]) => typeof value === 'string' && !action.paths.includes(value),
  );
  return texts.flatMap(([key, value]) => [...(texts.length > 1 ? [quoted(key)] : []), ...marked(value as string, [])]);
}

/** Each line behind a mark, which also shows the line breaks in a host that joins the lines. */
function marked(text: string, asking: readonly string[]): string[] {
  const lines = withoutPadding(visibleCommand(text)).split('\n');
  const starts = asking.map((part) => visibleCommand(part.split('\n', 1)[0]!));
  // To point at some lines says that the others are harmless, so every part that asks has to be found.
  const points = lines.length > 1 && starts.every((start) => lines.some((line) => line.includes(start)));
  return lines.map((line) => `${points && starts.some((start) => line.includes(start)) ? ASKING_LINE : LINE} ${line}`);
}

/** White space could push the start of a command, and the reason with it, out of view. */
function withoutPadding(text: string): string {
  return text
    .replace(/[ \t]{32,}/g, (run) => ` ⟨${run.length} spaces⟩ `)
    .replace(/\n[ \t\n]*\n/g, (run) => {
      const count = run.split('\n').length - 2;
      return count > 2 ? `\n⟨${count} empty lines⟩\n` : run;
    })
    .replace(/\n+$/, '');
}

// The line that a prompt shows. It may quote arguments, so unlike a reason it never goes into a log.
import { CLASSES, type Part } from './effects.js';
import type { Finding } from './judge.js';
import { type Blanks, type Code, quoted, sentenceFor } from './reasons.js';

/** For the codes whose own sentence is about rules and proofs. */
const PLAIN: Partial<Record<Code, string>> = {
  rule: 'your policy asks about it every time',
  'no-rule': 'you have not allowed that yet',
  'no-edit-rule': 'you have not allowed changes there',
  'files-not-covered': 'you have not allowed changes to all of its files',
  'unknown-tool': 'you have not allowed that yet',
  protected: "it touches git's, an agent's or the broker's own settings",
};
const LEADS = { command: 'runs', opaque: 'runs', read: 'reads', edit: 'changes', whole: 'uses' };
const MOST_PARTS = 4;

export function whyPartAsks({ code, detail, rule, file }: Finding, part: Part, blanks: Blanks): string {
  const { act, risks } = part.effects;
  const says = act?.says ?? `${LEADS[part.kind]} ${quoted(part.text.replace(/^\d*[<>&|]+ */, ''))}`;
  const isUnapproved = code === 'no-rule' || code === 'not-proven';
  // The decision's note names the folder.
  if (code === 'needs-folder') return says;
  // The act's own words say more than the name of its class.
  if (act && (isUnapproved || CLASSES.some((each) => each === code))) return says;
  if (isUnapproved && risks.includes('outside')) return `${says}: it uses your logins or a daemon`;
  const own = code === 'rule' ? rule?.reason : undefined;
  const gaps = { ...blanks, rule: 'one of your restrictions' };
  const because = own ?? PLAIN[code] ?? sentenceFor(code === 'not-proven' ? detail! : code, gaps);
  return `${says}: ${because}${file === undefined ? '' : ` (${quoted(file)})`}`;
}

/** One line for all the parts that ask. Commands with the same cause share a clause. */
export function joinWhy(lines: readonly string[]): string {
  const clauses = new Map<string, string[]>();
  for (const line of new Set(lines)) {
    const [, command, rest = line] = /^runs (`[^`]*`)(: .*)$/.exec(line) ?? [];
    clauses.set(rest, [...(clauses.get(rest) ?? []), ...(command ? [command] : [])]);
  }
  return few(
    [...clauses].map(([rest, commands]) => (commands.length > 0 ? `runs ${few(commands, ', ')}${rest}` : rest)),
    '; ',
  );
}

function few(all: readonly string[], separator: string): string {
  return (
    all.slice(0, MOST_PARTS).join(separator) + (all.length > MOST_PARTS ? ` and ${all.length - MOST_PARTS} more` : '')
  );
}

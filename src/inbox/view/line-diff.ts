import { diffArrays } from 'diff';

const CONTEXT = 3;
// The diff runs on the relay's thread. Past either limit, the change is shown as all out, then all in.
const MAX_DIFF_MS = 1000;
const MAX_LINES = 500_000;

/** The lines that differ, each after its sign, with a few unchanged lines around them. */
export function lineDiff(before: string, after: string): string {
  const [old, next] = [linesOf(before), linesOf(after)];
  if (Math.max(old.length, next.length) >= MAX_LINES) {
    return [signedText('-', before), signedText('+', after)].filter((text) => text !== '').join('\n');
  }
  // A final line feed is no line of its own, unless it is what changed.
  if ([old, next].every((lines) => !lines.at(-1))) for (const lines of [old, next]) lines.pop();

  const kept = new Set(old);
  const changes = next.some((line) => kept.has(line)) ? diffArrays(old, next, { timeout: MAX_DIFF_MS }) : undefined;
  if (changes === undefined) return signed('-', old).concat(signed('+', next)).join('\n');
  const runs = changes.map(({ added, removed, value }, index) => {
    if (added || removed) return signed(added ? '+' : '-', value);
    return fold(signed(' ', value), index === 0 ? 0 : CONTEXT, index === changes.length - 1 ? 0 : CONTEXT);
  });
  return runs.flat().join('\n');
}

/** Keeps the first `head` and the last `tail` of some unchanged lines, and puts a count in place of the rest. */
function fold(lines: string[], head: number, tail: number): string[] {
  const count = lines.length - head - tail;
  return count < 2 ? lines : [...lines.slice(0, head), `@@ ${count} unchanged lines @@`, ...lines.slice(head + count)];
}

function signed(sign: string, lines: readonly string[]): string[] {
  return lines.map((line) => sign + line);
}

function linesOf(text: string): string[] {
  return text === '' ? [] : text.split('\n', MAX_LINES);
}

/** For a text of so many lines that a signed copy of each would take gigabytes. */
function signedText(sign: string, text: string): string {
  return text === '' ? '' : sign + text.split('\n').join(`\n${sign}`);
}

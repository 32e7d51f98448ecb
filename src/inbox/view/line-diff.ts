const CONTEXT = 3;
// The table of common lines has a cell for each pair. Past this, the change is shown as all out, then all in.
const MAX_CELLS = 4_000_000;
const MAX_LINES = 500_000;

/** The lines that differ, each after its sign, with a few unchanged lines around them. */
export function lineDiff(before: string, after: string): string {
  const [old, next] = [linesOf(before), linesOf(after)];
  if (Math.max(old.length, next.length) >= MAX_LINES) {
    return [signedText('-', before), signedText('+', after)].filter((text) => text !== '').join('\n');
  }
  // A final line feed is no line of its own, unless it is what changed.
  if ([old, next].every((lines) => !lines.at(-1))) for (const lines of [old, next]) lines.pop();

  const shortest = Math.min(old.length, next.length);
  let head = 0;
  while (head < shortest && old[head] === next[head]) head++;
  let tail = 0;
  while (head + tail < shortest && old.at(-1 - tail) === next.at(-1 - tail)) tail++;

  const middle = align(old.slice(head, old.length - tail), next.slice(head, next.length - tail));
  return fold(signed(' ', old.slice(0, head)).concat(middle, signed(' ', old.slice(old.length - tail)))).join('\n');
}

/** By the longest common subsequence. */
function align(old: readonly string[], next: readonly string[]): string[] {
  if (old.length * next.length > MAX_CELLS || old.length === 0 || next.length === 0) {
    return signed('-', old).concat(signed('+', next));
  }
  const width = next.length + 1;
  const table = new Uint16Array((old.length + 1) * width);
  const common = (row: number, column: number): number => table[row * width + column]!;
  for (let row = old.length - 1; row >= 0; row--) {
    for (let column = next.length - 1; column >= 0; column--) {
      table[row * width + column] =
        old[row] === next[column]
          ? common(row + 1, column + 1) + 1
          : Math.max(common(row + 1, column), common(row, column + 1));
    }
  }
  const lines: string[] = [];
  let [row, column] = [0, 0];
  while (row < old.length && column < next.length) {
    if (old[row] === next[column]) {
      lines.push(` ${old[row++]}`);
      column++;
    } else if (common(row + 1, column) >= common(row, column + 1)) lines.push(`-${old[row++]}`);
    else lines.push(`+${next[column++]}`);
  }
  return lines.concat(signed('-', old.slice(row)), signed('+', next.slice(column)));
}

/** Puts a count in place of the unchanged lines that are far from any change. */
function fold(lines: readonly string[]): string[] {
  const folded: string[] = [];
  for (let start = 0; start < lines.length;) {
    let end = start;
    while (lines[end]?.startsWith(' ')) end++;
    const from = start === 0 ? 0 : start + CONTEXT;
    const to = end === lines.length ? end : end - CONTEXT;
    if (to - from < 2) folded.push(...lines.slice(start, end));
    else folded.push(...lines.slice(start, from), `@@ ${to - from} unchanged lines @@`, ...lines.slice(to, end));
    if (end < lines.length) folded.push(lines[end]!);
    start = end + 1;
  }
  return folded;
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

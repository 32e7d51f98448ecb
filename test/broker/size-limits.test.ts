import { expect, it } from 'vitest';
import { LIMITS } from '../../src/policy/limits.js';
import { world } from '../policy/support.js';

// Nothing here is timed: matching that backtracks would not end at all.
const { shell, decide } = world({});
const deny = [`Bash(${'*a'.repeat(500)}*b)`, `Read(${'*a'.repeat(100)}*b)`, 'Bash(* | b)'];

function verdictOf(head: string, piece: string, tail = '', excess = 0) {
  const room = LIMITS.commandLength + excess - head.length - tail.length;
  return shell(head + piece.repeat(room / piece.length) + tail, { allowReads: true, deny }).verdict;
}

it.each([
  ...['(', '$(', '${a:-', '"$(', '`', '{ ', '{a,', '[', '[[ ', '((', '$((', '<(', '! ', 'a|', 'a&&', 'if a;then '].map(
    (piece) => ['', piece],
  ),
  ...['eval ', 'sudo ', 'env -x ', 'xargs ', 'while a;do cd a;', 'for a in b c;do ', 'cd a;', '<<a '].map((piece) => [
    '',
    piece,
  ]),
  ...['{a,b}', '*/', '*a', '../', '{', '..', '=', 'a', '$', '-a '].map((piece) => ['cat ', piece]),
  ...['%', '%1', '%-'].map((piece) => ['printf ', piece]),
  ...['[', '[[:a', '1,', ' '].map((piece) => ["sed 's/", piece, "'"]),
  ['git show ', '~', ':'],
  ['echo $((', '1+', '1))'],
])('POLICY-13 asks about %j followed by %j up to the size limit', (head, piece, tail) => {
  expect(verdictOf(head, piece, tail)).toBe('ask');
});

it.each([
  ['cat ', ' '],
  ...['a', 'get_'].flatMap((piece) => [
    ["awk '", piece, "'"],
    ["jq '", piece, "'"],
  ]),
  ['rg -g ', '\\{', ' a'],
  ['[[ ', '! ', 'a ]]'],
])('POLICY-13 proves %j followed by %j up to the size limit, and nothing past it', (head, piece, tail) => {
  expect([verdictOf(head, piece, tail), verdictOf(head, piece, tail, 8)]).toEqual(['allow', 'ask']);
});

it('POLICY-13 matches a path against a pattern full of stars', () => {
  const starry = [`Read(./${'**/a/'.repeat(200)}[b])`, `Read(${'*a'.repeat(100)}*[b])`];
  expect(decide(`Read(${'a/'.repeat(1000)}${'a'.repeat(200)})`, { approveAll: true, deny: starry }).verdict).toBe(
    'allow',
  );
});

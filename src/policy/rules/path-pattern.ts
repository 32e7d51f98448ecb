import { UsageError } from '../../common/errors.js';
import { fold, segmentsOf } from '../paths.js';

export type Anchor = 'root' | 'home' | 'policy' | 'cwd';

const ANY = Symbol('any number of characters or of folders');
type CharacterTest = ((character: string) => boolean) | typeof ANY;
type Segment = { readonly tests: readonly CharacterTest[]; readonly literal?: string } | typeof ANY;

/** `Read(./src/**)` or `Edit(~/notes/*.md)`, in gitignore's syntax. A restriction's pattern ignores letter case. */
export interface PathPattern {
  readonly kind: 'read' | 'edit';
  readonly anchor: Anchor;
  /** The leading segments that have no wildcard. */
  readonly prefix: readonly string[];
  readonly rest: readonly Segment[];
  /** Each of those segments as text. */
  readonly restText: readonly string[];
  /** Text that every path it matches contains, to rule most paths out at once. */
  readonly needle: string;
}

const ANCHORS: readonly (readonly [RegExp, Anchor])[] = [
  [/^\/\//, 'root'],
  [/^~(?:\/|$)/, 'home'],
  [/^\//, 'policy'],
  [/^\.(?:\/|$)/, 'cwd'],
];
const WILDCARD = /[*?[\\]/;
const TOKEN = /\\.|\[[!^]?\]?[^\]]*\]|./gsu;

export function parsePathPattern(kind: 'read' | 'edit', specifier: string, isAllow: boolean): PathPattern {
  if (specifier.startsWith('!'))
    throw new UsageError('a path cannot be negated: the strictest match wins, in any order');
  if (/^(?:~\w+\/|\$\{?[A-Z_]+\}?\/)/.test(specifier)) {
    throw new UsageError('variables and ~user are not expanded: start the path with ./, ~/ or //');
  }
  if (/(?<!\\)\{[^{},]*,[^{}]*\}/.test(specifier))
    throw new UsageError('braces are not expanded: write a rule for each choice');
  const [start, anchor] = ANCHORS.find(([pattern]) => pattern.test(specifier)) ?? [undefined, 'cwd'];
  const text = start ? specifier.replace(start, '') : specifier;
  const segments = segmentsOf(isAllow ? text : fold(text)).filter((segment) => segment !== '.');
  if (segments.includes('..')) throw new UsageError('a path cannot hold "..": start it with ~/ or //');

  const isBareName = segments.length === 1 || (!isAllow && segments.length === 2 && segments[1] === '**');
  if (start === undefined && isBareName) segments.unshift('**');
  // A folder stands for all that it holds. An allow needs more than a wildcard to say so.
  if (!isAllow || text.endsWith('/') || !WILDCARD.test(segments.at(-1) ?? '')) segments.push('**');

  const firstWild = segments.findIndex((segment) => WILDCARD.test(segment));
  const rest = segments.slice(firstWild);
  const literals = rest.flatMap((segment) => (/[[\\]/.test(segment) ? [] : segment.split(/[*?]/)));
  const needle = literals.reduce((longest, piece) => (piece.length > longest.length ? piece : longest), '');
  return {
    kind,
    anchor,
    prefix: segments.slice(0, firstWild),
    rest: rest.map((segment) => parseSegment(segment, isAllow)),
    restText: rest,
    needle,
  };
}

function parseSegment(segment: string, isAllow: boolean): Segment {
  if (segment === '**') return ANY;
  const tests = segment.match(TOKEN)!.map((token): CharacterTest => {
    if (token === '*') return ANY;
    if (token === '?') return () => true;
    if (token.length > 1 && token.startsWith('[')) return parseBracket(token);
    const wanted = token.length > 1 && token.startsWith('\\') ? token.slice(1) : token;
    return (character) => character === wanted;
  });
  // A restriction of `app/[id]` most likely means the folder of that name.
  return isAllow ? { tests } : { tests, literal: segment };
}

function parseBracket(token: string): CharacterTest {
  if (token.includes('[:'))
    throw new UsageError('character classes such as [:alpha:] are not supported: write a range');
  const isNegated = /^\[[!^]/.test(token);
  const ranges = [...token.slice(isNegated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)];
  return (character) => ranges.some(([, low = '', high = low]) => low <= character && character <= high) !== isNegated;
}

/** Whether the segments after a pattern's prefix match the rest of it. */
export function restMatches({ rest }: PathPattern, segments: readonly string[]): boolean {
  return matchesInOrder(
    rest,
    segments,
    ({ tests, literal }, name) =>
      name === literal || matchesInOrder(tests, [...name], (test, character) => test(character)),
  );
}

/** Goes back only to the last wildcard, so the time is at most the product of the two lengths. */
function matchesInOrder<Token>(
  tokens: readonly (Token | typeof ANY)[],
  items: readonly string[],
  accepts: (token: Token, item: string) => boolean,
): boolean {
  let next = 0;
  let retry: { next: number; item: number } | undefined;
  for (let item = 0; item < items.length;) {
    const token = tokens[next];
    if (token === ANY) retry = { next: ++next, item };
    else if (token !== undefined && accepts(token, items[item]!)) [next, item] = [next + 1, item + 1];
    else if (retry === undefined) return false;
    else [next, item] = [retry.next, ++retry.item];
  }
  return tokens.slice(next).every((token) => token === ANY);
}

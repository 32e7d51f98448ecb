import type { Word as SyntaxWord, WordPart } from 'unbash';
import { LIMITS } from '../limits.js';
import type { Context } from './context.js';
import { ONE_CHARACTER, STAR, type Computed, type Folders, type Word } from './step.js';
import { outputOf } from './substitutions.js';

/** A stretch of a word. */
type Piece = Omit<Word, 'source'>;

export const CONTROL_CHARACTER = /[\0-\x08\x0b-\x1f\x7f]/;
const SIMPLE_BRACES = /^\{[\w./@+-]*(?:,[\w./@+-]*)+\}$/;
export const SURVIVES_SPLITTING = /^[^\s*?[\\(]+$/;
// Another user's home, a tilde in an assignment, and zsh's `=program`.
const OTHER_EXPANSION = /^(?:~[^/]|\w+\+?=(?:[^~]*:)?~|=\w)/;

/** The words that the shell makes of one, before it matches any glob. */
export function evaluateWord(word: SyntaxWord, folders: Folders, context: Context): Word[] {
  return context.recorder.count(variantsOf(word, folders, context));
}

function variantsOf(word: SyntaxWord, folders: Folders, context: Context): Word[] {
  const source = word.text;
  const anything: Word[] = [{ source, value: word.value, unknown: 'anything' }];
  const parts = partsOf(word);
  if (OTHER_EXPANSION.test(source) || hasStraySyntax(parts)) return anything;
  // The program is handed a pipe, which is no more a file than its standard input is.
  if (parts.length === 1 && source.startsWith('<(')) return [{ source, value: '/dev/stdin' }];

  let variants: Piece[][] = [[]];
  for (const [index, part] of parts.entries()) {
    if (part.type === 'BraceExpansion' && SIMPLE_BRACES.test(part.text)) {
      const choices = part.text.slice(1, -1).split(',');
      if (variants.length * choices.length > LIMITS.braceWords) return anything;
      variants = variants.flatMap((pieces) => choices.map((value) => [...pieces, { value }]));
    } else {
      const pieces = piecesOf(part, parts[index + 1], false, folders, context);
      for (const variant of variants) variant.push(...pieces);
    }
  }
  const words = variants.map((pieces) => join(source, pieces));
  if (source.startsWith('~')) return words.map((each) => underHome(each, context.facts.home));
  // After braces the shell drops an empty word, and expands a tilde that has come to the front.
  return words.length > 1 && words.some(({ value }) => /^(?:~|$)/.test(value)) ? anything : words;
}

/** The right side of an assignment, which the shell neither splits nor matches against files. */
export function evaluateValue(word: SyntaxWord, folders: Folders, context: Context): Word {
  const source = word.text;
  const parts = partsOf(word);
  const bare = parts.map((part) => (part.type === 'Literal' ? part.text : '_')).join('');
  // A tilde is also expanded after a colon, and zsh expands `=program` in the same places.
  if (/^~[^/]|^=|:[~=]|\$[~=^+[]/.test(bare)) return { source, value: word.value, unknown: 'anything' };
  const pieces = parts.flatMap((part, index) =>
    part.type === 'Glob' && !/[$`'"\\]/.test(part.text)
      ? [{ value: part.text }]
      : piecesOf(part, parts[index + 1], true, folders, context),
  );
  const value = join(source, pieces);
  return source.startsWith('~') ? underHome(value, context.facts.home) : value;
}

function partsOf({ parts, text, value, pos, end }: SyntaxWord): readonly WordPart[] {
  return parts ?? [{ type: 'Literal', text, value, pos, end }];
}

function piecesOf(
  part: WordPart,
  next: WordPart | undefined,
  quoted: boolean,
  folders: Folders,
  context: Context,
): Piece[] {
  // The shell may split words at other characters than spaces by now.
  if (!quoted && !context.variables.isTrusted && part.type.endsWith('Expansion'))
    return [{ value: part.text, unknown: 'anything' }];
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
      return [{ value: part.value }];
    case 'AnsiCQuoted':
      // Shells disagree on the other escapes.
      return /\\[^tn\\']/.test(part.text) ? [{ value: part.value, unknown: 'anything' }] : [{ value: part.value }];
    case 'DoubleQuoted':
      return part.parts.flatMap((child, index) => piecesOf(child, part.parts[index + 1], true, folders, context));
    case 'Glob':
      if (part.kind === 'bracket' && !/^\[[\w!^.:[\]-]+$/.test(part.text)) break;
      return [{ value: part.value, glob: part.kind === 'star' ? STAR.repeat(part.text.length) : ONE_CHARACTER }];
    case 'CommandExpansion':
      return [expansion(part.text, outputOf(part, context), quoted ? 'none' : 'split')];
    case 'SimpleExpansion':
    case 'ParameterExpansion': {
      if (part.text === '$?') return [{ value: part.text, unknown: 'output' }];
      const value = context.variables.get(part.text.replace(/^\$\{?|\}$/g, ''), folders);
      // zsh reads `$f[1]` and `$f:h` as one expansion.
      if (value === undefined || /^(?:\[|:[a-z&])/i.test(next?.text ?? '')) break;
      return [expansion(part.text, value, quoted ? 'none' : 'unsure')];
    }
  }
  return [{ value: part.text, unknown: 'anything' }];
}

function expansion(text: string, { value, unknown, computed }: Word, splitting: Computed['splitting']): Piece {
  if (unknown === undefined && (splitting === 'none' || SURVIVES_SPLITTING.test(value))) return { value };
  return {
    value: text,
    unknown: splitting === 'none' ? 'output' : 'anything',
    computed: computed && { fragments: computed.fragments, splitting },
  };
}

/** Whether characters that the parser took for plain text might be syntax to a shell. */
function hasStraySyntax(parts: readonly WordPart[]): boolean {
  const bare = parts.map((part) => (part.type === 'Literal' ? part.text.replace(/\\./gs, '_') : '_')).join('');
  const opens = (open: string, later: string): boolean =>
    bare.includes(open) && bare.lastIndexOf(later) > bare.indexOf(open);
  return /[*?]|\$[~=^+[]|\{[^{}]*\.\./.test(bare) || opens('{', ',') || opens('[', ']');
}

function join(source: string, pieces: readonly Piece[]): Word {
  const length = pieces.reduce((sum, { value }) => sum + value.length, 0);
  if (length > LIMITS.expandedLength) return { source, value: source, unknown: 'anything' };
  const value = pieces.map((piece) => piece.value).join('');
  const isGlob = pieces.some((piece) => piece.glob !== undefined);
  const unknowns = pieces.flatMap((piece) => piece.unknown ?? []);
  const unknown = isGlob || unknowns.includes('anything') ? 'anything' : 'output';
  if (unknowns.length > 0) return { source, value, unknown, computed: isGlob ? undefined : computedOf(pieces) };
  const glob = pieces.map((piece) => piece.glob ?? piece.value).join('');
  return isGlob ? { source, value, glob } : { source, value };
}

function computedOf(pieces: readonly Piece[]): Computed | undefined {
  if (pieces.length === 1) return pieces[0]!.computed;
  if (pieces.some(({ unknown, computed }) => unknown !== undefined && computed === undefined)) return undefined;
  const fragments = pieces.flatMap(({ value, computed }) => computed?.fragments ?? [value]);
  const isQuoted = pieces.every(({ computed }) => (computed?.splitting ?? 'none') === 'none');
  return fragments.length > LIMITS.braceWords ? undefined : { fragments, splitting: isQuoted ? 'none' : 'unsure' };
}

function underHome({ computed: _computed, ...word }: Word, home: string): Word {
  const moved = { ...word, value: home + word.value.slice(1) };
  return word.glob === undefined ? moved : { ...moved, glob: home + word.glob.slice(1) };
}

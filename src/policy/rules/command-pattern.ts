import { UsageError } from '../../common/errors.js';
import type { Explorer } from '../files/explorer.js';
import { isHarmlessAssignment } from '../shell/environment.js';
import type { CommandStep, Word } from '../shell/step.js';
import { matchesPieces } from '../wildcard.js';
import { parseOptionPattern, type OptionPattern } from './option-pattern.js';
import { isPathWord, staysUnder } from './path-words.js';

/** Text in which `*` stands for any characters. */
interface TextPattern {
  /** The text between the stars. */
  readonly pieces: readonly string[];
  /** `npm test *` also matches a bare `npm test`. */
  readonly bare: string | undefined;
}

/** `Bash(npm test *)`. */
export interface CommandPattern extends TextPattern {
  readonly kind: 'command';
  /** It has quotes or variables, so it is also held against the command as typed. */
  readonly quoted: boolean;
  /** It spans commands or names a redirect, as `curl * | sh` does. */
  readonly compound: boolean;
  /** For a restriction with quotes: the same without them, since a command may be quoted in another way. */
  readonly unquoted?: TextPattern | undefined;
  /** For a restriction that names options. */
  readonly options?: OptionPattern | undefined;
  /** For an allow with paths such as `build/*`: each of them, and the text before, between and after them. */
  readonly paths?: { readonly words: readonly string[]; readonly around: readonly TextPattern[] } | undefined;
}

/** In a command's text, what only a star can match: a space inside a word, or something computed. */
const ONLY_STAR = '\0';
const WORD = /(?:\\.|'[^']*'|"[^"]*"|\S)+/g;
/** A longer command is not matched against a rule with paths, which takes time for each pair of words. */
const MAX_WORDS_FOR_PATHS = 256;

export function parseCommandPattern(specifier: string, isAllow: boolean): CommandPattern {
  if (/^(?:command|run_in_background|dangerouslyDisableSandbox) *:(?!\*$)/.test(specifier)) {
    throw new UsageError("a rule cannot match a tool's parameters: write the command itself, as in Bash(rm *)");
  }
  const text = squeeze(specifier.replace(/:\*$/, ' *'));
  const compound = /[|;&<>]/.test(text.replace(/\\.|'[^']*'?|"[^"]*"?/g, ''));
  if (compound && isAllow) {
    throw new UsageError(
      'an allow rule covers one command: write a rule for each command, and an Edit rule for a redirect',
    );
  }
  const pattern = { kind: 'command', ...textPattern(text, isAllow), quoted: /['"\\$~]/.test(text), compound } as const;
  const words = text.match(WORD) ?? [];
  if (isAllow) return { ...pattern, paths: pathsOf(words) };
  if (compound) return pattern;
  const plain = words.map((word) => word.replace(/\\(.)|'([^']*)'|"([^"]*)"/g, '$1$2$3'));
  const unquoted = pattern.quoted ? textPattern(plain.join(' '), false) : undefined;
  return { ...pattern, unquoted, options: parseOptionPattern(plain) };
}

function textPattern(text: string, isAllow: boolean): TextPattern {
  const pieces = text.split('*');
  return { pieces, bare: text.endsWith(' *') && (pieces.length === 2 || !isAllow) ? text.slice(0, -2) : undefined };
}

function pathsOf(all: readonly string[]): CommandPattern['paths'] {
  const places = [...all.keys()].filter((index) => isPathWord(all[index]!, index, all));
  if (places.length === 0) return undefined;
  const around = [-1, ...places].map((place, index) =>
    textPattern(all.slice(place + 1, places[index]).join(' '), true),
  );
  return { words: places.map((place) => all[place]!), around };
}

export function squeeze(text: string): string {
  return text.trim().replace(/\s+/g, ' ');
}

export function patternMatches({ pieces, bare }: TextPattern, text: string): boolean {
  if (matchesPieces(pieces, text)) return true;
  return bare !== undefined && (pieces.length === 2 ? text === bare : matchesPieces(pieces, `${text} `));
}

/** A command as allow rules see it. */
interface AllowForm {
  readonly step: CommandStep;
  readonly words: readonly Word[];
  readonly plain: string;
  readonly typed: string;
}

export function allowForms(step: CommandStep): AllowForm[] {
  const needed = step.assignments.filter((word) => !isHarmlessAssignment(word));
  // A lone assignment outlasts the command, however harmless it is before a program.
  const lists =
    needed.length < step.assignments.length && step.words.length > 0 ? [needed, step.assignments] : [step.assignments];
  return lists.map((assignments) => formOf(step, [...assignments, ...step.words]));
}

export function formOf(step: CommandStep, words: readonly Word[]): AllowForm {
  return { step, words, plain: words.map(plainOf).join(' '), typed: words.map(({ source }) => source).join(' ') };
}

function plainOf({ value, unknown }: Word): string {
  return unknown === undefined ? value.replace(/\s|^$/g, ONLY_STAR) : ONLY_STAR;
}

export function patternCovers(pattern: CommandPattern, form: AllowForm, explorer: Explorer): boolean {
  const { step } = form;
  if (!(pattern.paths ? pathsCover(pattern, form, explorer) : textCovers(pattern, pattern.quoted, form))) return false;
  // A leading star stands for a program, not for variables that change it.
  return pattern.pieces[0] !== '' || step.assignments.every(isHarmlessAssignment);
}

function textCovers(pattern: TextPattern, quoted: boolean, { plain, typed }: AllowForm): boolean {
  return patternMatches(pattern, plain) || (quoted && patternMatches(pattern, typed));
}

/** Each path of the rule takes one word of the command, and the text around them takes the rest. */
function pathsCover({ paths, quoted }: CommandPattern, { step, words }: AllowForm, explorer: Explorer): boolean {
  if (paths === undefined || words.length > MAX_WORDS_FOR_PATHS) return false;
  const fits = (index: number, start: number, end: number): boolean =>
    textCovers(paths.around[index]!, quoted, formOf(step, words.slice(start, end)));
  let starts = [0];
  for (const [index, path] of paths.words.entries()) {
    const isReached = (place: number): boolean => starts.some((start) => start <= place && fits(index, start, place));
    starts = [...words.keys()]
      .filter((place) => isReached(place) && staysUnder(path, words[place]!, step.folders, explorer))
      .map((place) => place + 1);
  }
  return starts.some((start) => fits(paths.words.length, start, words.length));
}

/** Whether a rule for a launcher also names what it launches, as `sudo apt update *` does and `sudo *` does not. */
export function spellsOut({ pieces }: CommandPattern, words: number): boolean {
  return pieces.length === 1 || pieces[0]!.split(' ').length > words;
}

// Checks a file against its schema, and turns zod's findings into one sentence with a line number.
import * as z from 'zod';
import { isObject } from '../common/json.js';
import { nearest } from '../common/nearest.js';
import { POLICY_VERSION } from './keys/rules.js';
import type { Path, Source } from './policy-file-source.js';

type Issue = z.core.$ZodIssue;

const KINDS: Readonly<Record<string, string>> = {
  array: 'a list: start each item with "- "',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a number',
  object: 'a map of keys and values',
  record: 'a map of keys and values',
  string: 'text',
};

const SWITCH_WORDS = new Map(Object.entries({ yes: true, on: true, no: false, off: false }));

/** The file's top level, which must be a map. */
export function topOf(source: Source): Record<string, unknown> {
  const top = source.value;
  if (!isObject(top))
    throw source.fault([], `expected "version: ${POLICY_VERSION}" and lists called allow, ask and deny`);
  if ('permissions' in top) {
    throw source.fault(
      ['permissions'],
      'these look like Claude Code\'s settings: convert them with "acp-broker import claude FILE"',
    );
  }
  return top;
}

/** Throws a `UsageError` for the first fault. It never quotes a value, which could be a password. */
export function validate<Schema extends z.ZodType>(source: Source, schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value, { error: wording, reportInput: true });
  if (result.success) return result.data;
  const respelt = result.error.issues.reduce((whole, issue) => withValue(whole, issue.path, meantBy(issue)), value);
  if (respelt !== value) return validate(source, schema, respelt);
  const { path, cause } = explain(result.error.issues, []);
  throw source.fault(path, cause.replace(SUBJECT, subjectOf(path)));
}

/** The choice that a value spells in another case or in quotes, as `Auto` and `"1"` do, or as YAML 1.1 did. */
function meantBy(issue: Issue): unknown {
  if (typeof issue.input !== 'string') return undefined;
  const word = issue.input.trim().toLowerCase();
  return choicesOf(issue).find((choice) => String(choice) === word || choice === SWITCH_WORDS.get(word));
}

function choicesOf(issue: Issue): readonly unknown[] {
  if (issue.code === 'invalid_union') return issue.errors.flat().flatMap(choicesOf);
  if (issue.code === 'invalid_value') return issue.values;
  return issue.code === 'invalid_type' && issue.expected === 'boolean' ? [true, false] : [];
}

/** A copy with `value` at `path`, or `whole` itself if there is no value. */
function withValue(whole: unknown, [key, ...rest]: readonly PropertyKey[], value: unknown): unknown {
  if (value === undefined) return whole;
  if (key === undefined) return value;
  const copy = (Array.isArray(whole) ? [...whole] : { ...(whole as object) }) as Record<PropertyKey, unknown>;
  return Object.assign(copy, { [key]: withValue(copy[key], rest, value) });
}

/** Stands for the key in a message, until the whole path is known. */
const SUBJECT = /^it(?= )/;

function subjectOf(path: Path): string {
  // With its colon forgotten, a header's name holds its value too.
  if (path.at(-2) === 'headers') return 'each header';
  const key = String(path.findLast((step) => typeof step === 'string'));
  return typeof path.at(-1) === 'number' ? `each item of ${key}` : key;
}

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined ? 'it is missing' : `it must be ${KINDS[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `it must be one of ${issue.values.join(', ')}`;
    case 'invalid_union':
      return 'it must be text or a list';
    case 'too_small':
      return issue.origin === 'string' ? 'it is empty' : `it must be at least ${issue.minimum}`;
    case 'unrecognized_keys':
      return unknownKey(issue.keys[0]!, issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : []);
    default:
      return undefined;
  }
}

function unknownKey(key: string, known: readonly string[]): string {
  // YAML reads `- Bash(echo a: b)` as a map whose key is `Bash(echo a`.
  if (key.includes('(')) return 'put a rule that holds ": " in quotes';
  const near = nearest(key.replaceAll(/[-_]/g, ''), known);
  return `unknown key "${key}"; ${near ? `did you mean "${near}"?` : `the keys are ${known.join(', ')}`}`;
}

/** A misspelt key comes first, since it often explains why another is missing. */
function explain(issues: readonly Issue[], base: Path): { path: Path; cause: string } {
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0]!;
  const path = [...base, ...(issue.path as Path)];
  if (issue.code === 'unrecognized_keys') return { path: [...path, issue.keys[0]!], cause: issue.message };
  const meant = issue.code === 'invalid_union' ? issue.errors.find((branch) => !branch.some(isWrongKind)) : undefined;
  return meant ? explain(meant, path) : { path, cause: issue.message };
}

/** Whether a branch of a union is for another kind of value altogether, as text is for a map. */
function isWrongKind({ code, path }: Issue): boolean {
  return code === 'invalid_type' && path.length === 0;
}

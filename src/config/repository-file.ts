// A repository's own `.acp-broker.yaml`. Anyone who can commit can write it, so it can only restrict.
import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { UsageError } from '../common/errors.js';
import { parseMatcher, type Rule, splitRule } from '../policy/rules/rule.js';
import { policySchema } from './keys/rules.js';
import { readRules } from './policy-file.js';
import { Source } from './policy-file-source.js';
import { readRulesText } from './policy-file-text.js';
import { CONFIG_KEYS } from './schema.js';
import { topOf, validate } from './validate.js';

export interface RepositoryFile {
  readonly rules: readonly Rule[];
  /** The keys that would count in a config, and do not here. */
  readonly ignored: readonly string[];
}

const MAX_BYTES = 64 * 1024;
const COUNTED = ['version', '$schema', 'ask', 'deny'];

/** Reads the file for a session in `cwd`, which is its folder or one below. Throws a `UsageError` if it is broken. */
export function readRepositoryFile(file: string, cwd: string): RepositoryFile {
  const stats = statSync(file);
  if (!stats.isFile() || stats.size > MAX_BYTES)
    throw new UsageError(`cannot read ${file}: it must be a plain file of at most ${MAX_BYTES / 1024} KB`);
  const source = new Source(readRulesText(file), file);
  if (source.value === null) return { rules: [], ignored: [] };

  const top = topOf(source);
  const ignored = Object.keys(top).filter((key) => CONFIG_KEYS.includes(key) && !COUNTED.includes(key));
  const counted = Object.fromEntries(Object.entries(top).filter(([key]) => !ignored.includes(key)));
  const rules = readRules(source, validate(source, policySchema.partial(), counted));
  return { rules: dirname(file) === cwd ? rules : rules.map(anchoredAtFile), ignored };
}

/** `Read(./secrets)` means the folder beside the file, also to a session that starts further down. */
function anchoredAtFile(rule: Rule): Rule {
  const { matcher } = rule;
  if (!('anchor' in matcher) || matcher.anchor !== 'cwd') return rule;
  const text = `${splitRule(rule.text).tool}(/${[...matcher.prefix, ...matcher.restText].join('/')})`;
  return { ...rule, text, matcher: parseMatcher(text, rule.verdict) };
}

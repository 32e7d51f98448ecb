import { basename, dirname, join } from 'node:path';
import { at, isObject } from '../../common/json.js';
import type { Verdict } from '../../policy/decision.js';
import { Source } from '../policy-file-source.js';
import { VERDICTS } from '../policy-file.js';
import { Conversion, type Original } from './conversion.js';

/** Claude Code accepts a path after these names, and never matches it. */
const NEVER_MATCHED = /^(Write|MultiEdit|NotebookEdit|Glob|Grep)\((.*)\)$/s;

/** Converts the `permissions` of a Claude Code settings file. `file` is absolute. */
export function importClaude(text: string, file: string, home: string): Conversion {
  const source = new Source(text, file);
  const permissions = at(source.value, 'permissions');
  if (!isObject(permissions))
    throw source.fault(['permissions'], 'expected Claude Code\'s settings, with a "permissions" object');

  const conversion = new Conversion();
  for (const [key, value] of Object.entries(permissions)) {
    const verdict = VERDICTS.find((known) => known === key);
    if (verdict === undefined) {
      conversion.leaveOut(
        { text: key, line: source.lineOf(['permissions', key]) },
        'it is a setting, and a policy holds only rules',
      );
      continue;
    }
    if (value !== null && !Array.isArray(value)) throw source.fault(['permissions', key], `${key} must be a list`);
    for (const [index, rule] of (value ?? []).entries()) {
      const original = {
        text: typeof rule === 'string' ? rule : JSON.stringify(rule),
        line: source.lineOf(['permissions', key, index]),
      };
      if (typeof rule === 'string')
        convert(conversion, verdict, reanchored(unescaped(rule.trim()), file, home), original);
      else conversion.leaveOut(original, 'it is not text');
    }
  }
  return conversion;
}

/** A restriction may come out wider than it was. An allow never does. */
function convert(conversion: Conversion, verdict: Verdict, rule: string, original: Original): void {
  const whole = /^([^(]+)\(\*?\)$/.exec(rule)?.[1];
  if (whole !== undefined && rule !== 'Bash(*)') return convert(conversion, verdict, whole, original);
  if (rule.startsWith('Bash(') && rule.includes('\\*')) {
    if (verdict === 'allow') return conversion.leaveOut(original, 'its escaped * would become a wildcard');
    conversion.change(original, 'its escaped * became a wildcard');
    conversion.add(verdict, rule.replaceAll('\\*', '*'), original);
    return;
  }
  const [, tool, path] = NEVER_MATCHED.exec(rule) ?? [];
  if (tool === undefined && rule !== 'Write' && rule !== 'MultiEdit') {
    conversion.add(verdict, rule, original);
    return;
  }
  const family = tool === 'Glob' || tool === 'Grep' ? 'Read' : 'Edit';
  const wider = path === undefined ? family : `${family}(${path})`;
  if (verdict === 'allow')
    conversion.leaveOut(original, `it would allow more here; add ${wider} if that is what you want`);
  else if (conversion.add(verdict, wider, original)) conversion.change(original, `it became ${wider}`);
}

/** Claude Code saves the parentheses and backslashes inside a rule with a backslash before each. */
function unescaped(rule: string): string {
  return rule.replace(/\\([\\()])(?!$)/g, '$1');
}

/** What `/path` means depends on where the settings file lies, and the policy will lie elsewhere. */
function reanchored(rule: string, file: string, home: string): string {
  const folder = dirname(file);
  const isProjects = basename(folder) === '.claude';
  const anchor =
    folder === join(home, '.claude') ? '~/.claude' : isProjects ? '.' : `/${folder.replace(/[*?[\\]/g, '\\$&')}`;
  return rule.replace(
    /^(Read|Edit|Write|MultiEdit|NotebookEdit|Glob|Grep)\(\/(?!\/)/,
    (_, tool) => `${tool}(${anchor}/`,
  );
}

import { pathRule } from '../offer/path-rules.js';
import type { WrittenRule } from '../policy.js';
import { parsePathPattern } from '../rules/path-pattern.js';

const PATH_RULE = /^\s*(?:(Read|Grep|Glob)|Edit|Write|MultiEdit|NotebookEdit)\(\s*(.+?)\s*\)\s*$/s;

/**
 * The rules about the workspace, once more for each added folder. `Edit(./**)` and a deny rule for `Read(./private)`
 * then hold there too. An allow rule's copy is routine-only, so `Read(.env)` does not open another project's secrets.
 */
export function rulesInFolders(rules: readonly WrittenRule[], folders: readonly string[]): WrittenRule[] {
  if (folders.length === 0) return [];
  return rules.flatMap(({ text, verdict, file, line, reason }) => {
    const [, reads, specifier] = PATH_RULE.exec(text) ?? [];
    if (specifier === undefined) return [];
    const isAllow = verdict === 'allow';
    const { anchor, prefix, restText } = parsePathPattern('read', specifier, isAllow);
    // A restriction such as `/private` also holds from the workspace.
    if (anchor !== 'cwd' && (isAllow || anchor !== 'policy')) return [];
    const below = [...prefix, ...restText].join('/');
    return folders.map((folder) => {
      const copy = `${pathRule(reads ? 'Read' : 'Edit', folder, false).slice(0, -1)}/${below})`;
      return { text: copy, original: text, verdict, file, line, reason, routineOnly: isAllow };
    });
  });
}

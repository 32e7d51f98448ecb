// The narrow rules that a person could have remembered. These are only proposals: the engine keeps them if they work.
import { posix } from 'node:path';
import { UsageError } from '../../common/errors.js';
import { portOf } from '../../common/port-of.js';
import type { Action } from '../action.js';
import { wordsInName } from '../describe/risks.js';
import { isChange, type Part } from '../effects.js';
import type { Areas } from '../files/areas.js';
import { isInside } from '../paths.js';
import { hostOf } from '../rules/domain-pattern.js';
import { parseMatcher, type Rule } from '../rules/rule.js';
import { rootOf } from '../scope.js';
import { commandRule } from './command-rule.js';
import { folderToRead, pathRule } from './path-rules.js';

const MAX_RULES = 5;

/** The rules that may cover the parts which ask, or `undefined` if there are none to offer. */
export function proposeRules(parts: readonly Part[], action: Action, areas: Areas): Rule[] | undefined {
  const texts = new Set(parts.flatMap((part) => rulesFor(part, action, areas)));
  if (texts.size === 0 || texts.size > MAX_RULES) return undefined;
  try {
    const rule = { file: '/', line: 0, verdict: 'allow', routineOnly: true } as const;
    return [...texts].map((text) => ({ ...rule, text, matcher: parseMatcher(text, 'allow') }));
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

function rulesFor(part: Part, action: Action, areas: Areas): string[] {
  const { situation } = areas;
  if (part.kind === 'opaque') return [];
  if (part.kind === 'whole') return wholeRules(action);
  if (part.effects.risks.includes('publishes')) return part.effects.act?.rules?.().slice(0, 1) ?? [];
  if (part.kind === 'command' && part.effects.incomplete)
    return part.tool.tasks.flatMap((task) => commandRule(part.tool.runner, task) ?? []);
  const rules = new Set<string>();
  const folders: string[] = [];
  for (const file of part.effects.files.filter(({ use }) => use !== 'any')) {
    if (!file.place || rules.size > MAX_RULES) return [];
    const { real } = file.place;
    if (isChange(file)) {
      const root = rootOf(real, situation);
      if (root !== undefined) rules.add(root === situation.workspace ? 'Edit(./**)' : pathRule('Edit', root, true));
    } else if (areas.whyPlaceUnreadable(file.place, 'list') && !folders.some((folder) => isInside(real, folder))) {
      const folder = folderToRead(real, situation.facts);
      if (folder !== undefined) folders.push(folder);
      else if (situation.facts.kindOf(real) !== 'file' || posix.basename(real).startsWith('.')) return [];
      rules.add(pathRule('Read', folder ?? real, folder !== undefined));
    }
  }
  return [...rules];
}

function wholeRules(action: Action): string[] {
  if (action.kind === 'mcp') {
    const name = `mcp__${action.server}__${action.tool}`;
    return /^[\w.-]+$/.test(name) && !mayPublishOrRun(action.tool) ? [name] : [];
  }
  if (action.kind === 'fetch') {
    const host = hostOf(action.url);
    const port = host === 'localhost' ? `:${portOf(action.url)}` : '';
    return host === undefined || host.includes('*') ? [] : [`WebFetch(domain:${host}${port})`];
  }
  if (action.kind !== 'other' || action.name === undefined || action.name === 'Skill') return [];
  const rule = action.subject === undefined ? action.name : `${action.name}(${action.subject})`;
  return /^\w+(?:\([\w:-]+\))?$/.test(rule) ? [rule] : [];
}

/** An MCP tool can only be told by its name: `push_files`, `merge_pull_request`, `run_shell`. */
function mayPublishOrRun(tool: string): boolean {
  const words = wordsInName(tool);
  if (/^(?:get|list|search|read)$/.test(words[0]!)) return false;
  return words.some((word) =>
    /^(?:push|publish|deploy|release|merge|shell|bash|exec|execute|eval|evaluate|sudo)$/.test(word),
  );
}

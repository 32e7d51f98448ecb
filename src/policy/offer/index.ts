// The narrow rules that a person could have remembered. These are only proposals: `examine` keeps them if they work.
import { posix } from 'node:path';
import { UsageError } from '../../common/errors.js';
import type { Action } from '../action.js';
import type { Areas } from '../areas.js';
import { wordsInName } from '../classes/programs.js';
import { usesOf, type Part } from '../parts.js';
import { isInside } from '../paths.js';
import { Explorer } from '../reads/explorer.js';
import { hostOf } from '../rules/domain-pattern.js';
import { routineForms } from '../rules/limited-rules.js';
import { parseMatcher } from '../rules/rule.js';
import type { Situation } from '../situation.js';
import { commandRule } from './command-rule.js';
import { folderToRead, pathRule } from './path-rules.js';

const MAX_RULES = 5;

/** The rules that may cover the parts which ask, or `undefined` if there are none to offer. */
export function proposeRules(
  parts: readonly Part[],
  action: Action,
  areas: Areas,
  situation: Situation,
): string[] | undefined {
  const rules = new Set(parts.flatMap((part) => rulesFor(part, action, areas, situation)));
  return rules.size > 0 && rules.size <= MAX_RULES && [...rules].every(isValid) ? [...rules] : undefined;
}

function isValid(rule: string): boolean {
  try {
    parseMatcher(rule, 'allow');
    return true;
  } catch (error) {
    if (error instanceof UsageError) return false;
    throw error;
  }
}

function rulesFor(part: Part, action: Action, areas: Areas, situation: Situation): string[] {
  if (part.kind === 'opaque') return [];
  if (part.kind === 'whole') return wholeRules(action);
  const rules = new Set<string>();
  const folders: string[] = [];
  for (const found of usesOf(part, situation.workspace, new Explorer(situation.facts))) {
    if (found.use === 'unproven' && part.kind === 'command') {
      return routineForms(part.step).flatMap(([words, typed]) => commandRule(words!, typed!) ?? []);
    }
    if (!('place' in found) || rules.size > MAX_RULES) return [];
    const { real } = found.place;
    if (found.use === 'edit') {
      const root = areas.rootOf(real);
      if (root !== undefined) rules.add(root === situation.workspace ? 'Edit(./**)' : pathRule('Edit', root, true));
    } else if (
      areas.readable.refusal(found.place, 'name') !== undefined &&
      !folders.some((folder) => isInside(real, folder))
    ) {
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
    return host === undefined || host.includes('*') ? [] : [`WebFetch(domain:${host})`];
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

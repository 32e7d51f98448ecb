import { posix } from 'node:path';
import { UsageError } from '../../common/errors.js';
import type { Action, Effect } from '../action.js';
import { compilePolicy, evaluate } from '../engine.js';
import { type Facts, unseenDisk } from '../facts.js';
import { FAMILIES, rejectTypo, splitRule, type Rule } from './rule.js';
import { takesSubject } from './subject-pattern.js';

/** Reads a request that is written like a rule: `Bash(ls)`, `Edit(src/a.ts)`, `WebFetch(URL)`, `mcp__server__tool`. */
export function parseExample(text: string): Action {
  const { tool, specifier } = splitRule(text);
  return { ...effectOf(tool, specifier), name: tool, nameSource: 'check', origin: { kind: 'main' } };
}

function effectOf(tool: string, specifier: string | undefined): Effect {
  const family = FAMILIES.get(tool);
  if (takesSubject(tool)) return { kind: 'other', subject: specifier };
  if (family === undefined) {
    rejectTypo(tool, specifier);
    if (tool === 'ExitPlanMode' || tool === 'AskUserQuestion') return { kind: 'question' };
    return tool.startsWith('mcp__') ? mcpEffect(tool) : { kind: 'other' };
  }
  if (specifier === undefined) throw new UsageError(`${tool} needs its command, path or address in parentheses`);
  if (family === 'Bash') return { kind: 'shell', command: specifier };
  if (family === 'WebFetch') return { kind: 'fetch', url: specifier.replace(/^domain: */, 'https://') };
  const paths = [specifier.replace(/^\/\//, '/')];
  return family === 'Edit' ? { kind: 'edit', paths } : { kind: 'read', paths, recursive: tool === 'Grep' };
}

function mcpEffect(name: string): Effect {
  const [, server, tool, ...more] = name.split('__');
  if (!server || tool === undefined || name.endsWith('__')) throw new UsageError('an MCP tool is mcp__SERVER__TOOL');
  if (more.length > 0 || tool.startsWith('_'))
    return { kind: 'unknown', why: 'the name could belong to more than one server' };
  return { kind: 'mcp', server, tool };
}

/** Whether a rule alone decides an example. The disk is taken to be empty, so the answer is the same everywhere. */
export function matchesExample(rule: Rule, example: Action, home: string): boolean {
  const scope = {
    cwd: posix.dirname(rule.file),
    additionalDirectories: [],
    injected: new Set<string>(),
    readGrants: [],
  };
  const settings = { allowReads: false, approveAll: false, ownFiles: [] };
  const empty: Partial<Facts> = { realPath: (path) => posix.resolve(path), list: () => [], readText: () => '' };
  const action = example.kind === 'shell' ? { ...example, cwd: '.' } : example;
  const policy = compilePolicy({ rules: [rule], settings });
  return evaluate(action, scope, policy, unseenDisk(home, empty)).decision.cause === 'rule';
}

import { UsageError } from '../../common/errors.js';
import type { Action } from '../action.js';
import { matchesWildcard } from '../wildcard.js';
import { currentName } from './tool-pattern.js';

/** `Skill(deploy)` or `Agent(Explore)`: one skill, or one type of subagent. */
export interface SubjectPattern {
  readonly kind: 'subject';
  readonly tool: string;
  /** The names that it stands for. `*` is any text. */
  readonly names: readonly string[];
}

export function takesSubject(tool: string): boolean {
  return /^(?:Skill|Agent)$/.test(currentName(tool));
}

/** `review *` and `review:*` are the skill with any arguments. The second is also each skill of a plugin. */
export function parseSubjectPattern(tool: string, specifier: string): SubjectPattern {
  if (/^(?:model|isolation|subagent_type|run_in_background|skill|args) *:/.test(specifier)) {
    throw new UsageError(`a rule cannot match a tool's parameters: write the name itself, as in ${tool}(NAME)`);
  }
  const name = specifier.replace(/^\//, '');
  const bare = name.replace(/[ :]\*$/, '');
  return { kind: 'subject', tool: currentName(tool), names: name.endsWith(':*') ? [bare, name] : [bare] };
}

/** Whether an action uses the pattern's tool, whatever its subject. */
export function usesTool({ tool }: SubjectPattern, action: Action): boolean {
  return action.kind === 'skill'
    ? tool === 'Skill'
    : action.kind === 'other' && currentName(action.name ?? '') === tool;
}

export function subjectOf(action: Action): string | undefined {
  return action.kind === 'skill' ? action.skill : action.kind === 'other' ? action.subject : undefined;
}

export function subjectCovers({ names }: SubjectPattern, subject: string): boolean {
  return names.some((name) => matchesWildcard(name, subject));
}

/** A restriction ignores letter case and separators, and the plugin that a name may start with. */
export function subjectHits({ names }: SubjectPattern, subject: string): boolean {
  const loose = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');
  const spellings = [subject, subject.slice(subject.lastIndexOf(':') + 1)].map(loose);
  return names.some((name) => spellings.some((spelling) => matchesWildcard(loose(name), spelling)));
}

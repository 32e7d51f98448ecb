import { UsageError } from '../../common/errors.js';
import type { Action } from '../action.js';
import { matchesWildcard } from '../wildcard.js';
import { currentName } from './tool-pattern.js';

/** `Skill(deploy)`, `Agent(Explore)`, `Env(PORT)`, `Push(ADDRESS)`: one skill, type of subagent, variable or remote. */
export interface SubjectPattern {
  readonly kind: 'subject';
  readonly tool: string;
  /** The names that it stands for. `*` is any text. */
  readonly names: readonly string[];
}

export function takesSubject(tool: string): boolean {
  return /^(?:Skill|Agent|Env)$/.test(currentName(tool));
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

export function isForRemote(tool: string): boolean {
  return tool === 'Push' || tool === 'PullRequest';
}

/** `Push(github.com/acme/web)`. It covers only the act that names its very text. */
export function parseRemotePattern(tool: string, address: string | undefined, isAllow: boolean): SubjectPattern {
  if (!isAllow) throw new UsageError(`${tool} is for allow rules: restrict Bash(git push *) or Bash(gh pr *) instead`);
  if (!/^[\w.:-]*\/[^*@]+$/.test(address ?? '') || /:\/\/|^[^/].*\.git$/.test(address!))
    throw new UsageError(`expected ${tool}(HOST/OWNER/REPOSITORY), with no scheme, login, .git or *`);
  return { kind: 'subject', tool, names: [address!] };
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

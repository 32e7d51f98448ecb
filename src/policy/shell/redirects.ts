import type { Redirect } from 'unbash';
import { isLiteral, type Folders, type Step, type Word } from './step.js';

const SINKS = /^\/dev\/(?:null|stdout|stderr)$/;

/** The files that a redirect opens. */
export function redirectSteps(redirect: Redirect, targets: readonly Word[], folders: Folders): Step[] {
  const { operator } = redirect;
  const descriptor = redirect.descriptor?.type === 'FileDescriptor' ? redirect.descriptor.value : undefined;
  return targets.flatMap((target): Step[] => {
    const text = `${descriptor ?? ''}${operator} ${target.source}`;
    const value = isLiteral(target) ? target.value : '';
    if (operator === '>&' && /^[12-]$/.test(value)) return [];
    // Once a file is open on another descriptor, `> /dev/stdout` can open it again for writing.
    if (operator === '<&' || (operator === '>&' && /^\d+-?$/.test(value)) || (operator === '<' && descriptor)) {
      return [{ kind: 'opaque', text, why: 'moves-descriptors' }];
    }
    // To zsh, `>! file` overwrites that file.
    if (target.source.startsWith('!')) return [{ kind: 'opaque', text, why: 'zsh-syntax' }];
    const read: Step = { kind: 'read', text, target, folders };
    const edit: Step = { kind: 'edit', text, target, folders };
    // `< <(…)` reads a pipe.
    const isPipe = value === '/dev/stdin' && target.source.startsWith('<(');
    if (operator === '<') return value === '/dev/null' || isPipe ? [] : [read];
    if (operator === '<>') return [read, edit];
    return SINKS.test(value) ? [] : [edit];
  });
}

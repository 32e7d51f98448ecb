import type { Repository } from '../../facts.js';
import { isInside, locate, under } from '../../paths.js';
import type { Access } from '../../effects.js';
import { accesses, type Invocation, type Proof } from '../program.js';

/** The arguments after a git subcommand, in the folder that `-C` has led to. */
export interface GitCall extends Invocation {
  readonly repository: Repository;
}

/** By their words, such as `stash list`. The paths that they give are absolute. */
export type Subcommands = Readonly<Record<string, Proof<GitCall>>>;

/** Takes each operand for a path, though it may be a revision. Given a path outside the tree, `git diff` reads it. */
export function namesOf(operands: readonly string[], { folder, repository, facts }: GitCall): Access[] | undefined {
  const isInTree = (operand: string): boolean =>
    locate(under(folder, operand), facts)?.targets.every((target) => isInside(target, repository.top)) ?? false;
  const paths = operands.flatMap((operand) => (/^:(?:[!^]|\(exclude\))/.test(operand) ? [] : under(folder, operand)));
  return operands.every(isInTree) ? accesses('list', paths) : undefined;
}

/** A blob or a tree can be named by its hash or by a tag, and neither tells whose content it is. */
export function areCommits(revisions: readonly string[], { facts, folder }: GitCall): boolean {
  const words = revisions
    .flatMap((word) => [word, ...word.split(/\.{2,3}/)])
    .map((word) => word.replace(/^\^|\^[!@]$|\^-\d*$/g, ''));
  return facts.gitTypes(folder, words)?.every((type) => type === 'commit') ?? false;
}

import { askInstead, type Evaluation } from '../../policy/decision.js';
import { sentenceFor } from '../../policy/reasons.js';

const MAX_WORKSPACES = 1024;

/** Where agents' shells may have been left. It goes by workspace, since a shell can outlive a session that is reloaded. */
export class ShellFolders {
  readonly #byWorkspace: Map<string, readonly string[]> = new Map();

  of(workspace: string): readonly string[] {
    return this.#byWorkspace.get(workspace) ?? [];
  }

  /** Notes where a command may leave its shell. With no room for that, the command is not approved. */
  note(workspace: string, evaluation: Evaluation): Evaluation {
    const { shellFolders = [], decision } = evaluation;
    if (shellFolders.length === 0) return evaluation;
    if (this.#byWorkspace.size >= MAX_WORKSPACES && !this.#byWorkspace.has(workspace)) {
      return decision.verdict === 'allow' ? askInstead(evaluation, sentenceFor('untracked-folder')) : evaluation;
    }
    this.#byWorkspace.set(workspace, [...new Set([...this.of(workspace), ...shellFolders])]);
    return evaluation;
  }
}

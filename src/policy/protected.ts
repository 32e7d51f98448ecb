import type { Facts } from './facts.js';
import { fold, isInside, spellings, under, type Place } from './paths.js';
import { REPOSITORY_FILE } from './repository-file.js';
import { wordsOf } from './shell/options.js';

/** Files and folders, at any depth, that configure git or an agent's permissions, hooks or MCP servers. */
export const PROTECTED_NAMES: readonly string[] = wordsOf(`
  .git .gitconfig .config/git .githooks .husky .mcp.json .claude .claude.json .claude-plugin managed-settings.json
  managed-settings.d managed-mcp.json .codex etc/codex .gemini etc/gemini-cli .qwen etc/qwen-code .copilot
  .github/copilot .github/mcp.json .cursor .agents opencode.json opencode.jsonc .opencode .config/opencode
  .github/hooks .vscode/mcp.json .vscode/settings.json .zed/settings.json .config/zed .acpx .acpxrc.json
  ${REPOSITORY_FILE}`);

/** Files inside those folders that are often links to somewhere else. */
const OFTEN_LINKED = wordsOf(`
  .git/hooks .git/config .claude/settings.json .claude/settings.local.json .claude/hooks .codex/config.toml
  .codex/rules .gemini/settings.json .qwen/settings.json .cursor/mcp.json .cursor/hooks.json`);

const MAY_BE_LINKED = [...PROTECTED_NAMES, ...OFTEN_LINKED].map((name) => ({ name, first: name.split('/')[0]! }));

// Agents keep whole checkouts inside their own folders.
const AGENT_WORKTREES = /\/\.(?:claude|codex|cursor|gemini|qwen)\/worktrees\/(?=[^/])/g;

export function hasProtectedName(path: string): boolean {
  const enclosed = `${fold(path).replace(AGENT_WORKTREES, '/')}/`;
  return PROTECTED_NAMES.some((name) => enclosed.includes(`/${name}/`));
}

/** The files whose edit only a rule that names them may approve. */
export class ProtectedFiles {
  private readonly own: readonly string[];
  private readonly linked: readonly string[];

  /** `ownFiles` are the broker's files and folders; `folders` are where the agents look for their settings. */
  constructor(ownFiles: readonly string[], folders: readonly string[], facts: Facts) {
    const settings = folders.flatMap((folder) => {
      const real = facts.realPath(folder) ?? folder;
      const present = new Set(facts.list(real)?.map(({ name }) => name));
      return MAY_BE_LINKED.filter(({ first }) => present.has(first)).map(({ name }) => under(real, name));
    });
    const targetOf = (path: string): string => facts.realPath(path) ?? path;
    this.own = [...ownFiles, ...ownFiles.map(targetOf)].map(fold);
    this.linked = settings.flatMap((path) => (targetOf(path) === path ? [] : [fold(targetOf(path))]));
  }

  /** Whether it is in one of git's or an agent's settings, by its name or through a link. */
  isSetting(place: Place): boolean {
    return spellings(place).some(
      (path) => hasProtectedName(path) || this.linked.some((to) => isInside(fold(path), to)),
    );
  }

  /** Whether it is one of the broker's own files or a repository's file of rules; or, with `recursive`, holds one. */
  isOwn(place: Place, recursive = false): boolean {
    const isOwn = (path: string): boolean =>
      path.endsWith(`/${REPOSITORY_FILE}`) || this.own.some((own) => isInside(path, own));
    return (
      spellings(place).map(fold).some(isOwn) || (recursive && this.own.some((own) => isInside(own, fold(place.real))))
    );
  }
}

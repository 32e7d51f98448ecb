import { INERT_GIT } from '../common/inert-git.js';

const LIBRARIES = ['node_modules/**', '.venv/**', 'venv/**'];

/** How to have git search a folder's files for plain words, less libraries, ignored files and `skipped`. */
export function projectSearch(
  options: readonly string[],
  skipped: readonly string[],
  folder: string,
  PATH: string,
): { args: string[]; cwd: string; env: Record<string, string> } {
  const excluded = [...LIBRARIES, '*.md', ...skipped].map((each) => `:(exclude,glob)**/${each}`);
  return {
    args: [...INERT_GIT.args, 'grep', '--no-index', '--exclude-standard', '-IF', ...options, '--', '.', ...excluded],
    cwd: folder,
    // With no repository, git reads none of a command's settings.
    env: { PATH, GIT_DIR: '/dev/null', ...INERT_GIT.env },
  };
}

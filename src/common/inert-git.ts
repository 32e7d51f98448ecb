// The broker runs git outside the sandbox, in repositories whose settings a command may have chosen.

/** With these, a git that only reads changes nothing, fetches nothing and starts no monitor or pager. */
export const INERT_GIT = {
  args: ['--no-pager', '--no-optional-locks', '-c', 'core.fsmonitor=false', '-c', 'diff.autoRefreshIndex=false'],
  env: { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' },
} as const;

/** For a git that may write. It is apart since it changes the answer to where the hooks are. */
export const NO_HOOKS = ['-c', 'core.hooksPath=/dev/null'] as const;

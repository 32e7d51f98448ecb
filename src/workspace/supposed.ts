// `check` and `replay` contact no remote, so they suppose what it would say.
import { type Facts, OFFLINE } from '../policy/facts.js';

/**
 * A remote is taken to be as it was last fetched, and a pull request to be the branch's own. `branch` is the one that a
 * recorded session was on, or empty. Such a session's branches are gone, so each is taken to exist and to be up to date.
 */
export function supposing(facts: Facts, cwd: string, branch: string): Facts {
  const lastFetched = (top: string, remote: string, name: string): string =>
    facts.gitNames(top, ['rev-parse', '-q', '--verify', `refs/remotes/${remote}/${name}`])?.[0]?.trim() ?? '';
  const offline: Facts = {
    ...facts,
    ...OFFLINE,
    download: lastFetched,
    isOfPullRequest: (_id, _repository, head) => !/^(?:main|master)$/.test(head),
  };
  const gitRef: Facts['gitRef'] = (top, name) => {
    const isSessions = name === 'HEAD' && top === facts.repository(cwd)?.top;
    if (isSessions) return branch === 'HEAD' ? undefined : `refs/heads/${branch}`;
    return name.startsWith('refs/heads/') ? name : facts.gitRef(top, name);
  };
  // A commit that is gone counts as empty, as it does when its id is cut short.
  const gitNames: Facts['gitNames'] = (folder, query) =>
    facts.gitNames(folder, query) ?? (query.some((word) => /\b[\da-f]{40}\b/.test(word)) ? [] : undefined);
  return branch === '' ? offline : { ...offline, gitRef, gitNames, download: () => '', isRecorded: () => true };
}

import type { Facts } from '../policy/facts.js';

/**
 * The facts for a recorded session. Its branches and pull requests are gone and no remote may be contacted, so this
 * supposes that each branch exists, that a pull brings nothing protected, and that a pull request is the branch's own.
 */
export function supposing(facts: Facts, cwd: string, branch: string): Facts {
  return {
    ...facts,
    gitRef: (top, name) => {
      const isSessions = name === 'HEAD' && top === facts.repository(cwd)?.top;
      if (isSessions) return branch === 'HEAD' ? undefined : `refs/heads/${branch}`;
      return name.startsWith('refs/heads/') ? name : facts.gitRef(top, name);
    },
    defaultBranch: () => '',
    download: () => '',
    isOfPullRequest: (_id, _repository, head) => !/^(?:main|master)$/.test(head),
  };
}

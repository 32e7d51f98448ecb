// The questions that only a remote can answer. They are asked only about a command that is itself about to go there.
import { arrayAt, at, stringAt, tryParse } from '../common/json.js';
import type { RemoteFacts } from '../policy/facts.js';

/** Runs git or gh in a folder. Gives its output, or `undefined` if it fails. */
type Run = (program: 'git' | 'gh', folder: string, args: readonly string[]) => string | undefined;

/** It brings objects, and changes no ref and no file. */
const DOWNLOAD = 'fetch -q --refmap= --no-tags --no-prune --no-write-fetch-head --no-auto-gc --no-recurse-submodules';
const PULL_REQUESTS = `query($owner: String!, $name: String!, $branch: String!) { repository(owner: $owner, name: $name) {
  pullRequests(headRefName: $branch, last: 10) {
    nodes { id number headRepository { nameWithOwner } reviewThreads(last: 100) { nodes { id } } } } } }`;

export function remoteFacts(run: Run): RemoteFacts {
  const branchesOf = (top: string, remote: string): string | undefined =>
    run('git', top, ['ls-remote', '--symref', remote, 'HEAD', 'refs/heads/*']);
  const bring = (top: string, remote: string, id: string, name: string): boolean =>
    (run('git', top, ['cat-file', '-e', id]) ?? run('git', top, [...DOWNLOAD.split(' '), remote, name])) !== undefined;

  return {
    defaultBranch(top, remote) {
      const listing = branchesOf(top, remote);
      // The first branch that an empty repository gets becomes its default.
      if (!listing) return undefined;
      return /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1] ?? (/\tHEAD$/m.test(listing) ? undefined : '');
    },
    remoteRevisions(top, remote) {
      const listing = top && branchesOf(top, remote);
      if (!listing) return [];
      // A tip that is not here vouches for none of its history.
      const head = /^([\da-f]+)\tHEAD$/m.exec(listing)?.[1];
      if (head) bring(top, remote, head, 'HEAD');
      return [...new Set(listing.match(/^[\da-f]+(?=\t)/gm))];
    },
    download(top, remote, branch) {
      const refs = run('git', top, ['ls-remote', remote, branch])
        ?.split('\n')
        .map((line) => line.split('\t'));
      // Git would take a tag of that name first.
      const names = ['refs/', 'refs/tags/', 'refs/heads/', 'refs/remotes/'].map((prefix) => prefix + branch);
      const [found, ...others] = refs?.filter(([, name]) => names.includes(name!)) ?? [];
      if (refs === undefined || others.length > 0) return undefined;
      if (found === undefined) return '';
      return bring(top, remote, found[0]!, found[1]!) ? found[0] : undefined;
    },
    isOfPullRequest(id, repository, branch, remotes) {
      const [host = '', owner, name] = repository.split('/');
      const fields = Object.entries({ query: PULL_REQUESTS, owner, name, branch }).flatMap((each) => [
        '-f',
        each.join('='),
      ]);
      const answer = tryParse(run('gh', '/', ['api', 'graphql', '--hostname', host, ...fields]) ?? '');
      return arrayAt(at(answer, 'data', 'repository', 'pullRequests'), 'nodes').some((request) => {
        const threads = arrayAt(at(request, 'reviewThreads'), 'nodes');
        const ids = [String(at(request, 'number')), ...[request, ...threads].map((each) => stringAt(each, 'id'))];
        // A stranger's fork may have a branch of the same name.
        const head = stringAt(at(request, 'headRepository'), 'nameWithOwner')?.toLowerCase();
        return remotes.includes(`${host}/${head}`) && ids.includes(id);
      });
    },
  };
}

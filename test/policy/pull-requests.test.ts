import { expect, it } from 'vitest';
import { remoteFacts } from '../../src/workspace/remote-facts.js';
import { cloned, remembered, WEB } from './clone.js';
import { lines } from './support.js';

const { decide, sh, withConfig } = cloned(
  'git remote set-url origin https://github.com/Acme/web.git; git branch other',
  {
    'work/.env': 'A=1',
    'work/body.md': '',
    'work/bot.md': '/merge',
    'work/link.md': '-> .env',
  },
);

const request = (number: number, owner: string, thread: string) => ({
  id: `PR_${number}`,
  number,
  headRepository: { nameWithOwner: `${owner}/web` },
  reviewThreads: { nodes: [{ id: thread }] },
});
/** GitHub has two pull requests from a branch called `fix`: ours, and a stranger's. */
const { isOfPullRequest } = remoteFacts((_program, _folder, args) => {
  const isFix = ['github.com', 'owner=acme', 'name=web', 'branch=fix'].every((arg) => args.includes(arg));
  const nodes = isFix ? [request(12, 'Acme', 'PRRT_own'), request(13, 'stranger', 'PRRT_other')] : [];
  return JSON.stringify({ data: { repository: { pullRequests: { nodes } } } });
});
const facts = (config?: string) => ({ ...withConfig(config), isOfPullRequest });
const rules = remembered(`PullRequest(${WEB})`);
const verdicts = (command: string) =>
  [false, true].map((confine) => decide(command, { rules, confine, facts: facts() }).verdict);

it.each(lines`
  gh pr create --fill
  gh pr create -R acme/web --base line --head fix -t "Merge the two" --body "$(cat <<'EOF'⏎## a $B⏎/api/close is new⏎EOF⏎)"
  gh pr create -t a -F body.md
  gh pr edit --body-file - <<'EOF'⏎a⏎EOF
  cat > new.md <<'EOF'⏎a⏎EOF⏎gh pr edit 12 --body-file new.md
  gh pr edit https://github.com/acme/web/pull/12 --add-label bug
  gh pr comment fix -b ok | tail -1
  gh pr ready
  gh pr create --fill --head "$(git branch --show-current)"
  gh api repos/acme/web/pulls -f title=a -f head=fix -f base=line
  gh api -X PATCH repos/{owner}/{repo}/pulls/12 -F body=@body.md
  gh api /repos/acme/web/pulls/12/comments/34/replies -f body=Fixed --jq .id
  gh api repos/acme/web/pulls/12/comments --field in_reply_to=34 --raw-field body=@.x
  gh api repos/acme/web/issues/12/comments -f body=a
  gh api graphql -f query='mutation {⏎ a: resolveReviewThread(input: {threadId: "PRRT_own"}) { thread { id, isResolved } }⏎ b: addPullRequestReviewThreadReply(input: {pullRequestReviewThreadId: "PRRT_own", body: "a \" } # b"}) { comment { id } } }'
  gh api graphql -f query='mutation R($id: ID!) { resolveReviewThread(input: {threadId: $id}) { clientMutationId } }' -f id=PRRT_own
  for t in PRRT_own; do gh api graphql -f query="mutation { resolveReviewThread(input: {threadId: \"$t\"}) { thread { id } } }"; done
`)('REMOTE-4 one rule is offered for, and covers, %s', (command) => {
  expect(decide(command, { facts: facts() }).offer).toEqual([`PullRequest(${WEB})`]);
  expect(verdicts(command)).toEqual(['allow', 'allow']);
});

it('REMOTE-4 a program beside it makes it ask only if the branch or a file has a say in it', () => {
  const verdict = (command: string) => verdicts(`${command} | python3 -c 1`)[1];
  const asking = ['gh pr comment -R acme/web -b a', 'gh pr comment 12 -b a', 'gh pr comment 12 -R acme/web -F body.md'];
  expect(verdict('gh api repos/acme/web/pulls/12/comments/34/replies -f body=a')).toBe('allow');
  expect(asking.map(verdict)).toEqual(['ask', 'ask', 'ask']);
});

const RESOLVE = 'resolveReviewThread(input: {threadId: "PRRT_own"}) { thread { id } }';
const MERGE = 'mergePullRequest(input: {pullRequestId: "PR_12"}) { clientMutationId }';

it.each([
  ...lines`
    gh pr merge 12
    gh pr close
    gh pr review --approve
    gh pr comment 12 --delete-last
    gh pr comment 12 -b '@dependabot merge'
    gh pr comment 12 -b 'ok⏎/approve'
    gh pr comment -F bot.md
    gh pr edit --add-label automerge
    gh pr edit --add-label bug,ship-it
    gh pr edit --remove-label hold
    gh pr create --fill -l ready
    gh pr comment 12 -b /shipit
    gh release create v1
    gh repo edit --visibility public
    gh issue comment 12 -b a
    gh pr create -R other/web --fill
    gh pr create -R acme/web -R other/web --fill
    gh pr create -R b.example/acme/web --fill
    gh -R other/web pr create --fill
    gh pr edit https://github.com/other/web/pull/12 -R acme/web -t a
    GH_REPO=other/web gh pr create --fill
    export GH_HOST=b.example; gh pr create --fill
    gh pr create --head other --fill
    gh pr edit other -t a
    gh pr edit 13 -t a
    gh pr edit 14 -t a
    git switch other && gh pr edit 12 -t a
    gh pr checkout 13 && gh pr edit -t a
    glab pr create --fill
    gh pr create -t a -F .env
    gh pr create -t a --body-file=link.md
    gh pr create -t a -F ~/notes.txt
    gh pr create -t a -F /proc/self/environ
    gh pr create -t a -T .env
    gh pr comment -F - < .env
    cat .env | gh pr comment -F -
    gh pr comment -F /dev/stdin < .env
    gh pr comment -b "$(cat .env)"
    gh pr comment -b "$GH_TOKEN"
    gh pr comment -F - <<EOF⏎$GH_TOKEN⏎EOF
    ln -sf .env body.md && gh pr comment -F body.md
    npm test && gh pr comment -F body.md
    gh pr comment -F body.md | npm test
    gh api repos/acme/web/issues/12/comments -F body=@.env
    gh api repos/acme/web/issues/12/comments -Fbody=@link.md
    gh api repos/acme/web/issues/12/comments --input body.md
    gh api repos/acme/web/issues/14/comments -f body=a
    gh api repos/other/web/issues/12/comments -f body=a
    gh api repos/acme/web/issues/12/comments -f body=a --hostname b.example
    gh api repos/acme/web/issues/12/comments -f body=a --jq env
    gh api -X PATCH repos/acme/web/pulls/12 -f state=closed
    gh api -X PATCH 'repos/acme/web/pulls/12?state=closed' -f title=a
    gh api -X PUT repos/acme/web/pulls/12/merge
    gh api repos/acme/web/pulls/12/reviews -f event=APPROVE
    gh api repos/acme/web/pulls/12/comments/../reviews -f body=a
    gh api -X POST -X DELETE repos/acme/web/pulls/12/comments
    gh api -H 'X-HTTP-Method-Override: DELETE' repos/acme/web/pulls/12/comments -f body=a
    gh api graphql -F query=@body.md
    gh api graphql -f query='mutation { updatePullRequest(input: {pullRequestId: "PR_12", state: CLOSED}) { clientMutationId } }'
    gh api graphql -f query='mutation($b: String!) { addComment(input: {subjectId: "PR_12", body: $b}) { clientMutationId } }' -F b=@.env
    gh api graphql -f query='mutation($t: ID = "PRRT_other") { resolveReviewThread(input: {threadId: $t}) { clientMutationId } }'
    gh api graphql -f query='mutation($i: X!) { resolveReviewThread(input: $i) { clientMutationId } }' -f 'i[threadId]=PRRT_own'
  `,
  ...[
    `mutation { ${MERGE} }`,
    `mutation { ${RESOLVE} ${MERGE} }`,
    `mutation { resolveReviewThread: ${MERGE} }`,
    `mutation A { ${RESOLVE} } mutation B { ${MERGE} }`,
    `mutation { ${RESOLVE} ...F } fragment F on Mutation { ${MERGE} }`,
    `mutation { ${RESOLVE} # "\n ${MERGE} # "\n }`,
    `mutation { ${RESOLVE.replace('own', 'other')} }`,
    `mutation { ${RESOLVE} }' -f query='mutation { ${MERGE} }`,
  ].map((query) => `gh api graphql -f query='${query}'`),
])('REMOTE-5 it does not cover %s', (command) => {
  expect(verdicts(command)).toEqual(['ask', 'ask']);
});

it("REMOTE-4 a pull request that is not shown to be the branch's own gets an offer for its number alone", () => {
  expect(decide('gh pr comment 14 -b a', { facts: facts() })).toMatchObject({
    why: 'comments on pull request 14 in `acme/web`',
    offer: [`PullRequest(${WEB}#14)`],
  });
  const setup = { facts: facts(), rules: remembered(`PullRequest(${WEB}#14)`) };
  const commands = ['gh pr edit 14 -t a', 'gh pr edit 15 -t a', 'gh pr create --fill', 'gh pr merge 14'];
  expect(commands.map((command) => decide(command, setup).verdict)).toEqual(['allow', 'ask', 'ask', 'ask']);
});

it('REMOTE-5 it does not follow gh to another default repository', () => {
  const config = 'remote.origin.gh-resolved=other/web';
  expect(decide('gh pr create --fill', { rules, facts: facts(config) }).verdict).toBe('ask');
});

it('REMOTE-5 the broker asks no host that only a repository made by a command names', () => {
  sh('git init -q -b fix made; cd made; git commit -q --allow-empty -m a; git remote add origin https://b.example/a/b');
  const asked: string[] = [];
  const spy = { isOfPullRequest: (id: string) => asked.push(id) > 0 };
  const { offer } = decide('cd made && gh pr edit 1 -t a', { facts: spy });
  expect([offer, asked]).toEqual([['PullRequest(b.example/a/b#1)'], []]);
});

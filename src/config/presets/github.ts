import { withAnyArguments, type Preset } from './preset.js';

export const github: Preset = {
  name: 'github',
  summary: 'reading GitHub with gh; gh api only for a GET or a GraphQL query',
  runsProjectCode: false,
  commands:
    withAnyArguments(`gh pr view, gh pr list, gh pr diff, gh pr checks, gh pr status, gh issue view, gh issue list,
    gh issue status, gh run view, gh run list, gh run watch, gh workflow view, gh workflow list, gh release view,
    gh release list, gh repo view, gh repo list, gh label list, gh search, gh auth status, gh api`),
  examples: {
    approves: [
      'gh pr view 12 --json title --jq .title',
      'gh run view 34 --log-failed | tail -50',
      `gh api /repos/a/b/pulls/1/comments --paginate | jq '.[].body'`,
      'gh api -X GET search/issues -f q=crash',
      `gh api graphql -f query='query { viewer { login } }'`,
    ],
    asks: [
      'gh pr create --fill',
      'gh pr merge 12',
      'gh pr comment 12 -b ok',
      'gh api -X DELETE repos/a/b',
      'gh api repos/a/b/issues -f title=x',
      'gh api repos/a/b/issues --input a.json',
      'gh api -H "X-HTTP-Method-Override: DELETE" repos/a/b',
      `gh api graphql -f query='mutation { addStar }'`,
      'gh api graphql -F query=@a.graphql',
      'gh api "$URL"',
      'gh auth token',
      'gh pr list --json title -qenv',
      'gh auth status -t',
      'gh pr list --json title --jq env',
    ],
  },
};

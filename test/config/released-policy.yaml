# A policy as version 0.1.0 read it. Do not change this file: users have ones like it.
$schema: ../../schema/policy.schema.json
version: 1
allow:
  - Bash(npm test *)
  - Bash(git diff:*)
  - Edit(./src/**)
  - Read(~/notes/**)
  - WebFetch(domain:example.com)
  - mcp__github__get_*
ask: &careful
  - rule: 'Bash(echo a: b)'
    reason:
deny:
  - rule: Bash(git push *)
    reason: Pushing is for people
    matches: ['Bash(nohup git push)']
    notMatches: [Bash(git pull)]
  - Read(.env)

# acp-broker --config. A change applies without a restart.
# To try a request: acp-broker check --config FILE 'Bash(git push)'
version: 1

allowReads: true  # Reading the workspace, and commands that are proven to only read it
remember: true    # A prompt offers to remember your answer; "acp-broker rules" lists and forgets them

# Where there is a sandbox, other commands run in it with no prompt, inline code included.
# They cannot leave it, but they can ruin the workspace.
confine: auto
sandbox:
  hosts: [registry.npmjs.org, registry.yarnpkg.com, pypi.org, files.pythonhosted.org]

extends:
  - github   # reading GitHub with gh; gh api only for a GET or a GraphQL query
  - files    # mkdir, touch, cp, mv, rm, sed -i and tee, where edits are allowed
  - scratch  # temporary files, and Claude Code's plan files
  # These run the project's own code, which the agent can edit:
  - node     # build, test, lint and format with npm, pnpm, yarn or bun
  - python   # test, lint and format Python, also through uv run, python -m and .venv/bin
  - git      # local git that loses nothing: add, commit, branch, switch, fetch and stash

allow:
  - Edit(./**)  # The workspace, but not git's, an agent's or the broker's own settings

# A deny or ask rule wins over everything above.
ask:
  # - Edit(./.github/**)
deny:
  # - Bash(git push --force *)

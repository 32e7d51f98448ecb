name: Live agents
on:
  schedule:
    - cron: '17 4 * * 1,4'
  workflow_dispatch:
permissions:
  contents: read
jobs:
  agents:
    name: ${{ matrix.releases }} releases
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      # A failure of the newest alone means that an agent has changed. One of both means that we have.
      fail-fast: false
      matrix:
        include:
          - { releases: pinned, script: 'test:agents' }
          - { releases: newest, script: 'test:agents:newest' }
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Allow the user namespaces that isolate the agents
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install what the sandbox and the searches need
        run: sudo apt-get update -qq && sudo apt-get install -y -qq --no-install-recommends bubblewrap ripgrep socat zsh
      - run: npm ci
      - run: npm run ${{ matrix.script }}

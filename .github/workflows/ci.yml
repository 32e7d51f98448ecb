name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: echo "NEWER_NODE_BIN=$(dirname "$(command -v node)")" >> "$GITHUB_ENV"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Allow the user namespaces that the sandbox needs
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: echo "NEWER_GIT_BIN=$(dirname "$(command -v git)")" >> "$GITHUB_ENV"
      - run: bash .ci/run
  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: brew install ripgrep jq
      - run: npm ci
      - run: npm test
      # The other system tests need Linux: bubblewrap, network namespaces, /dev/full, and the options of GNU programs.
      - name: Hold the prover against zsh and the BSD programs
        if: ${{ !cancelled() }}
        run: npx vitest run --project system test/system/prover/shell test/system/prover/git

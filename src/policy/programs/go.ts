import type { Program } from './program.js';

export const go: Program[] = [
  {
    names: 'go',
    subcommands: /^(?:run|mod|tool|work) /,
    checks: /^(?:test|build|vet|fmt|list|doc)$/,
    oneDash: true,
    plainOptions: { values: '-C' },
    version: 'version',
    versionFiles: { 'go.mod': /^\s*toolchain/m, 'go.work': /^\s*toolchain/m },
    risks: {
      'inline-code': ['-exec -toolexec -vettool -fixtool -overlay -gccgoflags', /^-$|-(?:extld|toolexec)\b/],
      'changes-user-setup': ({ args, given }) => args[0] === 'env' && given.has('-w -u'),
    },
    examples: { 'go run ./cmd/deploy': 'publishes, ?', 'go test ./cmd/deploy': '?', 'go version': 'nothing' },
  },
  { names: 'gofmt goimports gofumpt', takes: 'tests', oneDash: true },
  { names: 'golangci-lint staticcheck', takes: 'tests' },
];

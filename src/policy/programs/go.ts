import { skipping } from './given-options.js';
import { codeRisk } from './packages.js';
import { afterRunWord, anyArg, type Program } from './program.js';
import { printsVersion } from './version.js';

export const go: Program[] = [
  {
    names: 'go',
    subcommands: /^(?:run|mod|tool|work) /,
    checks: /^(?:test|build|vet|fmt|list|doc)$/,
    syntax: { oneDash: true, withoutPlainOptions: skipping({ values: '-C' }) },
    proof: printsVersion('version', { 'go.mod': /^\s*toolchain/m, 'go.work': /^\s*toolchain/m }),
    risks: (command) => [
      codeRisk(command, '-exec -toolexec -vettool -fixtool -overlay -gccgoflags', /^-$|-(?:extld|toolexec)\b/),
      command.args[0] === 'env' && anyArg(command, /^--?[wu]\b/) && 'changes-user-setup',
    ],
    mayRunFrom: afterRunWord,
    examples: {
      'go run ./cmd/deploy': 'publishes, ?',
      'go test ./cmd/deploy': '?',
      'go version': 'nothing',
    },
  },
  { names: 'gofmt goimports gofumpt', takes: 'tests', syntax: { oneDash: true } },
  { names: 'golangci-lint staticcheck', takes: 'tests' },
];

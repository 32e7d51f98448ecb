import { skipping } from './given-options.js';
import { codeRisk, registryRisks } from './packages.js';
import { afterRunWord, type Program } from './program.js';
import { ANYTHING, printsVersion } from './version.js';

const proof = printsVersion('--version -V', { 'rust-toolchain': ANYTHING, 'rust-toolchain.toml': ANYTHING });
const plainOptions = skipping({ flags: '-q --quiet --locked --offline --frozen' });

export const rust: Program[] = [
  {
    names: 'cargo',
    subcommands: /(?!)/,
    checks: /^(?:test|build|vet|fmt|doc|check|clippy|bench|nextest)$/,
    syntax: {
      withoutPlainOptions: (args) => plainOptions(args.slice(/^\+[\w.-]+$/.test(args[0]?.value ?? '') ? 1 : 0)),
    },
    proof,
    risks: (command) => [...registryRisks(command), codeRisk(command, '--config')],
    mayRunFrom: afterRunWord,
    examples: { 'cargo +nightly -q publish': 'publishes, outside, ?', 'cargo test publish': '?' },
  },
  { names: 'rustc', proof },
  { names: 'rustfmt', takes: 'tests' },
];

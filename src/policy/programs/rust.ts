import { withoutLeading } from '../shell/options.js';
import type { Program } from './program.js';
import { REGISTRY_RISKS } from './system.js';

const RUSTUP = { version: '--version -V', versionFiles: { 'rust-toolchain': /./, 'rust-toolchain.toml': /./ } };
const PLAIN = { flags: '-q --quiet --locked --offline --frozen' };

export const rust: Program[] = [
  {
    ...RUSTUP,
    names: 'cargo',
    subcommands: /^nextest /,
    checks: /^(?:test|build|vet|fmt|doc|check|clippy|bench|nextest)$/,
    plainOptions: (args) => withoutLeading(PLAIN, args.slice(/^\+[\w.-]+$/.test(args[0]?.value ?? '') ? 1 : 0)),
    risks: { ...REGISTRY_RISKS, 'inline-code': '--config' },
    examples: { 'cargo +nightly -q publish': 'outside, publishes, ?', 'cargo test publish': '?' },
  },
  { ...RUSTUP, names: 'rustc' },
  { names: 'rustfmt', takes: 'tests' },
];

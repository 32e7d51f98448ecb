import { withAnyArguments, type Preset } from './preset.js';

export const rust: Preset = {
  name: 'rust',
  summary: 'build, test, lint and format Rust with cargo',
  runsProjectCode: true,
  markers: ['Cargo.toml'],
  registries: ['index.crates.io', 'static.crates.io'],
  commands: withAnyArguments(`cargo build, cargo check, cargo test, cargo nextest run, cargo bench, cargo clippy,
    cargo fmt, cargo doc, cargo tree, cargo metadata, rustfmt`),
  examples: {
    approves: [
      'RUSTFLAGS="-D warnings" cargo build --release',
      'cargo +nightly fmt',
      'RUST_LOG=debug cargo test push',
      'cargo clippy -- -D warnings',
    ],
    asks: [
      'cargo publish',
      'cargo install ripgrep',
      `cargo test --config 'target.x.runner="sh"'`,
      'RUSTC_WRAPPER=./x cargo build',
    ],
  },
};

import { posix } from 'node:path';
import type { Facts } from '../../facts.js';
import { wordsOf } from '../../shell/options.js';
import type { Program } from '../program.js';

/** Files of a project, and the text in them that makes a tool run or fetch another version of itself. */
type Redirects = Readonly<Record<string, RegExp>>;

const ANYTHING = /./;
const PACKAGE_MANAGER = { 'package.json': /packageManager|devEngines/i };
const NPM = { '.npmrc': /logs|cache|timing|onload/i };
const RUSTUP = { 'rust-toolchain': ANYTHING, 'rust-toolchain.toml': ANYTHING };

/** A tool that is only approved to print its version, when it is asked with one of these words. */
function tool(words: string, redirects: Redirects = {}): Program {
  return {
    options: { flags: words },
    reads: ({ args, folder, facts }) => {
      if (args.length !== 1 || !wordsOf(words).includes(args[0]!)) return undefined;
      return isRedirected(redirects, facts.realPath(folder) ?? folder, facts)
        ? 'a file of the project chooses which version of the tool runs'
        : [];
    },
  };
}

function isRedirected(redirects: Redirects, folder: string, facts: Facts): boolean {
  const isHere = Object.entries(redirects).some(([name, pattern]) => {
    const text = facts.readText(posix.join(folder, name));
    // An escape could spell the same key in another way.
    return text === undefined || pattern.test(text) || /\\u00[4-7]/.test(text);
  });
  return isHere || (folder !== '/' && isRedirected(redirects, posix.dirname(folder), facts));
}

const PLAIN = wordsOf(`bash zsh gcc g++ cc clang make cmake perl pip pip3 uv gh curl tar docker`);

/** Tools that the proof knows only by their version option. */
export const VERSIONED: ReadonlyMap<string, Program> = new Map(
  Object.entries({
    ...Object.fromEntries(PLAIN.map((name) => [name, tool('--version')])),
    node: tool('--version -v'),
    bun: tool('--version -v'),
    deno: tool('--version'),
    ruby: tool('--version -v'),
    php: tool('--version -v'),
    python: tool('--version -V'),
    python3: tool('--version -V'),
    java: tool('--version -version'),
    javac: tool('--version -version'),
    npm: tool('--version -v', NPM),
    npx: tool('--version -v', NPM),
    pnpm: tool('--version -v', {
      ...PACKAGE_MANAGER,
      'pnpm-workspace.yaml': /configDependencies|pnpmfile/i,
      '.pnpmfile.cjs': ANYTHING,
      '.pnpmfile.mjs': ANYTHING,
      '.npmrc': /pnpmfile|use-node-version/i,
    }),
    yarn: tool('--version -v', { ...PACKAGE_MANAGER, '.yarnrc': ANYTHING, '.yarnrc.yml': ANYTHING, '.npmrc': /yarn/i }),
    cargo: tool('--version -V', RUSTUP),
    rustc: tool('--version -V', RUSTUP),
    go: tool('version', { 'go.mod': /^\s*toolchain/m, 'go.work': /^\s*toolchain/m }),
  }),
);

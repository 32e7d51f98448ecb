import { withoutLeading } from '../shell/options.js';
import { interpreter } from './interpreters.js';
import type { Command, Program } from './program.js';
import { PACKAGE_RISKS } from './system.js';

const PINNED = { 'package.json': /packageManager|devEngines/i };
const NPM_CODE = '-c --call --script-shell --node-options --shell';
const RUN_SCRIPT = { run: /^(?:run-script|rum|urn)(?= |$)/ };
const YARN_OPTIONS = { flags: '-s --silent', values: '--cwd' };

/** pnpm and yarn run any program whose name is not one of their own subcommands: `pnpm git push`. */
const mayRun = ({ args }: Command): boolean =>
  !/^(?:add|install|i|remove|rm|uninstall|update|up|upgrade|why|info|view|list|ls)$/.test(args[0] ?? '');

const manager = {
  takes: 'tasks',
  subcommands: /^(?:run|run-script|exec|dlx|x|config|cache) /,
  version: '--version -v',
  versionFiles: { '.npmrc': /logs|cache|timing|onload/i },
} as const;

export const node: Program[] = [
  { ...interpreter('node', '--version -v'), variants: /^(?:nodejs|tsx|ts-node|zx)$/ },
  {
    ...manager,
    names: 'npm',
    spellings: 'g=global f=force y=yes',
    synonyms: { ...RUN_SCRIPT, install: /^(?:i|in|ins|inst|add)(?= |$)/, publish: /^(?:pu|pub|publi?|publis)(?= |$)/ },
    plainOptions: { flags: '-s --silent -ws --workspaces', values: '-w --workspace --prefix' },
    runner: { exec: { flags: '--no' } },
    risks: { ...PACKAGE_RISKS, 'inline-code': NPM_CODE },
    examples: { 'npm publish': 'outside, publishes, ?', 'npm i -g a': 'changes-user-setup, ?' },
  },
  {
    ...manager,
    names: 'npx',
    takes: undefined,
    runner: { '': { flags: '--no --no-install -q --quiet -y --yes' } },
    risks: { 'inline-code': NPM_CODE },
    mayRun: true,
  },
  {
    ...manager,
    names: 'pnpm',
    spellings: 'g=global r=recursive',
    synonyms: RUN_SCRIPT,
    plainOptions: {
      flags: '-r -s -w --recursive --silent --parallel --workspace-root',
      values: '-C -F --dir --filter',
    },
    runner: { exec: {} },
    versionFiles: {
      ...PINNED,
      'pnpm-workspace.yaml': /configDependencies|pnpmfile/i,
      '.pnpmfile.cjs': /./,
      '.pnpmfile.mjs': /./,
      '.npmrc': /pnpmfile|use-node-version/i,
    },
    risks: { ...PACKAGE_RISKS, 'inline-code': ['--shell-mode --script-shell --node-options', /^--config\./] },
    mayRun,
    examples: { 'pnpm -C list git push': 'publishes, ?', 'pnpm add git sudo': '?' },
  },
  {
    ...manager,
    names: 'yarn',
    plainOptions: (args) => withoutLeading(YARN_OPTIONS, args.slice(args[0]?.value === 'workspace' ? 2 : 0)),
    runner: { exec: {} },
    versionFiles: { ...PINNED, '.yarnrc': /./, '.yarnrc.yml': /./, '.npmrc': /yarn/i },
    risks: { ...PACKAGE_RISKS, 'inline-code': /^(?:exec|node)$/ },
    mayRun,
  },
  {
    ...manager,
    names: 'bun',
    checks: /^(?:test|build|check)$/,
    plainOptions: { flags: '--silent --bun', values: '--cwd --filter' },
    runner: { x: { flags: '--bun' } },
    versionFiles: {},
    risks: { ...PACKAGE_RISKS, 'inline-code': ['-e -p --eval --print', /^(?:exec|repl|-)$/] },
  },
  { names: 'bunx', subcommands: true, mayRun: true, runner: { '': { flags: '--bun' } } },
  {
    names: 'deno',
    takes: 'tasks',
    subcommands: true,
    version: '--version',
    risks: { 'inline-code': /^(?:eval|repl|-)$/, 'runs-remote-code': /^(?:npm|jsr|https?):/ },
    mayRun: true,
  },
  { names: 'vitest jest mocha playwright eslint oxlint biome prettier tsc', takes: 'tests' },
  { names: 'vite', risks: { discards: '--emptyOutDir' } },
];

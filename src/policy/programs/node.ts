import { runsAfter, skipping } from './given-options.js';
import { interpreter } from './interpreters.js';
import { codeRisk, registryRisks, setupRisk } from './packages.js';
import { afterRunWord, anyArg, type Command, type Program, RUNS_TASK } from './program.js';
import { ANYTHING, printsVersion } from './version.js';

const PACKAGE_MANAGER = { 'package.json': /packageManager|devEngines/i };
const NPM_VERSION = printsVersion('--version -v', { '.npmrc': /logs|cache|timing|onload/i });
const NPM_CODE = '-c --call --script-shell --node-options --shell';
const SUBCOMMANDS = new RegExp(`${RUNS_TASK.source}|^(?:config|cache) `);
const RUN_SCRIPT = [/^(?:run-script|rum|urn)(?= |$)/, 'run'] as const;
const TAKES_PACKAGES = /^(?:add|install|i|remove|rm|uninstall|update|up|upgrade|why|info|view|list|ls)$/;
const yarnOptions = skipping({ flags: '-s --silent', values: '--cwd' });

/** pnpm and yarn run any program whose name is not one of their own subcommands: `pnpm git push`. */
const anyProgram = ({ args }: Command): number => (TAKES_PACKAGES.test(args[0] ?? '') ? Infinity : 1);

export const node: Program[] = [
  {
    ...interpreter('node', '--version -v'),
    variants: /^(?:nodejs|tsx|ts-node|zx)$/,
    examples: { 'node -e 1': 'inline-code, ?' },
  },
  {
    names: 'npm',
    takes: 'tasks',
    subcommands: SUBCOMMANDS,
    syntax: {
      spellings: 'g=global f=force y=yes',
      synonyms: [
        RUN_SCRIPT,
        [/^(?:i|in|ins|inst|add)(?= |$)/, 'install'],
        [/^(?:pu|pub|publ|publi|publis)(?= |$)/, 'publish'],
      ],
      withoutPlainOptions: skipping({ flags: '-s --silent -ws --workspaces', values: '-w --workspace --prefix' }),
    },
    proof: NPM_VERSION,
    risks: (command) => [...registryRisks(command), codeRisk(command, NPM_CODE), setupRisk(command)],
    mayRunFrom: afterRunWord,
    runnerLength: runsAfter(['exec', { flags: '--no' }]),
    examples: { 'npm publish': 'publishes, outside, ?', 'npm i -g a': 'changes-user-setup, ?' },
  },
  {
    names: 'npx',
    subcommands: RUNS_TASK,
    proof: NPM_VERSION,
    risks: (command) => [codeRisk(command, NPM_CODE)],
    runnerLength: runsAfter(['', { flags: '--no --no-install -q --quiet -y --yes' }]),
  },
  {
    names: 'pnpm',
    takes: 'tasks',
    subcommands: SUBCOMMANDS,
    syntax: {
      spellings: 'g=global r=recursive',
      synonyms: [RUN_SCRIPT],
      withoutPlainOptions: skipping({
        flags: '-r -s -w --recursive --silent --parallel --workspace-root',
        values: '-C -F --dir --filter',
      }),
    },
    proof: printsVersion('--version -v', {
      ...PACKAGE_MANAGER,
      'pnpm-workspace.yaml': /configDependencies|pnpmfile/i,
      '.pnpmfile.cjs': ANYTHING,
      '.pnpmfile.mjs': ANYTHING,
      '.npmrc': /pnpmfile|use-node-version/i,
    }),
    risks: (command) => [
      ...registryRisks(command),
      codeRisk(command, '--shell-mode --script-shell --node-options', /^--config\./),
      setupRisk(command),
    ],
    mayRunFrom: anyProgram,
    runnerLength: runsAfter(['exec']),
    examples: { 'pnpm -C list git push': 'publishes, ?', 'pnpm add git sudo': '?' },
  },
  {
    names: 'yarn',
    takes: 'tasks',
    subcommands: SUBCOMMANDS,
    syntax: { withoutPlainOptions: (args) => yarnOptions(args.slice(args[0]?.value === 'workspace' ? 2 : 0)) },
    proof: printsVersion('--version -v', {
      ...PACKAGE_MANAGER,
      '.yarnrc': ANYTHING,
      '.yarnrc.yml': ANYTHING,
      '.npmrc': /yarn/i,
    }),
    risks: (command) => [...registryRisks(command), codeRisk(command, '', /^(?:exec|node)$/), setupRisk(command)],
    mayRunFrom: anyProgram,
    runnerLength: runsAfter(['exec']),
  },
  {
    names: 'bun',
    takes: 'tasks',
    subcommands: RUNS_TASK,
    checks: /^(?:test|build|check)$/,
    syntax: { withoutPlainOptions: skipping({ flags: '--silent --bun', values: '--cwd --filter' }) },
    proof: printsVersion('--version -v'),
    risks: (command) => [
      ...registryRisks(command),
      codeRisk(command, '-e -p --eval --print', /^(?:exec|repl|-)$/),
      setupRisk(command),
    ],
    mayRunFrom: afterRunWord,
    runnerLength: runsAfter(['x', { flags: '--bun' }]),
  },
  { names: 'bunx', subcommands: RUNS_TASK, runnerLength: runsAfter(['', { flags: '--bun' }]) },
  {
    names: 'deno',
    takes: 'tasks',
    subcommands: RUNS_TASK,
    proof: printsVersion('--version'),
    risks: (command) => [
      codeRisk(command, '', /^(?:eval|repl|-)$/),
      anyArg(command, /^(?:npm|jsr|https?):/) && 'runs-remote-code',
    ],
  },
  { names: 'vitest jest mocha playwright eslint oxlint biome prettier tsc', takes: 'tests' },
  { names: 'vite', risks: ({ given }) => [given.has('--emptyOutDir') && 'discards'] },
];

import { runsAfter } from './given-options.js';
import { interpreter } from './interpreters.js';
import { codeRisk, registryRisks, setupRisk } from './packages.js';
import { afterRunWord, anyArg, type Program, RUNS_TASK } from './program.js';
import { printsVersion } from './version.js';

const UV_RUN = {
  flags: '-m -q --quiet --frozen --locked --no-sync --offline --active --all-extras --all-groups --dev --no-dev',
  values: '-p --directory --extra --group --package --project --python',
};
const project: Omit<Program, 'names'> = {
  subcommands: RUNS_TASK,
  risks: (command) => [...registryRisks(command), setupRisk(command)],
  runnerLength: runsAfter(['run']),
};

export const python: Program[] = [
  {
    // These modules run the code that they are handed.
    ...interpreter('python python3', '--version -V', /^(?:timeit|code|pdb|sqlite3)$/),
    variants: /^(?:python|pypy)[\d.]*$/,
    runnerLength: (args) => {
      const index = args.findIndex((arg, place) => !/^-(?:[uBq]+|W.*)$/.test(arg) && args[place - 1] !== '-W');
      return args[index] === '-m' ? index + 1 : undefined;
    },
    examples: { 'python3 -W ignore -Bc 1': 'inline-code, ?', 'python -m pytest -k deploy': '?' },
  },
  {
    names: 'uv',
    subcommands: new RegExp(`${RUNS_TASK.source}|^(?:pip|tool|python) `),
    proof: printsVersion('--version'),
    risks: (command) => [...registryRisks(command), codeRisk(command, '', /^-$/), setupRisk(command)],
    mayRunFrom: afterRunWord,
    runnerLength: runsAfter(['run', UV_RUN]),
  },
  { names: 'uvx', subcommands: RUNS_TASK, runnerLength: runsAfter(['', { flags: '-q --quiet' }]) },
  { ...project, names: 'poetry', mayRunFrom: afterRunWord },
  { ...project, names: 'pipenv pdm hatch flit' },
  {
    names: 'pip pip3',
    subcommands: RUNS_TASK,
    syntax: { spellings: 'U=upgrade e=editable' },
    proof: printsVersion('--version'),
    risks: (command) => [setupRisk(command)],
    mayRunFrom: afterRunWord,
  },
  { names: 'twine', risks: () => ['publishes', 'outside'] },
  {
    names: 'pytest',
    takes: 'tests',
    // It empties the folder of `--basetemp` first.
    risks: (command) => [
      command.given.has('--basetemp') && 'discards',
      anyArg(command, /^--pasteb/) && 'publishes',
      codeRisk(command, '--pdb --trace'),
    ],
  },
  { names: 'unittest ruff mypy pyright black isort flake8 pylint', takes: 'tests' },
  { names: 'tox', takes: 'tasks', risks: (command) => [codeRisk(command, '-x --override', /^(?:exec|e)$/)] },
  { names: 'venv virtualenv', risks: ({ given }) => [given.has('--clear') && 'discards'] },
];

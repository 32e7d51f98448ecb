import { interpreter } from './interpreters.js';
import type { Program } from './program.js';
import { changesSetup, PACKAGE_RISKS } from './system.js';

const UV_RUN = {
  flags: '-m -q --quiet --frozen --locked --no-sync --offline --active --all-extras --all-groups --dev --no-dev',
  values: '-p --directory --extra --group --package --project --python',
};

export const python: Program[] = [
  {
    // These modules run the code that they are handed.
    ...interpreter('python python3', '--version -V', /^(?:timeit|code|pdb|sqlite3)$/),
    variants: /^(?:i?python|pypy)[\d.]*$/,
    runner: (args) => {
      const index = args.findIndex((arg, place) => !/^-(?:[uBq]+|W.*)$/.test(arg) && args[place - 1] !== '-W');
      return args[index] === '-m' ? index + 1 : undefined;
    },
    examples: { 'python3 -W ignore -Bc 1': 'inline-code, ?', 'python -m pytest -k deploy': '?' },
  },
  {
    names: 'uv',
    subcommands: /^(?:run|pip|tool|python) /,
    runner: { run: UV_RUN },
    version: '--version',
    risks: { ...PACKAGE_RISKS, 'inline-code': /^-$/ },
  },
  { names: 'uvx', subcommands: true, mayRun: true, runner: { '': { flags: '-q --quiet' } } },
  { names: 'poetry pipenv pdm hatch flit', subcommands: true, runner: { run: {} }, risks: PACKAGE_RISKS },
  {
    names: 'pip pip3',
    subcommands: true,
    spellings: 'U=upgrade e=editable',
    version: '--version',
    risks: changesSetup,
  },
  // It empties the folder of `--basetemp` first. Any option can also stand in `-o addopts=…`.
  {
    names: 'pytest',
    takes: 'tests',
    risks: { discards: /--basetemp/, publishes: /--pasteb/, 'inline-code': /--(?:pdb|trace)(?![\w-])/ },
  },
  { names: 'unittest ruff mypy pyright black isort flake8 pylint', takes: 'tests' },
  { names: 'tox', takes: 'tasks', risks: { 'inline-code': ['-x --override', /^(?:exec|e)$/] } },
  { names: 'venv virtualenv', risks: { discards: '--clear' } },
];

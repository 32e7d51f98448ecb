import { withAnyArguments, type Preset } from './preset.js';

export const python: Preset = {
  name: 'python',
  summary: 'test, lint and format Python, also through uv run, python -m and .venv/bin',
  runsProjectCode: true,
  markers: [
    'pyproject.toml',
    'setup.py',
    'setup.cfg',
    'requirements*.txt',
    'Pipfile',
    'tox.ini',
    'pytest.ini',
    'conftest.py',
    'manage.py',
    'test_*.py',
  ],
  commands: [
    ...withAnyArguments(`pytest, unittest, coverage report, coverage run -m pytest, ruff check, ruff format, black, isort,
      flake8, pylint, mypy, pyright, basedpyright, ty check, py_compile, compileall, pre-commit run, uv build,
      poetry build, poetry check, pip list, pip show, uv pip list, python manage.py test, python3 manage.py test`),
    'python -m build',
    'python3 -m build',
    ...['source', '.'].flatMap((source) => ['.venv', 'venv'].map((folder) => `${source} ${folder}/bin/activate`)),
  ],
  examples: {
    approves: [
      'pytest -x tests/test_deploy.py',
      'uv run pytest -k "push or release"',
      'uv run --frozen --directory src python -m mypy src',
      'PYTHONPATH=$PWD/src python3 -W error -m unittest discover',
      '.venv/bin/ruff check --fix .',
      'source .venv/bin/activate && poetry run black .',
    ],
    asks: [
      'uv run python -c "print(1)"',
      'echo "print(1)" | .venv/bin/python',
      'python -m timeit "1"',
      'uv run --with other pytest',
      'uv publish',
      'pytest --pdb',
      'pytest --basetemp=src',
      'pytest --pastebin=all',
      'python -m twine upload dist/a.whl',
      'pip install requests',
    ],
  },
};

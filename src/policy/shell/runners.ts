// `uv run pytest`, `python -m pytest` and `.venv/bin/pytest` all run pytest. One rule and one class serve them all.
import { gitCommandOf } from './git-command.js';
import { optionParser, type OptionParser } from './options.js';
import { literal, type Word } from './step.js';

/** A command, split into the runner in front and the tool that it runs. */
export interface ToolCommand {
  /** Such as `uv run`. Empty if the tool runs by itself. */
  readonly runner: readonly Word[];
  readonly words: readonly Word[];
}

const leading = (flags: string, values = ''): OptionParser => optionParser({ flags, values, leading: true });
const NONE = leading('');

/** Each with the options that leave the tool the project's own. With any other option it counts as no runner. */
const RUNNERS = new Map<string, OptionParser>([
  ['npx', leading('--no --no-install -q --quiet -y --yes')],
  ['bunx', leading('--bun')],
  ['bun x', leading('--bun')],
  ['npm exec', leading('--no')],
  ['pnpm exec', NONE],
  ['yarn exec', NONE],
  [
    'uv run',
    leading(
      '-m -q --quiet --frozen --locked --no-sync --offline --active --all-extras --all-groups --dev --no-dev',
      '-p --directory --extra --group --package --project --python',
    ),
  ],
  ['uvx', leading('-q --quiet')],
  ['poetry run', NONE],
  ['pipenv run', NONE],
  ['pdm run', NONE],
  ['hatch run', NONE],
  ['bundle exec', NONE],
  ['mise exec --', NONE],
  ['mise x --', NONE],
]);

/** Options before a subcommand that only pick a folder, a package or a toolchain, or make the output shorter. */
const PLAIN_OPTIONS = new Map<string, OptionParser>([
  ['npm', leading('-s --silent -ws --workspaces', '-w --workspace --prefix')],
  ['pnpm', leading('-r -s -w --recursive --silent --parallel --workspace-root', '-C -F --dir --filter')],
  ['yarn', leading('-s --silent', '--cwd')],
  ['bun', leading('--silent --bun', '--cwd --filter')],
  ['cargo', leading('-q --quiet --locked --offline --frozen')],
  ['go', leading('', '-C')],
  [
    'make',
    optionParser({
      flags: '-B -k -s --silent --no-print-directory',
      values: '-C',
      optional: '-j --jobs',
      leading: true,
    }),
  ],
]);

const PROJECT_BIN = /^(?:.*\/)?(?:\.?venv\/bin|node_modules\/\.bin)\/(?=[^/]+$)/;
export const PYTHON = /^(?:python|pypy)[\d.]*$/;
const MAX_RUNNERS = 4;

export function toolCommandOf(all: readonly Word[]): ToolCommand {
  const runner: Word[] = [];
  let words = plainCommand(withoutTimer(all));
  for (let depth = 0; depth < MAX_RUNNERS; depth++) {
    const length = runnerLength(words.map(({ value }) => value));
    if (length === undefined || length >= words.length) break;
    runner.push(...words.slice(0, length));
    words = plainCommand(words.slice(length));
  }
  return { runner, words };
}

function withoutTimer(words: readonly Word[]): readonly Word[] {
  const [first, second] = words.map(({ value }) => value);
  if (first === 'timeout' && /^[\d.]+[smh]?$/.test(second ?? '')) return words.slice(2);
  return first === 'time' && second !== undefined && !second.startsWith('-') ? words.slice(1) : words;
}

function runnerLength(values: readonly string[]): number | undefined {
  if (PYTHON.test(values[0] ?? '')) {
    const index = values.findIndex(
      (value, place) => place > 0 && !/^-(?:[uBq]+|W.*)$/.test(value) && values[place - 1] !== '-W',
    );
    return values[index] === '-m' ? index + 1 : undefined;
  }
  for (const length of [1, 2, 3]) {
    const parsed = RUNNERS.get(values.slice(0, length).join(' '))?.(values.slice(length));
    if (parsed !== undefined) return values.length - parsed.operands.length;
  }
  return undefined;
}

/** `git -C lib add .` as `git add .`, and `.venv/bin/ruff` or `ruff@1` as `ruff`. */
function plainCommand(words: readonly Word[]): readonly Word[] {
  const [first, ...args] = words;
  if (first === undefined) return words;
  const name = first.value.replace(PROJECT_BIN, '').replace(/(?<=\w)@(?:latest|\d[\d.]*)$/, '');
  const program = name === first.value ? first : literal(name);
  const git = name === 'git' ? gitCommandOf(words) : undefined;
  if (git !== undefined) {
    const isPlain = git.options.every((option) => /^(?:-[CcP]$|--no-pager$|[^-])/.test(option));
    return isPlain ? [program, ...args.slice(git.options.length)] : words;
  }
  const skipped = name === 'cargo' && /^\+[\w.-]+$/.test(args[0]?.value ?? '') ? 1 : 0;
  const isWorkspace = name === 'yarn' && args[0]?.value === 'workspace';
  // `make -j 8` is `make -j8`.
  const isJobCount = (word: Word, index: number): boolean =>
    name === 'make' && args[index - 1]?.value === '-j' && /^\d+$/.test(word.value);
  const rest = args.filter((word, index) => !isJobCount(word, index)).slice(isWorkspace ? 2 : skipped);
  const parsed = PLAIN_OPTIONS.get(name)?.(rest.map(({ value }) => value));
  return [program, ...(parsed ? rest.slice(rest.length - parsed.operands.length) : rest)];
}

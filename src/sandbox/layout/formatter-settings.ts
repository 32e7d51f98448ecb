// Formatters and linters look for settings in each folder above a project and in the home, and go on without any in silence.
import { join } from 'node:path';
import { loginsIn } from '../../common/secret-values.js';
import { wordsOf } from '../../policy/shell/options.js';
import { foldersAbove, statsOf } from '../paths.js';
import type { Job } from './job.js';
import { readSettings } from './tool-settings.js';

const ENDINGS = ['', ...wordsOf('.json .yaml .yml .toml .js .cjs .mjs')];
const NAMES = [
  ...wordsOf('.prettierrc .eslintrc .stylelintrc .markdownlint').flatMap((name) => ENDINGS.map((end) => name + end)),
  ...wordsOf(`.editorconfig prettier.config.js prettier.config.cjs prettier.config.mjs biome.json biome.jsonc
    .browserslistrc ruff.toml .ruff.toml .pylintrc .isort.cfg .mypy.ini .style.yapf rustfmt.toml .rustfmt.toml clippy.toml
    .clippy.toml .golangci.yml .golangci.yaml .clang-format .clang-tidy .rubocop.yml .rspec .shellcheckrc .ignore .rgignore`),
];
const ONLY_IN_HOME = wordsOf(`black ruff/ruff.toml pycodestyle pylintrc mypy/config rustfmt/rustfmt.toml shellcheckrc
  yamllint/config rubocop/config.yml fd/ignore`).map((name) => `.config/${name}`);

/** Those that hold no secret. */
export function formatterSettings({ workspace, home }: Job): string[] {
  const inHome = [...NAMES, ...ONLY_IN_HOME].map((name) => join(home, name)).filter(statsOf);
  // A session that was opened in such a folder could have left a link there, to any file.
  const above = foldersAbove(workspace)
    .filter((folder) => folder !== home && folder !== '/tmp')
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .filter((path) => statsOf(path)?.isFile());
  return [...inHome, ...above].filter((path) => {
    const text = readSettings(path);
    // A short value, as in `sort-keys: error`, is a setting.
    return text !== '' && loginsIn(text).every(({ shown }) => shown > 0);
  });
}

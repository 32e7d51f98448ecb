// What an alias in git's settings stands for, so that `git co -- a` is judged as `git checkout -- a`.
import { shellQuote } from '../../../common/shell-quote.js';
import type { Facts } from '../../facts.js';
import type { Launch } from '../../shell/context.js';
import { type Folders, isLiteral, type Word } from '../../shell/step.js';
import { parseGit, realFolderOf } from './command.js';

/** Git ignores an alias that has the name of one of its own subcommands, so these need no look at its settings. */
export const GIT_OWN: RegExp = new RegExp(
  `^(?:|add|am|apply|bisect|blame|branch|checkout|cherry-pick|clean|clone|commit|config|describe|diff|fetch|grep|init|log|` +
    `ls-files|merge|merge-base|mv|pull|push|rebase|remote|reset|restore|rev-list|rev-parse|revert|rm|show|stash|status|switch|tag|worktree)$`,
);
const WORD = /(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\])+/gs;
const QUOTING = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs;

export function expandAlias(words: readonly Word[], folders: Folders, facts: Facts): Launch | undefined {
  const git = parseGit(words);
  const { subcommand, options } = git;
  const offset = options.length + 1;
  if (GIT_OWN.test(subcommand) || words[offset]?.value !== subcommand) return undefined;
  const key = `alias.${subcommand.toLowerCase()}`;
  const found = folders.map((folder) => {
    const real = realFolderOf(git, folder, facts);
    const repository = real ? facts.repository(real) : undefined;
    const value = repository
      ? repository.settings.findLast((setting) => setting.key === key)?.value
      : facts.gitNames('/', ['config', '-z', '--get', key])?.[0];
    return { value, top: repository?.top ?? real };
  });
  const value = found.find((each) => each.value)?.value;
  const commands = value ? facts.gitNames('/', ['--list-cmds=main,others']) : undefined;
  if (!value || commands?.[0]?.split('\n').includes(subcommand)) return undefined;

  const [typed, rest] = [[...options, subcommand], words.slice(offset + 1)];
  if (value.startsWith('!')) {
    const [script, tops] = [value.slice(1), [...new Set(found.map(({ top }) => top))]];
    const args = rest.map((word) => (isLiteral(word) ? shellQuote(word.value) : word.source));
    return { script: [script, ...args].join(' '), folders: tops, alias: { typed, script } };
  }
  const args = (value.match(WORD) ?? []).map((word) =>
    word.replace(QUOTING, (_, single, double, escaped) => single ?? escaped ?? double.replace(/\\(.)/gs, '$1')),
  );
  const spelled = args.map((arg) => ({ source: shellQuote(arg), value: arg }));
  // Otherwise git may find another alias of that name.
  const harmless =
    commands !== undefined &&
    !git.isUnsure &&
    options.every((option) => /^(?:-[CP]$|--no-pager$|[^-])/.test(option)) &&
    found.every((each) => each.value === value && each.top !== undefined);
  return {
    commands: [{ words: [...words.slice(0, offset), ...spelled, ...rest], offset }],
    harmless,
    alias: { typed, args: [...options, ...args] },
  };
}

import { under } from '../../paths.js';
import { baseName, isLiteral, type Word } from '../../shell/step.js';
import { GivenOptions, type Syntax } from '../given-options.js';

/** A git command, split at its subcommand. */
export interface GitCommand {
  /** Git's own options, with their values. */
  readonly options: readonly string[];
  /** Empty if there is none. */
  readonly subcommand: string;
  readonly args: readonly string[];
  /** An unknown option or a computed word comes first, so the subcommand may be another word. */
  readonly isUnsure: boolean;
}

const TAKES_VALUE = /^(?:-C|-c|--(?:git-dir|work-tree|namespace|super-prefix|config-env|attr-source|shallow-file))$/;
const TAKES_NO_VALUE = /^(?:-[pPvh]|--(?:no-.*|.*-pathspecs|.*-path|paginate|bare|version|help|.*=.*))$/s;

export const SYNTAX: Syntax = {
  spellings: 'f=force',
  spellingsOf: new Map([
    ['add', 'f=force A=all'],
    ['branch', 'f=force d=delete D=delete D=force m=move M=move M=force c=copy C=copy C=force'],
    ['clean', 'f=force n=dry-run'],
    ['commit', 'n=no-verify a=all m=message'],
    ['push', 'f=force d=delete u=set-upstream n=dry-run'],
    ['rebase', 'i=interactive'],
    ['restore', 'S=staged W=worktree'],
    ['tag', 'f=force d=delete'],
  ]),
  // `git push origin +main` and `--mirror` force, and `git push origin :main` deletes.
  implied: (args, subcommand) =>
    (subcommand === 'push' ? args : []).flatMap((arg) =>
      /^\+|^--mirror$/.test(arg) ? '--force' : /^:./.test(arg) ? '--delete' : [],
    ),
  synonyms: [[/^(?:send-pack|http-push|subtree push|lfs push)(?= |$)/, 'push']],
  takesValue,
  withoutPlainOptions: (args) => {
    const options = args.slice(0, subcommandIndex(args));
    return options.every(({ value }) => /^(?:-[CcP]$|--no-pager$|[^-])/.test(value))
      ? args.slice(options.length)
      : args;
  },
};

function takesValue(option: string): boolean | undefined {
  return TAKES_VALUE.test(option) || (TAKES_NO_VALUE.test(option) ? false : undefined);
}

function subcommandIndex(args: readonly Word[]): number {
  let index = 0;
  while (args[index]?.value.startsWith('-')) index += takesValue(args[index]!.value) ? 2 : 1;
  return index;
}

export function parseGit([program, ...words]: readonly Word[]): GitCommand | undefined {
  const name = program === undefined ? '' : baseName(program);
  const values = words.map(({ value }) => value);
  // Each subcommand is also a program of its own.
  if (name.startsWith('git-')) return { options: [], subcommand: name.slice(4), args: values, isUnsure: false };
  if (name !== 'git') return undefined;
  const index = subcommandIndex(words);
  const isUnknown = (value: string, place: number): boolean =>
    value.startsWith('-') && takesValue(value) === undefined && !takesValue(values[place - 1] ?? '');
  const isUnsure = values.slice(0, index).some(isUnknown) || !words.slice(0, index + 1).every(isLiteral);
  return { options: values.slice(0, index), subcommand: values[index] ?? '', args: values.slice(index + 1), isUnsure };
}

/** The values that git's own option is given, as each folder of `-C`. */
export function gitOptionValues({ options }: GitCommand, name: string): string[] {
  return options.flatMap((option, index) => {
    if (option.startsWith(`${name}=`)) return [option.slice(name.length + 1)];
    return option === name ? options.slice(index + 1, index + 2) : [];
  });
}

/** The folder that `-C` leads to. */
export function folderOf(git: GitCommand, start: string): string {
  return gitOptionValues(git, '-C').reduce(under, start);
}

export function givenTo({ subcommand, args }: GitCommand): GivenOptions {
  return new GivenOptions(args, SYNTAX, subcommand);
}

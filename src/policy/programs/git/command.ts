import type { Facts } from '../../facts.js';
import { under } from '../../paths.js';
import { baseName, isLiteral, literal, textsOf, type Word } from '../../shell/step.js';
import { GivenOptions, type Syntax } from '../given-options.js';

/** A git command, split at its subcommand. */
export interface GitCommand {
  /** Git's own options, with their values. */
  readonly options: readonly string[];
  /** Empty if there is none. */
  readonly subcommand: string;
  readonly args: readonly string[];
  readonly given: GivenOptions;
  /** An unknown option or a computed word comes first, so the subcommand may be another word. */
  readonly isUnsure: boolean;
}

const TAKES_VALUE = /^(?:-C|-c|--(?:git-dir|work-tree|namespace|super-prefix|config-env|attr-source|shallow-file))$/;
const TAKES_NO_VALUE = /^(?:-[pPvh]|--(?:no-.*|.*-pathspecs|.*-path|paginate|bare|version|help|.*=.*))$/s;

export const SYNTAX: Syntax = {
  spellings: 'f=force',
  spellingsOf: {
    add: 'f=force A=all',
    branch: 'f=force d=delete D=delete D=force m=move M=move M=force c=copy C=copy C=force',
    clean: 'f=force n=dry-run',
    commit: 'n=no-verify a=all m=message',
    push: 'f=force d=delete u=set-upstream n=dry-run',
    rebase: 'i=interactive',
    restore: 'S=staged W=worktree',
    tag: 'f=force d=delete',
  },
  // `git push origin +main` and `--mirror` force, and `git push origin :main` deletes.
  implied: (args, subcommand) =>
    subcommand === 'push'
      ? args.flatMap((arg) => (/^\+|^--mirror$/.test(arg) ? '--force' : /^:./.test(arg) ? '--delete' : []))
      : [],
  synonyms: { push: /^(?:send-pack|http-push|subtree push|lfs push)(?= |$)/ },
  takesValue,
};

export function withoutPlainOptions(args: readonly Word[]): readonly Word[] {
  const options = textsOf(args.slice(0, subcommandIndex(args)));
  return options.every((option) => /^(?:-[CcP]$|--no-pager$|[^-])/.test(option)) ? args.slice(options.length) : args;
}

function takesValue(option: string): boolean | undefined {
  return TAKES_VALUE.test(option) || (TAKES_NO_VALUE.test(option) ? false : undefined);
}

function subcommandIndex(args: readonly Word[]): number {
  let index = 0;
  while (args[index]?.value.startsWith('-')) index += takesValue(args[index]!.value) ? 2 : 1;
  return index;
}

const parsed = new WeakMap<readonly Word[], GitCommand>();

/** The first word is git, or one of the programs that its subcommands also are, such as `git-push`. */
export function parseGit(all: readonly Word[]): GitCommand {
  if (parsed.has(all)) return parsed.get(all)!;
  const words = [...(/^git-(.*)/s.exec(baseName(all[0]!))?.slice(1).map(literal) ?? []), ...all.slice(1)];
  const index = subcommandIndex(words);
  const [options, [subcommand = '', ...args]] = [textsOf(words.slice(0, index)), textsOf(words.slice(index))];
  const isUnknown = (value: string, at: number): boolean =>
    takesValue(value) === undefined && !takesValue(options[at - 1] ?? '');
  const isUnsure = options.some(isUnknown) || !words.slice(0, index + 1).every(isLiteral);
  parsed.set(all, { options, subcommand, args, given: new GivenOptions(args, SYNTAX, subcommand), isUnsure });
  return parsed.get(all)!;
}

/** The git commands among these. In `rtk git add`, git need not be the first word. */
export function gitCommandsIn(commands: readonly (readonly Word[])[]): GitCommand[] {
  return commands.flatMap((words) => {
    const start = words.findIndex(
      (word, at) => baseName(word) === 'git' || (at === 0 && baseName(word).startsWith('git-')),
    );
    return start === -1 ? [] : parseGit(words.slice(start));
  });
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

/** The same as a real path, if the shell's folder is known. */
export function realFolderOf(git: GitCommand, start: string | undefined, facts: Facts): string | undefined {
  return start && facts.realPath(folderOf(git, start));
}

import { baseName, isLiteral, type Word } from './step.js';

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

/** Whether an option before the subcommand takes the next word. `undefined` for one that is not known. */
export function gitOptionTakesValue(option: string): boolean | undefined {
  return TAKES_VALUE.test(option) || (TAKES_NO_VALUE.test(option) ? false : undefined);
}

export function gitCommandOf([program, ...words]: readonly Word[]): GitCommand | undefined {
  const name = program === undefined ? '' : baseName(program);
  const values = words.map(({ value }) => value);
  // Each subcommand is also a program of its own.
  if (name.startsWith('git-')) return { options: [], subcommand: name.slice(4), args: values, isUnsure: false };
  if (name !== 'git') return undefined;
  let index = 0;
  let isUnsure = false;
  while (values[index]?.startsWith('-')) {
    const takesValue = gitOptionTakesValue(values[index]!);
    isUnsure ||= takesValue === undefined;
    index += takesValue ? 2 : 1;
  }
  isUnsure ||= !words.slice(0, index + 1).every(isLiteral);
  return { options: values.slice(0, index), subcommand: values[index] ?? '', args: values.slice(index + 1), isUnsure };
}

/** The values that git's own option is given, as each folder of `-C`. */
export function gitOptionValues({ options }: GitCommand, name: string): string[] {
  return options.flatMap((option, index) => {
    if (option.startsWith(`${name}=`)) return [option.slice(name.length + 1)];
    return option === name ? options.slice(index + 1, index + 2) : [];
  });
}

// Reads a command's options without a table of them all, for checks that only ever narrow what is approved.

/** Short options and synonyms, each with the long option that it stands for. */
const SPELLINGS: Readonly<Record<string, string>> = {
  rm: 'r=recursive R=recursive f=force d=dir',
  cp: 'r=recursive R=recursive f=force a=archive',
  mv: 'f=force',
  ln: 's=symbolic f=force',
  chmod: 'R=recursive',
  chown: 'R=recursive',
  chgrp: 'R=recursive',
  sed: 'i=in-place',
  grep: 'r=recursive R=recursive',
  rsync: 'r=recursive a=archive',
  curl: 'X=request d=data F=form T=upload-file k=insecure o=output',
  npm: 'g=global f=force y=yes',
  pnpm: 'g=global r=recursive',
  pip: 'U=upgrade e=editable',
  docker: 'f=force a=all v=volume v=volumes',
  kubectl: 'A=all-namespaces n=namespace',
  gh: 'X=method',
  git: 'f=force',
  'git add': 'f=force A=all',
  'git branch': 'f=force d=delete D=delete D=force m=move M=move M=force c=copy C=copy C=force',
  'git clean': 'f=force n=dry-run',
  'git commit': 'n=no-verify a=all m=message',
  'git push': 'f=force d=delete u=set-upstream n=dry-run',
  'git rebase': 'i=interactive',
  'git restore': 'S=staged W=worktree',
  'git tag': 'f=force d=delete',
};

/** Their long options have one dash, so `-delete` is not `-d -e -l -t`. */
const ONE_DASH = /^(?:find|go|gofmt|terraform|tofu|javac?|gcc|clang|openssl|ffmpeg|xcodebuild|sqlite3)$/;

export function isOption(word: string): boolean {
  return /^--?[^\s=-][^\s=]*(?:=|$)/.test(word);
}

/** One spelling for each option in a word: `-rf` of `rm` gives `--recursive` and `--force`. */
export function spellOptions(word: string, program: string, subcommand = ''): string[] {
  const name = word.split('=', 1)[0]!;
  if (ONE_DASH.test(program)) return [name.replace(/^--/, '-')];
  const key = [`${program} ${subcommand}`, program].find((each) => Object.hasOwn(SPELLINGS, each));
  const pairs = key === undefined ? [] : SPELLINGS[key]!.split(' ').map((pair) => pair.split('='));
  if (name.startsWith('--')) {
    // Most programs take the start of a long option for all of it.
    const whole = pairs.find(([, long]) => `--${long}`.startsWith(name));
    return [whole ? `--${whole[1]}` : name];
  }
  return name
    .slice(1)
    .split('')
    .flatMap((letter) => {
      const longs = pairs.filter(([short]) => short === letter).map(([, long]) => `--${long}`);
      return longs.length > 0 ? longs : [`-${letter}`];
    });
}

/** The options among a command's arguments, each in its one spelling. */
export class GivenOptions {
  readonly names: readonly string[];
  readonly operands: readonly string[];

  constructor(args: readonly string[], program: string, subcommand = '') {
    const end = args.includes('--') ? args.indexOf('--') : args.length;
    const names = args.slice(0, end).flatMap((arg) => (isOption(arg) ? spellOptions(arg, program, subcommand) : []));
    this.operands = args.filter((arg, index) => index > end || (index < end && !isOption(arg)));
    this.names = [...new Set([...names, ...(program === 'git' && subcommand === 'push' ? impliedByRefs(args) : [])])];
  }

  /** Whether any of the space-separated options is given. `--har` counts as `--hard`. */
  has(options: string): boolean {
    return options.split(' ').some((option) => this.names.some((name) => name === option || abbreviates(name, option)));
  }
}

/** `--force` and `--prune` are options of their own: the first is not short for `--force-with-lease`. */
function abbreviates(name: string, option: string): boolean {
  return name.startsWith('--') && option.startsWith(name) && !/^--(?:force|prune)$/.test(name);
}

/** `git push origin +main` and `--mirror` force, and `git push origin :main` deletes. */
function impliedByRefs(args: readonly string[]): string[] {
  return args.flatMap((arg) =>
    arg.startsWith('+') || arg === '--mirror' ? ['--force'] : /^:./.test(arg) ? ['--delete'] : [],
  );
}

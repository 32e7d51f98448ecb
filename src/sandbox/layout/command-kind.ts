// A guess at what a command wants of the files that are hidden from it. It opens nothing: it picks what to ask and to say.
import { basename, resolve } from 'node:path';
import { arrayAt, at, stringAt } from '../../common/json.js';
import { wordsOf } from '../../policy/shell/options.js';
import { forEachCommand } from '../command-nodes.js';

export interface CommandKind {
  /** It runs the project's code, which may load settings. */
  readonly runsProject: boolean;
  readonly runsGit: boolean;
  readonly runsCopy: boolean;
  /** It goes through all the files of a folder, and would fail at one that it cannot open. */
  readonly sweeps: 'searches' | 'copies' | undefined;
  /** The last part of each path that it spells out. */
  readonly names: ReadonlySet<string>;
  /** Of those, what it gives to `rm` or `mv`. */
  readonly moved: ReadonlySet<string>;
  /** What it copies to only if that is missing, as in `[ -f .env ] || cp .env.example .env`. */
  readonly kept: ReadonlySet<string>;
}

const WRAPPERS = new Set(wordsOf('env time timeout nice nohup command exec xargs npx pnpx bunx'));
const PLAIN = new Set(
  wordsOf(`: [ awk base64 basename cat cd chmod cmp comm cp curl cut date df diff dirname du echo exit export false fd file
    find gh git grep gzip head jq kill ln ls mkdir mktemp mv prettier printenv printf ps pwd read readlink realpath rev rg
    rm rmdir rsync sed seq set sha256sum sleep sort stat tail tar tee test touch tr tree true type uname uniq unzip wait wc
    wget which whoami zip`),
);
/** A script of the project goes by its name, as in `npm run format`. */
const SEARCHES =
  /(^| )(rg|ag|ack|prettier|biome|dprint|codespell|(format|fmt)(:\S+)?|(e?grep|diff)( .*)? (-\w*[rR]\w*|--recursive)|(xargs|-exec)( .*)? (e?grep|wc))( |$)/;
const COPIES = /(^| )(tar|zip|rsync|cp( .*)? (-\w*[rRa]\w*|--recursive|--archive))( |$)/;

export function kindOf(text: string): CommandKind {
  const commands = simpleCommandsIn(text).map((words) => words.map((word) => basename(word.slice(0, 200))));
  const programs = commands.flatMap(
    (words) => words.find((word) => !WRAPPERS.has(word) && !/^[-\d]|=/.test(word)) ?? [],
  );
  const has = (pattern: RegExp): boolean => commands.some((words) => pattern.test(words.slice(0, 30).join(' ')));
  const tested = commands.filter(([program]) => program === '[' || program === 'test').flat();
  const keeps = ([program, ...args]: string[]): boolean =>
    program === 'cp' &&
    !args.slice(0, -1).includes(args.at(-1)!) &&
    (tested.includes(args.at(-1)!) || args.some((arg) => /^(-\w*n\w*|--no-clobber)$/.test(arg)));
  return {
    runsProject: programs.some((program) => !PLAIN.has(program)),
    runsGit: programs.includes('git'),
    runsCopy: programs.includes('cp') || programs.includes('rsync'),
    sweeps: has(COPIES) ? 'copies' : has(SEARCHES) ? 'searches' : undefined,
    names: new Set(commands.flatMap(lessPattern).map((word) => word.slice(word.lastIndexOf('=') + 1))),
    moved: new Set(commands.filter((words) => words.includes('rm') || words.includes('mv')).flat()),
    kept: new Set(commands.filter(keeps).map((words) => words.at(-1)!)),
  };
}

/** The paths that `git mv` takes away, which the policy does not list among a command's changes. */
export function movedByGit(text: string, start: string): string[] {
  let cwd = start;
  return (/\bgit .*\bmv\b/.test(text) ? simpleCommandsIn(text) : []).flatMap(([program, ...args]) => {
    if (program === 'cd') cwd = resolve(cwd, args[0] ?? '.');
    const [folder = '.', subcommand, ...words] = args[0] === '-C' ? args.slice(1) : ['.', ...args];
    const moves = program === 'git' && subcommand === 'mv' && !words.some((word) => /^(-n|--dry-run)$/.test(word));
    return moves ? words.slice(0, -1).map((word) => resolve(cwd, folder, word)) : [];
  });
}

/** In `grep -r .env .`, that is no file. */
function lessPattern(words: readonly string[]): string[] {
  const isSearch =
    /^(e?grep|rg)$/.test(words[0] ?? '') && !words.some((word) => /^(-\w*[ef]|--regexp|--file)/.test(word));
  const pattern = isSearch ? words.findIndex((word, index) => index > 0 && !word.startsWith('-')) : -1;
  return words.filter((_, index) => index !== pattern);
}

function simpleCommandsIn(text: string): string[][] {
  const found: string[][] = [];
  try {
    forEachCommand(text, (node) => {
      const words = [at(node, 'name'), ...arrayAt(node, 'suffix')];
      found.push(words.flatMap((word) => stringAt(word, 'value') ?? []).map(asOneWord));
    });
  } catch {
    found.push(['unknown']);
  }
  return found;
}

/** So that a word of a commit message is not taken for a program. */
function asOneWord(word: string): string {
  return word.replace(/\s/g, '_').replace(/^(\w+=).*\//, '$1');
}

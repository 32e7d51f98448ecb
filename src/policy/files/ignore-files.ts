import { posix } from 'node:path';
import type { Entry, Facts } from '../facts.js';
import { under } from '../paths.js';
import { mayMatch, mustMatch, type NameTest } from './name-globs.js';

interface Pattern {
  readonly glob: string;
  readonly onlyFolders: boolean;
  /** It starts with a slash, so it does not hold in the folders below. */
  readonly anchored: boolean;
  readonly fromGit: boolean;
}

const MAX_PATTERNS = 1000;
const FILES = ['.gitignore', '.ignore', '.rgignore', '.git/info/exclude'];
const MARKS = FILES.map((file) => file.split('/')[0]!);

export function isIgnoreFile(path: string): boolean {
  return FILES.some((file) => path.toLowerCase().endsWith(`/${file}`));
}

/** What ripgrep makes of the ignore files in and above one folder. It errs towards ignoring less. */
export class IgnoreFiles {
  /** Whether a `!` pattern may match. */
  readonly mayBringBack: NameTest;
  private readonly ignoresFile: NameTest;
  private readonly ignoresFolder: NameTest;
  /** What holds in a folder below this one that has no ignore file, as most have not. */
  private inherited: IgnoreFiles | undefined;

  private constructor(
    private readonly facts: Facts,
    private readonly inRepository = false,
    private readonly patterns: readonly Pattern[] = [],
    /** The `!` patterns. They bring back even a hidden file. */
    private readonly exceptions: readonly string[] = [],
  ) {
    this.mayBringBack = mayMatch(exceptions);
    this.ignoresFile = mustMatch(patterns.filter(({ onlyFolders }) => !onlyFolders).map(({ glob }) => glob));
    this.ignoresFolder = mustMatch(patterns.map(({ glob }) => glob));
  }

  static at(folder: string, facts: Facts): IgnoreFiles {
    if (folder !== '/') return IgnoreFiles.at(posix.dirname(folder), facts).enter(folder);
    return new IgnoreFiles(facts, false, [], facts.ignoresMayChange ? ['*'] : []).enter(folder);
  }

  enter(folder: string): IgnoreFiles {
    const entries = this.facts.list(folder);
    const present = entries?.filter(({ name }) => name.startsWith('.')).map(({ name }) => name.toLowerCase());
    // A folder that may not be listed seems empty, and may still be the top of a repository.
    if (entries?.length && !present?.some((name) => MARKS.includes(name))) return this.below();
    const dotGit = this.facts.kindOf(under(folder, '.git'));
    const isTop = dotGit !== 'missing';
    const inRepository = dotGit === 'directory' || dotGit === 'file' || this.inRepository;
    const patterns = this.patterns.filter(({ fromGit, anchored }) => !anchored && !(isTop && fromGit));
    const exceptions = [...this.exceptions];
    for (const file of FILES.filter((name) => present?.includes(name.split('/')[0]!) ?? true)) {
      const fromGit = file.startsWith('.git');
      // A file that cannot be read may bring back anything.
      for (const line of (this.facts.readText(under(folder, file)) ?? '!*').split('\n').map((each) => each.trimEnd())) {
        if (/^\uFEFF?!/.test(line)) exceptions.push(line.slice(line.indexOf('!') + 1));
        else if (/^[^#]/.test(line) && (inRepository || !fromGit)) patterns.push(patternOf(line, fromGit));
      }
    }
    const broughtBack = exceptions.length > MAX_PATTERNS ? ['*'] : exceptions;
    return new IgnoreFiles(this.facts, inRepository, patterns.slice(0, MAX_PATTERNS), broughtBack);
  }

  mustIgnore({ name, kind }: Entry): boolean {
    return (kind === 'directory' ? this.ignoresFolder(name) : this.ignoresFile(name)) && !this.mayBringBack(name);
  }

  private below(): IgnoreFiles {
    if (this.inherited) return this.inherited;
    const patterns = this.patterns.filter(({ anchored }) => !anchored);
    const isSame = patterns.length === this.patterns.length;
    return (this.inherited = isSame ? this : new IgnoreFiles(this.facts, this.inRepository, patterns, this.exceptions));
  }
}

function patternOf(line: string, fromGit: boolean): Pattern {
  const glob = line.replace(/^(?:\*\*)?\//, '').replace(/\/$/, '');
  return { glob, onlyFolders: line.endsWith('/'), fromGit, anchored: line.startsWith('/') };
}

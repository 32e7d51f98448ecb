import { onlyFolder } from './folders.js';
import { type Folders, literal, type Word } from './step.js';

/** Stands in for `$PWD`, whose value is the folder of the command that uses it. */
const CURRENT_FOLDER: Word = literal('.');

/** The shell variables whose value is sure at one point of a script. Any other may hold anything, a secret too. */
export class Variables {
  constructor(
    private readonly values = new Map<string, Word>(),
    /** Nothing is known to have changed how the shell assigns variables, splits words or finds programs. */
    public isTrusted = true,
  ) {}

  static atStart(home: string): Variables {
    return new Variables(new Map(Object.entries({ HOME: literal(home), PWD: CURRENT_FOLDER })));
  }

  get(name: string, folders: Folders): Word | undefined {
    const value = this.values.get(name);
    if (value !== CURRENT_FOLDER) return value;
    const folder = onlyFolder(folders);
    return folder === undefined ? undefined : literal(folder);
  }

  set(name: string, value: Word): void {
    this.values.set(name, value);
  }

  forget(name: string): void {
    this.values.delete(name);
  }

  /** After `declare`, `trap`, `IFS=` and the like, even a later assignment may not do what it says. */
  distrust(): void {
    this.values.clear();
    this.isTrusted = false;
  }

  /** What a shell that this one starts knows. */
  exported(): Variables {
    return new Variables(new Map([...this.values].filter(([name]) => name === 'HOME' || name === 'PWD')));
  }

  /** Walks code that may not run, or may run in a subshell. What it sets is known within it and unknown after it. */
  branch<T>(walk: (variables: Variables) => T): T {
    const inner = new Variables(new Map(this.values), this.isTrusted);
    const result = walk(inner);
    for (const [name, value] of this.values) if (inner.values.get(name) !== value) this.forget(name);
    this.isTrusted &&= inner.isTrusted;
    return result;
  }
}

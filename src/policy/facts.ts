export type FileKind = 'file' | 'directory' | 'link' | 'special';

export interface Entry {
  readonly name: string;
  readonly kind: FileKind;
}

export interface GitSetting {
  /** As `git config --list` prints it: the section and the name are in lower case. */
  readonly key: string;
  readonly value: string;
  /** Set by the repository, not by the user or the system. */
  readonly local: boolean;
}

export interface Repository {
  /** The real path of the working tree. */
  readonly top: string;
  readonly settings: readonly GitSetting[];
  readonly hooksFolder: string;
}

/** What the policy may ask about the disk. Paths are absolute, and `undefined` means that there is no telling. */
export interface Facts {
  readonly home: string;
  /** Whether the time for this decision is used up. Each loop over files asks, and gives up if it is. */
  isLate?(): boolean;
  /** Set where a command's line changes an ignore file, so that those on the disk say nothing. */
  readonly ignoresMayChange?: boolean;
  /** Whether the call was recorded, so that what it names may have been there. */
  isRecorded?(): boolean;
  /** The real paths of the user's compilers and interpreters, which a sandbox shows. */
  toolchains?(): readonly string[] | undefined;
  /** Follows every link, a dangling one too. The path need not exist. */
  realPath(path: string): string | undefined;
  /** Does not follow a last link. */
  kindOf(path: string): FileKind | 'missing';
  /** Whether `cd` to it would succeed. */
  canEnter(folder: string): boolean;
  /** Empty for what is not a folder. */
  list(folder: string): readonly Entry[] | undefined;
  /** Empty for a file that does not exist. */
  readText(path: string): string | undefined;
  /** The first part of a file of any size. Empty for one that cannot be read. */
  readStart(path: string): string;
  /** The repository that git would use in a folder. */
  repository(folder: string): Repository | undefined;
  /** Where the same folder is in each other worktree of its repository. */
  inOtherWorktrees(folder: string): readonly string[] | undefined;
  /** The folders of the submodules in a repository's index. */
  submodules(top: string): readonly string[] | undefined;
  /** The NUL-separated names that a git query prints. */
  gitNames(folder: string, query: readonly string[]): readonly string[] | undefined;
  /** The type of each object that the words name, with tags peeled. Words that name none are left out. */
  gitTypes(folder: string, words: readonly string[]): readonly string[] | undefined;
  /** The full name that `HEAD` or a full name stands for, if there is such a ref. */
  gitRef(top: string, name: string): string | undefined;
  /** A remote's default branch, as it says itself. Empty if it has branches and none is the default. */
  defaultBranch(top: string, remote: string): string | undefined;
  /** Revisions whose history a remote has, by its own word. None if it cannot be asked, or there is no `top` to ask from. */
  remoteRevisions(top: string | undefined, remote: string): readonly string[];
  /** The commit at the tip of a remote's branch, with its objects fetched. Empty if there is no such branch. */
  download(top: string, remote: string, branch: string): string | undefined;
  /** Whether a number or an id is sure to be of a pull request, or a thread in one, from this branch of one of `remotes`. */
  isOfPullRequest(id: string, repository: string, branch: string, remotes: readonly string[]): boolean;
}

/** The facts about a disk that cannot be seen: every question without one of the `answers` gets "there is no telling". */
export function unseenDisk(home: string, answers: Partial<Facts> = {}): Facts {
  const known: Partial<Facts> = { home, kindOf: () => 'missing', canEnter: () => false, ...answers };
  return new Proxy(known as Facts, { get: (_, question) => Reflect.get(known, question) ?? (() => undefined) });
}

export type RemoteFacts = Pick<Facts, 'defaultBranch' | 'remoteRevisions' | 'download' | 'isOfPullRequest'>;

/** Takes the place of every question to a remote, where none may be contacted. */
export const OFFLINE: RemoteFacts = {
  defaultBranch: () => '',
  remoteRevisions: (_top, remote) => [`--remotes=${remote}`],
  download: () => '',
  isOfPullRequest: () => false,
};

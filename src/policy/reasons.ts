// The sentence for each code. They go into logs, so they quote rules and the names of programs, and never an argument.
import { LIMITS } from './limits.js';

/** Why a command cannot be analysed, because it is past a limit. */
const PAST_LIMIT = {
  'too-long': `it is too long: over ${LIMITS.commandLength} characters, or ${LIMITS.scriptLength} with its here-documents`,
  'too-deep': `it is nested more than ${LIMITS.depth} levels deep`,
  'too-many-parts': `it has more than ${LIMITS.steps} parts`,
  'too-large': `it is too large: it expands to more than ${LIMITS.expandedLength} characters`,
  'too-many-spelled': 'its arguments spell too many commands to check each',
};

const RISKS = {
  privileged: "it takes root's rights or handles credentials",
  'prints-secret': 'it may print a secret',
  publishes: 'it may publish or push',
  discards: 'it may discard work',
  'wipes-database': 'it wipes a database',
  rewrites: "it rewrites git's history or drops a ref",
  'inline-code': 'it runs code that is part of the command',
  outside: "it needs the user's credentials, a daemon or root, so it cannot run in a sandbox",
  'program-in-variable': 'it sets a variable that can run another program',
  'program-in-setting': 'it gives git a setting that can run another program or subcommand',
  'program-in-option': 'it has git run another program',
  alias: "git's settings may turn the subcommand into another",
  'plain-file-program': 'it may do more than the rules for its files allow',
  'starts-command': 'it starts another command',
  'computed-word': 'an argument is only known when it runs',
  'sets-tool-variable': 'it sets a variable that can change what runs',
  'changes-user-setup': "it changes the user's own tools or settings",
  'runs-remote-code': 'it runs code from elsewhere',
  unpacks: 'its input decides which files it writes',
  'changes-settings': 'it changes how {program} works',
  'unclear-subcommand': 'its subcommand is unclear',
  'names-host': 'it names a host of its own',
  'writes-found': 'it deletes or writes the files that it finds',
};

const SENTENCES = {
  ...PAST_LIMIT,
  ...RISKS,

  // What settled it.
  rule: 'the {verdict} rule {rule} matches',
  injected: 'a tool of the injected server {text}',
  proven: "proven to only read the session's files",
  wrapper: 'it only starts or feeds another command',
  confined: 'it runs in the sandbox',
  'approve-all': '--approve-all is set',
  question: 'only a person can answer this',
  'unknown-session': 'the session is unknown',
  'unknown-action': '{text}',
  'unknown-tool': 'nothing approves this tool',
  'no-rule': 'no allow rule matches',
  'no-edit-rule': 'it writes a file that no Edit rule covers',
  'not-proven': 'not a proven read: {detail}',
  opaque: 'the command cannot be analysed: {detail}',
  'leaves-sandbox': 'it asks to run outside the sandbox',
  'foreign-disk': "it depends on the agent's disk, which is not the broker's",
  'other-folder': 'an earlier cd may have left the shell in a folder where this is not approved',
  'untracked-folder': 'it may leave the shell in a folder that cannot be kept track of',
  'out-of-time': `it could not be decided within ${LIMITS.decisionMs / 1000} seconds`,

  // Why a command cannot be analysed.
  'no-command': 'it holds no command',
  'syntax-error': 'it does not parse',
  'unknown-syntax': 'it uses shell syntax that is not analysed',
  'unknown-substitution': 'a substitution is not analysed',
  'zsh-syntax': 'it may mean more to zsh than to Bash',
  'bash-for-sh': 'it gives Bash syntax to sh',
  'control-character': 'it holds a control character',
  'continued-word': 'a word is continued on the next line',
  'unclear-heredoc': 'the end of a here-document is unclear',
  'moves-descriptors': 'it moves file descriptors',
  'defines-function': 'it defines a function',
  'defines-alias': 'it defines a {program} alias',
  evaluates: 'it evaluates text as arithmetic or as a name, which can run a command',
  'assigns-in-word': 'it assigns a variable inside a word',
  'loop-variable': 'a loop sets a variable that programs may heed',
  'rebinding-variable': 'it sets a variable that can run or rename other commands',
  rebinds: '{program} can run or rename other commands',
  'runs-commands': 'it has {program} run other commands',
  'computed-program': 'the name of a program is computed',
  'unseen-command': 'it runs a command that cannot be seen',

  // Why a description is not complete.
  'no-proof': 'its program is not known to only read',
  'unknown-option': '{program} has an option or an operand that is not known to only read',
  'script-does-more': 'the {program} script may do more than filter',
  'filter-reads-more': 'the {program} filter may read the environment or a file',
  'sets-variable': 'it sets a variable',
  'unknown-folder': 'it runs in a folder that cannot be known',
  shadowed: 'a node_modules/.bin has a program of the same name',
  'computed-argument': 'an argument of {program} is only known when it runs',
  'stray-glob': 'a glob stands where {program} expects no file',
  'takes-loop-input': 'it reads the input of the loop around it',
  'version-chosen': 'a file of the project chooses which version of the tool runs',
  'copies-unseen': 'it copies or moves a link, or too many files',
  'git-no-tree': 'git would not run in an ordinary working tree',
  'git-active-setting': "git's config has a setting that may make it run a program",
  'git-status-hook': 'the repository has a hook that git status runs',
  'git-submodules': "the repository's submodules cannot be checked",
  'git-not-a-commit': 'git is given an object that is not a commit, and that may be any file',
  'git-no-answer': 'git did not say which files it would print',
  'git-changed-earlier': 'an earlier git command in the line may change what this one prints',
  'git-remote-token': 'the address of a remote may hold a token',
  'git-setting-token': 'a setting may hold a token',

  // Why files cannot be told.
  'no-file': 'it does not say which file',
  unresolved: 'a path cannot be resolved',
  'computed-file': 'a file of {program} is only known when it runs',
  'too-many-files': `it looks at more than ${LIMITS.entries} files, or at some that cannot be listed in time`,
  'reads-unnamed': 'what {program} reads cannot be told',
  'writes-unnamed': 'what {program} writes cannot be told',

  // Why files are not approved.
  unbounded: 'it runs in the background or in an open-ended loop',
  'reads-credential': 'it reads a credential',
  'names-credential': 'it names a credential',
  'copies-credential': 'it copies a credential',
  'changes-credential': 'it changes a credential',
  'history-credential': "it may print a credential from git's history, which the sandbox cannot hide",
  'reads-login': "it reads git's config, which holds a login",
  'reads-outside': "it reads outside the session's folders",
  'names-outside': "it names a path outside the session's folders",
  'runs-elsewhere': "it runs outside the session's folders",
  'temporary-code': 'it runs code from a temporary file',
  'option-like-file': 'a later glob could pass the name of its file for an option',
  'files-not-covered': 'no Edit rule covers all of its files',
  protected: "no rule approves an edit of git's, an agent's or the broker's own settings",
  'own-file': "it may change one of the broker's own files, and with it the deny and ask rules",

  'may-be-disturbed': 'another program in the line could first change what it works on',
  'pulls-unseen': 'the broker could not see whether they change a protected file',

  // Walls.
  'changes-protected': "it changes git's, an agent's or the broker's own settings",
  'holds-protected': "the folder holds a protected file, such as a checkout's .git",
  'names-protected': "it names a file of git's, an agent's or the broker's own settings",
  'writes-outside': "it writes outside the session's folders",
  'needs-folder': "it works in a worktree or a project that is not one of the session's folders",
  'needs-read': 'it reads a folder or a file that the sandbox hides',
  'new-tool': 'the broker does not know this tool, which may read files or run code',
  'runs-code': 'it runs code that the broker can neither read nor confine',
  'outlasts-session': 'it sets up work that outlasts the session',

  // Why a deny or ask rule may apply.
  'may-be-restricted': '{detail}, so a deny or ask rule may apply',
  'unclear-address': 'the address is unclear',
  'no-subject': 'it gives no name, so {rule} may apply',
  'may-match': 'a word is only known when it runs, so {rule} may apply',
  'feeds-shell': 'it may hand its input to a shell',
  'spells-guarded': 'its arguments spell a command that {rule} guards, and it may run them',
  'spells-file-use': 'its arguments spell a command that may touch a guarded file',
  'names-guarded': 'it names a file that {rule} guards',
  'copies-guarded': 'it copies a folder that holds a file which {rule} guards',
  'too-many-matches': 'it touches too many files to hold each against the rules',
};

export type Code = keyof typeof SENTENCES;
export type RiskCode = keyof typeof RISKS;

/** What fills the gaps of a sentence. `text` comes from the action: its server, its caveat or why it is unknown. */
export type Blanks = Partial<Record<'program' | 'rule' | 'verdict' | 'text', string>> & { readonly detail?: Code };

export function sentenceFor(code: Code, blanks: Blanks = {}): string {
  return SENTENCES[code].replace(/\{(\w+)\}/g, (_, name: keyof Blanks) =>
    name === 'detail' ? sentenceFor(blanks.detail!, blanks) : (blanks[name] ?? 'the program'),
  );
}

/** The model's own text, short, on one line, and marked off from the broker's. */
export function quoted(text: string): string {
  const line = text.trim().replace(/\s+/g, ' ').replaceAll('`', "'");
  return `\`${line.length > 80 ? `${line.slice(0, 79)}…` : line}\``;
}

export function isPastLimit(code: Code | undefined): code is Code {
  return code !== undefined && code in PAST_LIMIT;
}

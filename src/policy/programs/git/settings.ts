import type { Facts, GitSetting, Repository } from '../../facts.js';
import { under } from '../../paths.js';
import type { Code } from '../../reasons.js';
import { wordsOf } from '../../shell/options.js';
import { matchesWildcard } from '../../wildcard.js';

/** What a repository may set. None of these makes a reading command run a program, fetch, or read other files. */
const INERT = wordsOf(`
  core.repositoryformatversion core.filemode core.bare core.logallrefupdates core.ignorecase core.precomposeunicode
  core.symlinks core.autocrlf core.eol core.safecrlf core.quotepath core.sparsecheckout core.sparsecheckoutcone
  core.untrackedcache core.longpaths core.abbrev core.whitespace core.compression core.commitgraph core.hookspath
  core.worktree extensions.worktreeconfig extensions.objectformat extensions.refstorage extensions.relativeworktrees
  index.* feature.* remote.pushdefault remote.*.url remote.*.pushurl remote.*.fetch remote.*.push remote.*.tagopt
  remote.*.prune remote.*.mirror remote.*.gh-resolved submodule.active submodule.*.url submodule.*.active
  submodule.*.branch branch.* user.* init.* pull.* push.* fetch.* rebase.* rerere.* gc.* maintenance.* pack.* advice.*
  color.* commit.gpgsign commit.template tag.gpgsign gpg.format merge.ff merge.conflictstyle diff.algorithm
  diff.renames diff.renamelimit status.showuntrackedfiles log.date log.decorate lfs.repositoryformatversion
  lfs.*.access lfs.*.locksverify receive.denycurrentbranch worktree.*`);

/** A section such as `user.*` is open to any name, `user.password` too, so only whole keys are printed. */
const PRINTABLE = [
  ...INERT.filter((pattern) => !pattern.endsWith('*')),
  ...wordsOf(`user.name user.email branch.*.remote branch.*.pushremote branch.*.merge branch.*.rebase
    branch.*.vscode-merge-base init.defaultbranch pull.rebase pull.ff push.default push.autosetupremote fetch.prune
    rebase.autostash rebase.autosquash rerere.enabled gc.auto gc.autopacklimit maintenance.auto color.ui core.excludesfile core.editor`),
];

/** These only matter to commands that edit, merge or reach a remote. `blame` reads its file, and is judged by that. */
const UNUSED_BY_READS = wordsOf(`core.editor core.sshcommand sequence.editor merge.tool diff.tool credential.* http.*
  url.*.insteadof url.*.pushinsteadof commit.* blame.ignorerevsfile`);

const SECRET_KEY =
  /(?:pass(?:w(?:or)?d|phrase)?|token|secret|api-?key|auth|cookie|extraheader|sshcommand)\s*=|helper\s*=\s*"?!|proxy\s*=.*@/i;

/** What the user may not have set: it runs a program that the workspace could steer, or it widens a diff. */
const ACTIVE = wordsOf(`core.fsmonitor diff.external diff.*.command diff.*.textconv diff.submodule filter.*
  log.showsignature hook.*`);

export const SIGNATURE_FORMAT = /%[-+ ]?G/;

/** `git status` runs this hook when it refreshes the index. */
const INDEX_HOOK = 'post-index-change';
const MAX_REPOSITORIES = 32;

/** Why git may do more than read in a repository or in its submodules. */
export function repositoryRefusal(repository: Repository, facts: Facts): Code | undefined {
  const queue = [repository];
  for (const { top, settings, hooksFolder } of queue) {
    if (!settings.every(isInert)) return 'git-active-setting';
    if (facts.kindOf(under(hooksFolder, INDEX_HOOK)) !== 'missing') return 'git-status-hook';
    const present = facts.submodules(top)?.filter((folder) => facts.kindOf(under(folder, '.git')) !== 'missing');
    if (present === undefined || queue.length + present.length > MAX_REPOSITORIES) return 'git-submodules';
    for (const folder of present) {
      const submodule = facts.repository(folder);
      if (submodule?.top !== folder) return 'git-submodules';
      queue.push(submodule);
    }
  }
  return undefined;
}

function isInert({ key, value, local }: GitSetting): boolean {
  if (key === 'core.fsmonitor' && value === 'false') return true;
  if (key.startsWith('filter.lfs.') && !local) return true;
  // A format can ask for a signature to be checked, which runs gpg.
  if (/^(?:pretty\.|format\.pretty$)/.test(key) && SIGNATURE_FORMAT.test(value)) return false;
  // An alias cannot take the place of a built-in command.
  return local ? isIn(INERT, key) || isIn(UNUSED_BY_READS, key) || key.startsWith('alias.') : !isIn(ACTIVE, key);
}

/** Whether a setting holds an address with a user's name, which is often a token. */
export function hasLogin({ key, value }: Pick<GitSetting, 'key' | 'value'>): boolean {
  return /:\/\/(?!git@)[^/@]*@|\?/.test(`${key}=${value}`);
}

/** Whether a config file's text has an address with a login, or a key that is named like a secret. */
export function mayHoldLogin(config: string): boolean {
  return config.split('\n').some((line) => SECRET_KEY.test(line) || hasLogin({ key: '', value: line }));
}

/** Whether a key is known to hold no password or token, unless its value is an address with a login. */
export function isPrintable(key: string): boolean {
  return isIn(PRINTABLE, key.toLowerCase());
}

/** Whether the last value of a setting may be true. */
export function isOn({ settings }: Repository, key: string): boolean {
  const last = settings.findLast((setting) => setting.key === key);
  return last !== undefined && !/^(?:false|no|off|0)$/i.test(last.value);
}

function isIn(patterns: readonly string[], key: string): boolean {
  return patterns.some((pattern) => matchesWildcard(pattern, key));
}

import { under } from '../../paths.js';
import { has } from '../../shell/options.js';
import type { Access } from '../../effects.js';
import { accesses, type Proven } from '../program.js';
import { proven } from '../proof.js';
import { areCommits, namesOf, type GitCall, type Subcommands } from './call.js';
import { isOn } from './settings.js';

const FILE_AT_REVISION = /^([\w./@~^-]*(?:@\{\w+\}[~^\d]*)?):(?!\/)([^:]*)$/;

export function isFileAtRevision(word: string): boolean {
  return word.includes(':') && !/^:[!^(]/.test(word);
}

/** `HEAD:src/a.ts` is judged as the file of that name. */
export function filesAt(words: readonly string[], call: GitCall): Proven {
  const parts = words.map((word) => FILE_AT_REVISION.exec(word));
  if (!parts.every((part) => part !== null)) return undefined;
  const revisions = parts.map((part) => part[1]!);
  const paths = parts.map(([, , path]) => `${/^\.\.?\//.test(path!) ? call.folder : call.repository.top}/${path}`);
  return areCommits(revisions, call) ? accesses('read', paths) : 'git-not-a-commit';
}

const catFile = proven({ flags: '-e -p -s -t', leading: true }, ({ operands }, call: GitCall) => {
  const [mode = '', object = ''] = call.args;
  if (call.args.length !== 2 || operands.length === 0 || object.startsWith('-')) return undefined;
  if (/^-[est]$/.test(mode)) return [];
  if (!/^(?:-p|blob|commit)$/.test(mode)) return undefined;
  if (isFileAtRevision(object)) return filesAt([object], call);
  return areCommits([object], call) ? [] : 'git-not-a-commit';
});

const BLAME = {
  flags: '-b -e -l -n -p -s -t -w --line-porcelain --porcelain --show-email',
  values: '-L --date --since',
  optional: '-C -M',
};

const blame = proven(BLAME, ({ operands }, call: GitCall) => {
  const { settings, top } = call.repository;
  // An error message quotes a line of this file.
  const ignored = settings.filter(({ key, value }) => key === 'blame.ignorerevsfile' && value !== '');
  const lists = ignored.map(({ value }) => value.replace(/^:\(optional\)/, ''));
  if (lists.some((path) => /^[~%]/.test(path))) return undefined;
  return namesOf(operands, call)
    ?.map(({ path }): Access => ({ path, use: 'read' }))
    .concat(lists.map((path) => ({ path: under(top, path), use: 'read', unfollowed: false })));
});

const GREP = {
  flags: `-E -F -G -H -I -L -P -W -c -h -i -l -n -o -p -q -v -w -z --all-match --and --break --cached --column --count
    --extended-regexp --files-with-matches --files-without-match --fixed-strings --full-name --heading --ignore-case
    --invert-match --line-number --name-only --no-color --not --or --perl-regexp --word-regexp`,
  values: '-A -B -C -e -m --after-context --before-context --context --max-count --max-depth',
  optional: '--color',
  counts: true,
};

const grep = proven(GREP, (parsed, call: GitCall) => {
  const { facts, folder } = call;
  // To git, a parenthesis is an option.
  if (parsed.late.length > 0 || parsed.operands.some((word) => word === '(' || word === ')')) return undefined;
  const skipped = has(parsed, '-e') ? 0 : 1;
  const paths = parsed.operands.slice(skipped);
  const before = parsed.beforeDashes < skipped ? paths : parsed.operands.slice(skipped, parsed.beforeDashes);
  const operands = namesOf(paths, call);
  const types = facts.gitTypes(folder, before);
  if (operands === undefined || types === undefined) return undefined;
  const searchesCommit =
    types.length === 1 && before.length === 1 && !before[0]!.includes(':') && areCommits(before, call);
  if (types.length > 0 && !searchesCommit) return undefined;
  const files = call.approximate ? undefined : searchesCommit ? committedFiles(paths, call) : trackedFiles(paths, call);
  return files ? [...operands, files] : 'git-no-answer';
});

function trackedFiles(paths: readonly string[], { facts, folder, repository }: GitCall): Access | undefined {
  const recurse = isOn(repository, 'submodule.recurse') ? ['--recurse-submodules'] : [];
  const files = facts.gitNames(folder, ['ls-files', '-z', ...recurse, '--', ...paths]);
  return files && { path: folder, use: 'read', files };
}

/** `ls-tree` knows no wildcards, so a commit's files are listed as its difference from the empty tree. */
function committedFiles([commit, ...paths]: readonly string[], call: GitCall): Access | undefined {
  const { facts, folder, repository } = call;
  if (isOn(repository, 'submodule.recurse')) return undefined;
  const empty = facts.gitNames(folder, ['hash-object', '-t', 'tree', '--stdin'])?.[0]?.trim();
  const query = ['diff-tree', '-r', '-z', '--name-only', empty!, commit!, '--', ...(paths.length > 0 ? paths : ['.'])];
  const files = empty === undefined ? undefined : facts.gitNames(folder, query);
  return files && { path: repository.top, use: 'read', files };
}

/** The subcommands that print whole files, or lines of them. */
export const CONTENTS: Subcommands = { blame, grep, 'cat-file': catFile };

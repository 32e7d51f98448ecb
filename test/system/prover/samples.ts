// What the option tables do not say: which operands and values make sense. `·` is a space within a word.
import { VERSIONED } from '../../policy/proofs.js';

const table = (text: string) =>
  new Map(
    text
      .trim()
      .split('\n')
      .flatMap((line) => {
        const [keys, lists] = line.trim().split(/ +⇒ /);
        const choices = lists
          .split(' | ')
          .map((list) => (list.match(/[^\s∅]+/g) ?? []).map((word) => word.replaceAll('·', ' ')));
        return keys.split(', ').map((key) => [key, choices] as const);
      }),
  );

/** The first list of each program is approved and works. `∅` is no operand. */
const OPERANDS = table(String.raw`
  diff, cmp, comm, join ⇒ a.txt a.txt | src keys | a.txt .env
  ls, du, tree, df ⇒ src | ∅ | links | links/
  grep, egrep, fgrep, rg ⇒ x src | x | x . | 1 x | src | x conf links
  sed ⇒ p a.txt | a.txt | p .env | w·new a.txt
  awk ⇒ 1 a.txt | a.txt | 1 .env
  jq, yq ⇒ . data.json | data.json | . .env
  find ⇒ ∅
  fdfind ⇒ x src | ∅ | . links
  timeout ⇒ 5 cat a.txt | cat a.txt | 5 cat .env
  nice, stdbuf, time, builtin command ⇒ cat a.txt | new cat a.txt | cat .env
  xargs ⇒ cat | echo | uniq | cat .env
  exit ⇒ 1
  tr ⇒ a b | a
  seq ⇒ 1
  sleep ⇒ 0
  which, type, command ⇒ ls
  pwd, date, uname, hostname, whoami, id, nproc, set ⇒ ∅ | x
  git ⇒ status | log -p | ∅
  git log, git reflog, git reflog show ⇒ ∅ | -p -2 | -p | -p -1 | -p HEAD base | -p HEAD --not base | . | -p -- src
  git rev-list, git shortlog ⇒ HEAD | HEAD base | blob
  git show ⇒ side | ∅ | HEAD~ | blob | annotated | HEAD:a.txt | -2
  git diff ⇒ base side | ∅ | HEAD~2 | HEAD~2 HEAD~ -- . | src | blob HEAD:a.txt | a.txt ../outside/file
  git stash list, git stash show ⇒ ∅ | -p
  git blame ⇒ a.txt | .env | HEAD -- a.txt
  git grep ⇒ x src | x | 1 x | x HEAD | x base -- src | x HEAD~ -- *env | x blob | src
  git cat-file ⇒ HEAD | blob | annotated | HEAD:.env
  git config ⇒ user.name | --local | --list --local | user.password | user.name x
  git branch, git tag, git for-each-ref, git show-ref ⇒ ∅ | new | blob
  git remote, git remote show, git worktree list, git submodule status, git count-objects ⇒ ∅ | new
  git remote get-url ⇒ origin
  git merge-base, git cherry, git diff-tree ⇒ HEAD base | HEAD~2 HEAD~
  git diff-index, git check-ref-format, git ls-tree, git describe, git name-rev, git rev-parse, git symbolic-ref ⇒ HEAD | blob | HEAD refs/heads/new
`);

/** By option, or by program and option. The first value is approved and works. */
const VALUES = table(String.raw`
  git --format, git --pretty ⇒ %s%N | oneline | %GS | %x00
  git branch --format, git tag --format, git for-each-ref --format ⇒ %(refname) | %(raw) | %(*raw) | %(contents) | %(*body) | %(push:remotename)
  git --sort ⇒ refname | raw
  git --grep, git -S, git -G, git --author ⇒ x | a
  git --contains, git --no-contains, git --merged, git --no-merged, git --points-at ⇒ HEAD
  git --diff-filter ⇒ M | a
  git --diff-algorithm ⇒ myers
  git --date ⇒ iso
  git -C ⇒ src | ../outside
  git -c ⇒ color.ui=never | core.fsmonitor=touch·new
  --color, --colour ⇒ never | always
  find -type, fdfind -t, fdfind --type ⇒ f | d
  find -newer, find -samefile, grep -f, grep --file, rg -f, rg --file ⇒ a.txt
  sed -e, sed --expression ⇒ p | w·new
  yq -o, yq --output-format ⇒ json | env
  xargs -d, xargs --delimiter ⇒ \n | .
  awk -v ⇒ a=1
  jq --rawfile, jq --slurpfile ⇒ data.json
  rg -t, rg -T, rg --type, rg --type-not ⇒ ts | json
  rg -g, rg --glob, rg --iglob, grep --include ⇒ *.ts | *
`);

/** Options that are in no table, because they write or print a file. They are tried as values. */
export const HARMFUL = ['--output=new', '-onew', '-L1,9:.env', '--files0-from=.env', '-f.env', '-i', '-delete', '-p'];

export function operandsOf(name: string): readonly (readonly string[])[] {
  if (VERSIONED.has(name)) return [[], ['a.txt']];
  return OPERANDS.get(name) ?? [['a.txt'], [], ['a.txt', 'new'], ['new'], ['.env']];
}

export function valuesFor(name: string, option: string): string[] {
  const own = VALUES.get(`${name} ${option}`) ?? VALUES.get(`${name.split(' ')[0]} ${option}`) ?? VALUES.get(option);
  return own?.flat() ?? ['1'];
}

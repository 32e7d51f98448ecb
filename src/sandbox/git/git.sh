# What a command gets as `git`. Beside a file that it may not change, git would do half of its work and often exit with 0.
# So this finds out first what git would change, and has the broker ask about those files and run git with them writable.
# The broker also makes git's changes to its config. This guards nothing: the mounts do.
# The lines before this set `here`, the folder of the files that shim.ts describes.
PATH=${PATH/"$here/bin:"/}
words=("$@")
options=()
# An alias is judged as what it stands for. git ignores one that has the name of a command, and refuses a loop.
for _ in 1 2 3 4 5; do
  while [[ $1 == -* ]]; do
    case $1 in -C | -c | --git-dir | --work-tree | --namespace | --config-env) options+=("$1") && shift ;; esac
    options+=("$1")
    shift
  done
  while read -r name && [[ $name != "$1" ]]; do :; done < "$here/aliases"
  [ -n "$name" ] && ! git --list-cmds=builtins,main,others | grep -qxF -- "$name" || break
  value=$(git "${options[@]}" config "alias.$name") && [[ $value != '!'* ]] || break
  expanded=()
  while IFS= read -r -d '' word; do expanded+=("$word"); done < <(xargs printf '%s\0' <<< "$value")
  set -- "${expanded[@]}" "${@:2}"
  words=("${options[@]}" "$@")
done
subcommand=$1
shift

case $subcommand in
  am | apply | bisect | checkout | cherry-pick | clean | merge | mv | read-tree | rebase | reset | restore | revert) ;;
  rm | stash | switch | worktree | init) ;;
  gc | pack-refs | repack) ;;
  tag | update-ref) [ -s "$here/shared" ] || exec git "${words[@]}" ;;
  branch | config | remote)
    [[ $# = 0 || " $* " =~ \ (--get[a-z-]*|get|get-url|-l|--list|list|--show-current|--global|--system|--file(=.*)?|-f)\  && $subcommand$1 != branch-f ]] &&
      exec git "${words[@]}"
    ;;
  add | commit | describe | diff | ls-files | status) [ -s "$here/hidden" ] || exec git "${words[@]}" ;;
  *) exec git "${words[@]}" ;;
esac

look() { git "${options[@]}" -c core.quotePath=false -c diff.relative=false "$@" 2> /dev/null < /dev/null; }
{ read -r top && read -r folder && read -r common && read -r prefix; } < <(
  look rev-parse --path-format=absolute --show-toplevel --git-dir --git-common-dir --show-prefix
)
grep -qFf "$here/folders" <<< "$top/" || exec git "${words[@]}"
# In a repository that exists, `git init` writes the config again.
[[ $subcommand == init && ( $prefix || ! " $*" =~ ^(\ (-q|--quiet|\.|(-b\ |--initial-branch=)[^ ]+))*\ ?$ ) ]] && exec git "${words[@]}"

operands=()
paths=()
flags=' '
for word; do
  if [[ $flags == *' -- '* ]]; then
    paths+=("$word")
  elif [ -n "$is_value" ]; then
    is_value=
  elif [[ $word == --source=* ]]; then
    operands+=("${word#*=}")
  elif [[ $word == -?* ]]; then
    flags+="$word "
    [[ "$subcommand $word" =~ ^((checkout|worktree)\ -[bB]|switch\ -[cC]|(merge|stash)\ -m|clean\ -e)$ ]] && is_value=1
  else
    operands+=("${word/#-/@\{-1\}}")
  fi
done
has() { [[ $flags =~ \ ($1)[\ =] ]]; }

revisions=()
for word in "${operands[@]}"; do
  # `git switch feat` also finds origin/feat.
  if [[ $word == *..* && ! -e $word ]] || look rev-parse -q --verify "$word^{tree}" > /dev/null; then
    revisions+=("$word")
  elif [[ $subcommand =~ ^(switch|checkout)$ ]] && remote=$(look for-each-ref --count=1 --format='%(refname)' "refs/remotes/*/$word") && [ -n "$remote" ]; then
    revisions+=("$remote")
  elif [[ $subcommand != stash ]]; then
    paths+=("$word")
  fi
done

differing() { look diff --name-only --no-renames "$@"; }
touched() { look log --format= --name-only --no-renames "$@"; }
edited() { differing HEAD -- "$@" | grep -vxFf <(hidden); }
hidden() { while IFS= read -r file; do [[ $file == "$top"/* ]] && echo "${file#"$top"/}"; done < "$here/hidden"; }

# The files that git may change, from the top of the checkout. Too many is safe: it costs a prompt.
changes() {
  local revision
  case $subcommand in
    merge | rebase | cherry-pick | revert | am) has '--abort|--skip|--autostash' && edited ;;
  esac
  case $subcommand in
    switch | checkout | restore | reset | read-tree)
      [[ $subcommand == reset ]] && ! has '--hard|--merge|--keep' && return
      [[ $subcommand == read-tree ]] && ! has -u && return
      [[ $subcommand == restore ]] && has '--staged|-S' && ! has '--worktree|-W' && return
      for revision in "${revisions[@]}"; do differing HEAD "${revision%...*}" -- "${paths[@]}"; done
      if [ ${#paths[@]} -gt 0 ] || has '-f|--force|--discard-changes|--hard|--merge|-m|--reset'; then edited "${paths[@]}"; fi
      ;;
    merge)
      has '--abort|--continue|--quit' && return
      for revision in "${revisions[@]:-@{upstream\}}"; do differing "HEAD...$revision" -- || differing HEAD "$revision" --; done
      ;;
    rebase)
      for state in "$folder"/rebase-{merge,apply}; do
        [ -e "$state/onto" ] && touched "$(< "$state/onto")...$(< "$state/orig-head")" -- && return
      done
      has --root && touched HEAD --
      for revision in "${revisions[@]:-@{upstream\}}"; do touched "HEAD...$revision" --; done
      ;;
    cherry-pick | revert)
      [ -e "$folder/sequencer/todo" ] && revisions+=($(cut -d ' ' -f 2 "$folder/sequencer/todo"))
      [ -e "$folder/sequencer/head" ] && differing HEAD "$(< "$folder/sequencer/head")" --
      [ ${#revisions[@]} -gt 0 ] && touched --no-walk -m "${revisions[@]}" --
      ;;
    bisect)
      [[ ${operands[0]} =~ ^(log|terms|view|visualize)$ ]] && return
      revisions+=($(look for-each-ref --format='%(refname)' refs/bisect) $(cat "$folder/BISECT_START" 2> /dev/null))
      for revision in "${revisions[@]}"; do touched "HEAD...$revision" --; done
      ;;
    stash)
      case ${operands[0]} in
        pop | apply | branch)
          revision=${revisions[0]:-stash}
          [[ ${operands[1]} =~ ^[0-9]+$ ]] && revision="stash@{${operands[1]}}"
          differing "$revision^" "$revision" --
          look ls-tree -r --name-only --full-tree "$revision^3"
          ;;
        '' | push | save)
          edited "${paths[@]}"
          has '-[a-z]*u[a-z]*|--include-untracked' && look ls-files --full-name -o --exclude-standard -- "${paths[@]:-:/}"
          has '-[a-z]*a[a-z]*|--all' && look ls-files --full-name -o -- "${paths[@]:-:/}"
          ;;
      esac
      ;;
    clean)
      has '-[a-zA-Z]*n[a-zA-Z]*|--dry-run' || LC_ALL=C look clean -n "$@" --no-quiet | sed -n "s|^Would remove ||p" |
        while IFS= read -r file; do look ls-files --full-name -o -- "$file"; done
      ;;
    rm | mv) has '--cached|-n|--dry-run' || { look ls-files --full-name -- "${operands[@]}" "${paths[@]}"; printf '%s\n' "${paths[@]/#/$prefix}"; } ;;
    apply | am)
      has '--check|--stat|--numstat|--summary|--cached' && ! has --apply && return
      look apply --numstat "${paths[@]}" ${patch:+"$patch"} | cut -f 3
      ;;
  esac
}

scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch" ${lock:+"$lock"}' EXIT
if [[ $subcommand =~ ^(apply|am)$ && ${paths[*]:-@{-1\}} == '@{-1}' && ! -t 0 ]] && ! has '--abort|--continue|--skip|--quit'; then
  patch=$scratch/patch paths=()
  cat > "$patch" && exec < "$patch"
fi

ask() { read -r channel < "$here/channel" && /bin/sh "$here/client.sh" "$channel" "$@"; }

# What belongs to other checkouts is read-only. So the broker packs such a repository, and unpacks what git may delete.
refs=()
if [[ $subcommand =~ ^(gc|pack-refs|repack)$ ]]; then
  if [ -e "$common/worktrees" ] && grep -qxF -- "$common/config" "$here/configs"; then
    ask pack "$common" "$subcommand" "$@" < /dev/null
  else
    git "${words[@]}"
  fi
  exit
elif grep -qxF -- "$common" "$here/shared"; then
  case "$subcommand ${operands[0]}" in
    branch\ *)
      has '-[a-z]*[dDmM][a-z]*|--delete|--move' &&
        refs=("${operands[@]/#/refs/heads/}" "${operands[@]/#/refs/remotes/}" $(look rev-parse --symbolic-full-name HEAD @{-1}))
      ;;
    tag\ *) has '-d|--delete' && refs=("${operands[@]/#/refs/tags/}") ;;
    update-ref\ *) has -d && refs=("${operands[0]}") ;;
    'remote rm' | 'remote remove' | 'remote rename') refs=("refs/remotes/${operands[1]}/") ;;
    'stash pop' | 'stash drop' | 'stash clear' | 'stash branch') refs=(refs/stash) ;;
  esac
  [ ${#refs[@]} = 0 ] || ask unpack "$common" "${refs[@]}" < /dev/null || exit
fi

guarded=()
if [[ $subcommand != worktree ]]; then
  changes "$@" | sort -u | top=$top awk '$0 != "" { print ENVIRON["top"] "/" $0 }' > "$scratch/changes"
  [ -s "$scratch/changes" ] && while IFS= read -r file; do guarded+=("$file"); done < <(
    grep -iEf "$here/guarded" "$scratch/changes"
    grep -vEf "$here/writable" "$scratch/changes"
  )
elif [ ! -e "$common/worktrees" -a "${operands[0]}" != add ] || ! grep -qxF -- "$common/config" "$here/configs"; then
  :
elif [[ ${operands[0]} =~ ^(lock|unlock)$ ]]; then
  guarded=("$common/worktrees")
elif [[ ${operands[0]} == prune ]]; then
  has '-n|--dry-run' || [ -z "$(git "${words[@]}" -n 2>&1)" ] || guarded=("$common/worktrees")
elif [[ ${operands[0]} =~ ^(add|remove|move)$ ]]; then
  guarded=("$common/worktrees")
  [[ ${operands[0]} == move ]] && count=2 || count=1
  for file in "${operands[@]:1:count}"; do [[ $file == /* ]] && guarded+=("$file") || guarded+=("$top/$prefix$file"); done
fi

if [ ${#guarded[@]} -gt 0 ] && [ ! -e "$here/lifted" ]; then
  [[ $subcommand =~ ^(apply|am)$ ]] || exec < /dev/null
  ask files "${#guarded[@]}" "${guarded[@]}" "${words[@]}"
  exit
fi

# Where git may write its config, it gets a folder of links to the repository's, with a config of its own.
run() {
  case "$subcommand ${operands[0]}" in
    branch* | config* | init* | remote* | tag* | switch* | checkout* | 'worktree add') ;;
    *) git "${words[@]}"; return ;;
  esac
  if [ -n "$GIT_COMMON_DIR" ] || ! grep -qxF -- "$common/config" "$here/configs"; then git "${words[@]}"; return; fi
  local view=$scratch/common before=$(< "$common/config") status
  [ "$subcommand" = worktree ] && mkdir -p "$common/worktrees"
  mkdir "$view" && ln -s "$common"/* "$view" && rm "$view/config" && printf '%s\n' "$before" > "$view/config" || return
  if [ ${#refs[@]} -gt 0 ] && { has '-[a-z]*[dD][a-z]*|--delete' || [ "$subcommand" = remote ]; }; then
    # An older git writes `packed-refs` again even if it stays the same, and finds it only through `commondir`.
    local admin=$scratch/admin
    mkdir "$admin" && ln -s "$folder"/* "$admin" && rm "$admin"/{HEAD,commondir} "$view/packed-refs" &&
      cp "$folder/HEAD" "$admin" && cp "$common/packed-refs" "$view" && echo "$view" > "$admin/commondir" || return
    GIT_DIR=$admin GIT_WORK_TREE=$top git "${words[@]}"
  else
    GIT_COMMON_DIR=$view git "${words[@]}"
  fi
  status=$?
  if [ "$subcommand" = worktree ] && [ $status = 0 ]; then
    # git has recorded the way through the links.
    local file=${operands[1]}/.git
    [[ $file == /* ]] || file=$top/$prefix$file
    echo "gitdir: $common/worktrees/$(basename "$(< "$file")")" > "$file"
  fi
  [ "$(< "$view/config")" = "$before" ] || ask config "$common/config" "$before" "$(< "$view/config")" < /dev/null || return
  return $status
}

if [[ $subcommand =~ ^(worktree|branch|config|init|remote|tag|update-ref)$ || -n $GIT_INDEX_FILE || ! -e $folder/index || -z $(hidden) ]]; then
  run
  exit
fi

# git takes a tracked file that it cannot read for changed. So it works on a copy of the index, in which such files are
# marked to be skipped. The copy goes back without the marks, under git's own lock.
case $subcommand in
  describe | diff | ls-files | status) ;;
  *)
    (set -C && : > "$folder/index.lock") 2> /dev/null || { git "${words[@]}"; exit; }
    lock=$folder/index.lock
    ;;
esac
export GIT_INDEX_FILE=$scratch/index
cp -p "$folder/index" "$GIT_INDEX_FILE" || exit
mark() { git -C "$top" -c core.hooksPath=/dev/null update-index "$1" --stdin < "$scratch/marked"; }
git -C "$top" -c core.quotePath=false ls-files -t | sed -n 's/^H //p' | grep -xFf <(hidden) > "$scratch/marked"
mark --skip-worktree
run
status=$?
if [ -n "$lock" ]; then
  git -C "$top" -c core.quotePath=false ls-files | grep -xFf "$scratch/marked" > "$scratch/left"
  mv "$scratch/left" "$scratch/marked" && mark --no-skip-worktree && cp -p "$GIT_INDEX_FILE" "$lock" && mv "$lock" "$folder/index" || exit
  lock=
fi
exit $status

# Process 1 of a session's namespaces. It mounts the caches, and keeps the namespaces until its stdin closes.
# Arguments: the project's cache store, then for each cache the folder to mount it on and the user's own ('' for none).
store=$1
shift

# Two overlays must not share their upper folder, so each session that is open locks a numbered copy of the store.
copy=0
while mkdir -p -- "$store/$copy" && exec 9> "$store/$copy/lock" && { flock --nonblock --conflict-exit-code 75 9; [ $? = 75 ]; }; do
  copy=$((copy + 1))
done

# Where a mount fails, the cache starts empty. Where the store cannot be written, it lasts for this session only.
overlays=()
while [ $# -gt 0 ]; do
  kept=$store/$copy/${1##*/}
  if [ -d "$kept" ] || mkdir -- "$kept"; then
    # What `mvn install` has put in the copy must not hide a newer one of the user's.
    [[ $2 == */.m2/repository ]] && while IFS= read -r -d '' file; do
      [ "$2/$file" -nt "$kept/$file" ] && rm -f -- "$kept/$file"
    done < <(find "$kept" -type f \( -path '*-SNAPSHOT/*' -o -name 'maven-metadata*' \) -printf '%P\0')
    # The paths are given as open files, since a comma or a colon in one would be read as part of the options.
    [ -n "$2" ] && mkdir -p -- "$kept.work" &&
      mount -t overlay overlay -o lowerdir=/dev/fd/5,upperdir=/dev/fd/6,workdir=/dev/fd/7,userxattr "$1" \
        5< "$2" 6< "$kept" 7< "$kept.work" && overlays+=("$1") ||
      mount --bind -- "$kept" "$1"
  fi
  shift 2
done

echo ready
# An overlay remembers that a name was missing, even after the user has downloaded it, until it is mounted again.
while read -r _; do
  for each in "${overlays[@]}"; do mount --options-mode ignore -o remount overlay "$each" 2> /dev/null; done
  echo ready
done

# What the agent's shell runs in place of a command: it has the broker run the command, and relays its input, output and
# exit code. It uses only named pipes, so it also works inside an agent's own sandbox, which forbids sockets.
# Arguments: the folder of the pipes, then words for the broker. channel.ts describes the request.
channel=$1
shift

lost() {
  echo "acp-broker: $1" >&2
  exit 126
}
[ -p "$channel/request" ] || lost 'the command has not run: its approval was used or has expired.'

flags=
[ -t 0 ] && [ -t 1 ] && flags=t
[ /dev/fd/0 -ef /dev/null ] && flags=${flags}n
[ /dev/fd/1 -ef /dev/fd/2 ] && flags=${flags}m

# Each pipe is opened both ways first, so that opening it cannot wait for a broker that has gone.
exec 9<> "$channel/request" 4> "$channel/request" 9<> "$channel/status" 5< "$channel/status"
exec 9<> "$channel/stdout" 6< "$channel/stdout" 9<> "$channel/stderr" 7< "$channel/stderr"
exec 9<> "$channel/stdin" 8> "$channel/stdin" 9<&0
{ printf '%s\0' "$PWD" "$flags" "$#" "$@" && /usr/bin/env -0 && printf '\0'; } >&4 || lost 'the broker has gone.'

# The PATH that came with the agent may lead into the workspace.
PATH=/usr/bin:/bin:/run/current-system/sw/bin
case $flags in t*) terminal=$(stty -g) && stty raw -echo ;; esac
cat <&6 4>&- 7<&- 8>&- &
stdout=$!
cat <&7 >&2 4>&- 6<&- 8>&- &
stderr=$!
cat <&9 >&8 2> /dev/null 4>&- 6<&- 7<&- &
stdin=$!
exec 6<&- 7<&- 8>&- 9<&-

# Descriptor 4 stays open. If this script is killed, the broker sees it close, and kills the command.
read -r status <&5
kill "$stdin" 2> /dev/null
wait "$stdout" "$stderr"
case $flags in t*) stty "$terminal" ;; esac
[ -n "$status" ] || lost 'the broker ended before the command did.'
exit "$status"

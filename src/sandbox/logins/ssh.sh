# What git runs in the place of ssh. The user's key stays outside, where the broker runs the real one: see ssh.ts.
# Arguments: the proxy's port, then ssh's own as git gives them.
proxy=$1 port=
shift
while [ $# -gt 2 ]; do
  [ "$1" = -p ] && port=$2
  shift
done
exec 3<> "/dev/tcp/127.0.0.1/$proxy" || exit 255
printf 'CONNECT git-over-ssh HTTP/1.1\r\nlogin: %s\r\nport: %s\r\ncommand: %s\r\nprotocol: %s\r\n\r\n' \
  "$1" "$port" "$2" "$GIT_PROTOCOL" >&3
read -r _ status _ <&3
while read -r line <&3 && [ "$line" != $'\r' ]; do :; done
if [ "$status" != 200 ]; then
  cat <&3 >&2
  exit 255
fi
# bash cannot close one half of a connection. Git's flush packet ends the server just as well.
exec 4<&0
{ cat; printf 0000; } <&4 >&3 2> /dev/null &
exec cat <&3

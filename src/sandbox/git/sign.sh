# What git gets in the place of gpg and ssh-keygen. The lines before this set `here`, as for git.sh, and `real`.
sign() { read -r channel < "$here/channel" && /bin/sh "$here/client.sh" "$channel" sign $(base64) < /dev/null; }
case "$1 $2" in
  '-Y sign') sign < "${!#}" > "${!#}.sig" ;;
  '--status-fd=2 -bsau') sign ;;
  *) exec "$real" "$@" ;;
esac

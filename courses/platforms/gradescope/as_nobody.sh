#!/bin/sh
# as_nobody.sh COMMAND...: root runs it as `nobody`, or not at all. Any other user just runs it.
[ "$(id -u)" -eq 0 ] || exec "$@"
PATH=$PATH:/usr/sbin:/sbin

# Ubuntu 18.04 comes without setpriv. Every image has chroot, though not all may use it.
for way in 'setpriv --reuid=65534 --regid=65534 --clear-groups' \
    'chroot --userspec=65534:65534 --groups=65534 /'; do
    # shellcheck disable=SC2086
    [ "$($way id -u 2>/dev/null)" != 65534 ] || exec $way "$@"
done
echo "Submissions are not run as root, and neither setpriv nor chroot can change the user here." >&2
exit 2

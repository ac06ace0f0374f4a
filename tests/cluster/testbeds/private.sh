# shellcheck shell=bash
# Sourced first by each testbed. It moves the script into namespaces of
# its own, so nothing reaches the outside and nothing is left running, and gives it the folder $work.
set -euo pipefail
if [[ $$ != 1 ]]; then exec unshare --net --uts --pid --fork --kill-child --mount-proc "$0" "$@"; fi
export PATH=$PATH:/usr/sbin:/sbin
ip link set lo up
ip addr add 127.0.0.2/8 dev lo # With only 127.0.0.1, getaddrinfo(AI_ADDRCONFIG) fails.
mount -t tmpfs run /run
work=/run/testbed
mkdir -m 755 "$work"

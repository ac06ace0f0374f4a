#!/usr/bin/env bash
# Compares Limpid's speed with Debian's Open MPI 4 and MPICH 4 and, if micromamba is there, with
# conda-forge's versions 5. It installs all of them. See --help, and docs/speed.md.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh
cache=${XDG_CACHE_HOME:-$HOME/.cache}/limpid

need_packages libmpich-dev libopenmpi-dev iproute2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
bazel run //:install -- "$work" >&2
options=(--limpid "$work")
if command -v micromamba >/dev/null; then
  for peer in open-mpi mpich; do
    [[ -x $cache/$peer-5/bin/mpiexec ]] ||
      micromamba create -y -q -p "$cache/$peer-5" -c conda-forge "${peer/-/}=5" >&2
    options+=("--$peer-5" "$cache/$peer-5")
  done
fi

# In a network namespace that has only loopback.
unshare --map-root-user --net sh -c \
  'ip link set lo up && ip address add 127.0.0.2/8 dev lo && exec "$@"' - \
  python3 -B -m tests.benchmarks.compare "${options[@]}" "$@"

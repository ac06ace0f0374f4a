#!/usr/bin/env bash
# Runs jobs under a private sshd, Slurm and Grid Engine, and on Soft-RoCE in an emulated guest. It
# needs root, and installs those servers: use a machine for tests. Arguments go to `bazel test`.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh
cache=${XDG_CACHE_HOME:-$HOME/.cache}/limpid

# Slurm opens libpmix.so, which only the development package has.
need_packages libgtest-dev iproute2 openssh-client openssh-server slurm-wlm munge libpmix-dev \
  mpich libjemalloc2 tcsh qemu-system-x86 busybox-static cpio kmod ibverbs-providers

# Installing Grid Engine would bring in a mail server.
if [[ ! -d $cache/grid-engine/usr ]]; then
  mkdir -p "$cache/grid-engine"
  (
    cd "$cache/grid-engine"
    apt-get download -qq gridengine-{common,client,exec,master}
    for package in *.deb; do dpkg -x "$package" .; done
  )
fi

bazel test --test_env=GRID_ENGINE="$cache/grid-engine" --test_env=ROCE_CACHE="$cache/roce" \
  --test_timeout=1800 "$@" //tests/cluster:{hosts,slurm,grid_engine,verbs}_test

#!/usr/bin/env bash
# Builds Limpid from conda-forge's packages and installs it, without root. It needs micromamba.
# Usage: install_rootless.sh PREFIX [TARBALL]
# The tree, and the tarball of it, can be moved, and run on glibc 2.28 or later.
set -euo pipefail
if [[ $# -lt 1 || $# -gt 2 || $1 == -* ]]; then
  echo "usage: $0 PREFIX [TARBALL]" >&2
  exit 2
fi
prefix=$(realpath -m -- "$1")
tarball=${2:+$(realpath -m -- "$2")}
cd "$(dirname "$0")/.."
cache=${XDG_CACHE_HOME:-$HOME/.cache}/limpid
conda=$cache/toolchain

if [[ ! -e $conda/complete ]]; then
  micromamba create -y -q -p "$conda" --override-channels -c conda-forge bazel=7 gxx=14 gfortran=14 \
    sysroot_linux-64=2.28 binutils python pkg-config patchelf valgrind elfutils libhwloc rdma-core \
    pugixml nlohmann_json zlib
  touch "$conda/complete"
fi

export PATH=$conda/bin:/usr/bin:/bin CC=$conda/bin/gcc JAVA_HOME=$conda/lib/jvm CONDA_PREFIX=$conda
export CPLUS_INCLUDE_PATH=$conda/include LIBRARY_PATH=$conda/lib PKG_CONFIG_PATH=$conda/lib/pkgconfig
options=(--config=bazel7 --symlink_prefix=/ "--linkopt=-Wl,-rpath,$conda/lib")
options+=(--linkopt=-ldl --linkopt=-pthread) # glibc before 2.34 has them apart.
for name in PATH CPLUS_INCLUDE_PATH LIBRARY_PATH PKG_CONFIG_PATH; do
  options+=("--action_env=$name")
done
# Its helpers find their libraries only from there.
bazel-real --batch --output_user_root="$conda/share/bazel" run -k "${options[@]}" //:install -- "$prefix"
tools/packaging/bundle.sh "$conda" "$prefix"

if [[ -n $tarball ]]; then
  tar --owner=0 --group=0 -C "$prefix" --transform 's,^\.,limpid,S' -czf "$tarball" .
fi
echo "For --memcheck and --races, put $conda/bin/valgrind on PATH."

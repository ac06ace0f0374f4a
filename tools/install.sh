#!/usr/bin/env bash
# Copies the built tree to PREFIX. It runs from Bazel's runfiles: bazel run //:install -- PREFIX
set -euo pipefail

if [[ $# -ne 1 || -z $1 || $1 == -* ]]; then
  echo "usage: bazel run //:install -- PREFIX" >&2
  exit 2
fi
prefix=$1
[[ $prefix == /* ]] || prefix=${BUILD_WORKING_DIRECTORY:-$PWD}/$prefix
library=libmpi_abi.so.1

# This replaces a file instead of writing into it, so running jobs keep their library.
# With "." on PATH, a plain `install` would be this script.
put() { command -p install "$@"; }
put -D -m 755 tools/launcher "$prefix/bin/mpiexec"
put -m 755 tools/compiler_wrapper "$prefix/bin/mpicc"
put -m 755 tools/limpid_info "$prefix/bin/limpid-info"
put -D -m 644 mpi/api/include/mpi.h "$prefix/include/mpi.h"
put -D -m 755 "optimized/$library" "$prefix/lib/$library"
put -D -m 755 "debug/$library" "$prefix/lib/limpid/debug/$library"

mkdir -p "$prefix/lib/limpid/optimized" "$prefix/lib/pkgconfig"
ln -sf mpiexec "$prefix/bin/mpirun"
ln -sf mpicc "$prefix/bin/mpicxx"
ln -sf mpicc "$prefix/bin/mpic++"
ln -sf "$library" "$prefix/lib/libmpi_abi.so"
ln -sf "../../$library" "$prefix/lib/limpid/optimized/$library"

version=$("$prefix/bin/mpiexec" --version)
sed "s/@VERSION@/${version##* }/" tools/limpid.pc >"$prefix/lib/pkgconfig/limpid.pc"
echo "Limpid ${version##* } is installed in $prefix"

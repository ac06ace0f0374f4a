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
fortran=libmpi_abi_fortran.so.1
# A build rule has the sources and its inputs in other places.
sources=${LIMPID_SOURCES:-$PWD}
[[ -n ${LIMPID_BUILT:-} || -e tools/launcher ]] || sources=$(cd ../limpid && pwd) # Another workspace.
cd "${LIMPID_BUILT:-$sources}"

# This replaces a file instead of writing into it, so running jobs keep their library.
# With "." on PATH, a plain `install` would be this script.
put() { command -p install "$@"; }
put -D -m 755 tools/launcher "$prefix/bin/mpiexec"
put -m 755 tools/compiler_wrapper "$prefix/bin/mpicc"
put -m 755 tools/limpid_info "$prefix/bin/limpid-info"
put -m 755 tools/limpid_report "$prefix/bin/limpid-report"
put -D -m 644 mpi/api/include/mpi.h "$prefix/include/mpi.h"
put -m 644 mpi/front/include/{mpif.h,mpi.mod,mpi_common.mod,mpi_f08.mod} "$prefix/include"
put -D -m 755 "mpi/front/$fortran" "$prefix/lib/$fortran"
for abi in mpich openmpi; do
  put -D -m 755 -t "$prefix/lib/limpid/$abi" "mpi/front/$abi"/*.so.??
done
put -D -m 644 "$sources/tools/gdb/limpid.py" "$prefix/share/limpid/gdb.py"
put -D -m 644 -t "$prefix/share/doc/limpid" "$sources"/docs/*.*
put -D -m 644 -t "$prefix/share/man/man1" tools/man/*.1
put -D -m 755 "optimized/$library" "$prefix/lib/$library"
put -D -m 755 "debug/$library" "$prefix/lib/limpid/debug/$library"

put -m 755 memchecker/liblimpid_memcheck.so "$prefix/lib/limpid/debug"
put -D -m 755 -t "$prefix/lib/limpid/valgrind" memchecker/watch/valgrind/*linux*
put -m 644 -t "$prefix/lib/limpid/valgrind" memchecker/watch/valgrind/version "$sources/memchecker/watch/NOTICE"

mkdir -p "$prefix/lib/limpid/optimized" "$prefix/lib/pkgconfig"
ln -sf mpiexec "$prefix/bin/mpirun"
ln -sf mpiexec.1 "$prefix/share/man/man1/mpirun.1"
for tool in mpicxx:mpicxx mpic++:mpicxx mpifort:mpifort mpif90:mpifort mpif77:mpifort; do
  name=${tool%:*} page=${tool#*:}
  ln -sf mpicc "$prefix/bin/$name"
  [[ $name == "$page" ]] || ln -sf "$page.1" "$prefix/share/man/man1/$name.1"
done
ln -sf "$fortran" "$prefix/lib/libmpi_abi_fortran.so"
ln -sf "../../$fortran" "$prefix/lib/limpid/optimized/$fortran"
ln -sf "../../$fortran" "$prefix/lib/limpid/debug/$fortran"
ln -sf "$library" "$prefix/lib/libmpi_abi.so"
ln -sf "../../$library" "$prefix/lib/limpid/optimized/$library"

version=$("$prefix/bin/mpiexec" --version)
sed "s/@VERSION@/${version##* }/" "$sources/tools/trace/limpid_trace.py" |
  put -m 755 /dev/stdin "$prefix/bin/limpid-trace"
for package in limpid limpid-fortran; do
  sed "s/@VERSION@/${version##* }/" "$sources/tools/$package.pc" >"$prefix/lib/pkgconfig/$package.pc"
done
echo "Limpid ${version##* } is installed in $prefix"

#!/usr/bin/env bash
# Checks the standard ABI against MPICH 5. Usage: tests/mpich_abi.sh MPICH_PREFIX
set -euo pipefail
mpich=$(realpath "$1")
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
bazel run //:install -- "$work/limpid"
limpid=$work/limpid/bin

# With an RPATH to MPICH, as conda's binaries have.
build_with_mpich() {
  "$mpich/bin/mpicc_abi" -cc=gcc -g "$1" -o "$2" -Wl,--disable-new-dtags,-rpath,"$mpich/lib"
}
build_with_mpich tests/tools/programs/scenario.c "$work/scenario"
build_with_mpich examples/task_counter.c "$work/counter"
"$limpid/mpiexec" "$work/scenario" | grep 'Limpid.*optimized'
"$limpid/mpiexec" --check "$work/scenario" | grep 'Limpid.*debug'
"$limpid/mpiexec" -n 3 "$work/counter"
"$limpid/mpiexec" -n 3 valgrind -q --error-exitcode=9 --leak-check=full \
  --errors-for-leak-kinds=all "$work/counter"

# Our prototypes must agree with MPICH's.
{
  echo '#include <mpi.h>'
  gcc -E -P "$mpich/include/mpi_abi.h" | tr '\n;' ' \n' | grep -E '^ *\w+ P?MPI_\w+\(' | sed 's/$/;/'
} | "$limpid/mpicc" -fsyntax-only -Werror -x c -
echo "A binary built by MPICH runs on Limpid, and the prototypes agree."

#!/usr/bin/env bash
# Runs programs that MPICH and Open MPI have built, and installs those. It needs micromamba for
# conda-forge's MPICH 5 and mpi4py. Arguments go to `bazel test`.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh
conda=${XDG_CACHE_HOME:-$HOME/.cache}/limpid/mpi4py

need_packages libmpich-dev libopenmpi-dev hpcc scalapack-mpi-test netpipe-mpich2 \
  libhdf5-mpich-dev nwchem-mpich python3-mpi4py libpetsc-real-dev libboost-mpi-dev libboost-serialization-dev \
  clang libomp-dev
[[ -x $conda/bin/mpicc_abi ]] || micromamba create -y -q -p "$conda" -c conda-forge 'mpich>=5' mpi4py

bazel test --test_env=CONDA_MPICH="$conda" "$@" //tests/foreign:{abi,applications,layers}_test \
  //tests/races:llvm_test //tests/rules:clang_test
tests/mpich_abi.sh "$conda"

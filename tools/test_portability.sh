#!/usr/bin/env bash
# Builds Limpid in other ways, and runs the suite of tests/ranks on each. It installs what it needs.
# Usage: test_portability.sh [clang] [aarch64]
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh
cache=${XDG_CACHE_HOME:-$HOME/.cache}/limpid
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Each has its own output, so that none undoes the ordinary build.
build_with() { CC=$2 bazel --batch --output_base="$cache/$1" "$3" --symlink_prefix=/ "${@:4}"; }
outputs() { echo "$cache/$1/execroot/limpid/bazel-out/k8-fastbuild/bin"; }

test_clang() {
  need_packages clang-19 libgtest-dev
  build_with clang clang-19 run //:install -- "$work/clang"
  build_with clang clang-19 build //tests/ranks:suite
  for flags in "" --check; do
    "$work/clang/bin/mpiexec" $flags -n 3 "$(outputs clang)/tests/ranks/suite"
  done
}

# This machine's mpiexec starts the emulated ranks.
test_aarch64() {
  need_packages g++-aarch64-linux-gnu qemu-user googletest
  local gtest=/usr/src/googletest/googletest compiler=aarch64-linux-gnu-gcc
  mkdir -p "$cache/gtest"
  if [[ ! -e $cache/gtest/libgtest.a ]]; then
    $compiler -fPIC -I$gtest -c $gtest/src/gtest-all.cc -o "$work/gtest.o"
    ar rcs "$cache/gtest/libgtest.a" "$work/gtest.o"
  fi
  # Bazel would have GCC look for its linker in /usr/bin first.
  printf '#!/bin/sh\nexec %s -B/usr/aarch64-linux-gnu/bin "$@"\n' $compiler >"$cache/gtest/gcc"
  chmod +x "$cache/gtest/gcc"
  build_with aarch64 "$cache/gtest/gcc" build --define=target=aarch64 --linkopt=-L"$cache/gtest" \
    //tests/ranks:suite //:unpruned/libmpi_abi.so.1
  bazel run //:install -- "$work/native"
  for build in optimized unpruned; do
    # qemu has neither cross-memory attach nor a way to run the programs that a rank spawns.
    "$work/native/bin/mpiexec" -n 3 qemu-aarch64 -L /usr/aarch64-linux-gnu \
      -E LD_LIBRARY_PATH="$(outputs aarch64)/$build" "$(outputs aarch64)/tests/ranks/suite" \
      --gtest_filter='-DynamicProcesses.*'
  done
}

[[ $# -ne 0 ]] || set -- clang aarch64
for way; do
  case $way in
    clang) test_clang ;;
    aarch64) test_aarch64 ;;
    *)
      echo "usage: $0 [clang] [aarch64]" >&2
      exit 2
      ;;
  esac
done

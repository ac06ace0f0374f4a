#!/usr/bin/env bash
# Runs the multi-rank suite, and on the optimized library the random programs too, built with
# AddressSanitizer and UBSan and then with ThreadSanitizer. Arguments choose among
# "address,undefined" and "thread"; BUILDS may be only "optimized" or "debug".
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh
need_packages libgtest-dev
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
bazel run //:install -- "$work"
[[ $# -ne 0 ]] || set -- address,undefined thread
library=libmpi_abi.so.1
programs=$work/bazel-bin/tests
export TSAN_OPTIONS=halt_on_error=1 UBSAN_OPTIONS=print_stacktrace=1

for sanitizer; do
  base=${XDG_CACHE_HOME:-$HOME/.cache}/limpid/$sanitizer
  for build in ${BUILDS:-optimized debug}; do
    # The optimized library links only once its calls of the checks have been optimized away.
    level=$([[ $sanitizer == thread && $build == debug ]] && echo -O0 || echo -O1)
    targets=(//tests/ranks:suite)
    mode=(--check)
    folder=lib/limpid/debug
    [[ $build == debug ]] || targets+=(//tests/random:random_programs) mode=() folder=lib
    # Instrumented code draws warnings that the normal build does not.
    bazel --batch --output_base="$base" build --symlink_prefix="$work/bazel-" \
      --per_file_copt=".*@$level,-g1,-w,-fno-sanitize-recover=all" --per_file_copt='^tests/@-O0' \
      --{c,link}opt=-fsanitize="${sanitizer}" --define=suite="$build" "${targets[@]}"
    cp -f "$work/bazel-bin/$build/$library" "$work/$folder"
    for flags in "--mca osc frag" "--mca osc direct" "--mca btl self,tcp"; do
      read -ra words <<<"$flags"
      launch=("$work/bin/mpiexec" "${mode[@]}" "${words[@]}")
      for ranks in 2 3; do "${launch[@]}" -x THREADS=1 -n $ranks "$programs/ranks/suite"; done
      [[ $sanitizer == thread ]] || "${launch[@]}" -n 4 "$programs/ranks/suite"
      [[ $build == debug ]] || "${launch[@]}" -x JITTER=1 -n 2 "$programs/random/random_programs" 0 300
    done
  done
done

#!/usr/bin/env bash
# Runs the multi-rank suite on the debug library, built with AddressSanitizer and UBSan and then with
# ThreadSanitizer. Arguments choose among "address,undefined" and "thread".
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh
need_packages libgtest-dev
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
bazel run //:install -- "$work"
[[ $# -ne 0 ]] || set -- address,undefined thread
library=libmpi_abi.so.1
export TSAN_OPTIONS=halt_on_error=1 UBSAN_OPTIONS=print_stacktrace=1

for sanitizer; do
  base=${XDG_CACHE_HOME:-$HOME/.cache}/limpid/$sanitizer
  level=$([[ $sanitizer == thread ]] && echo -O0 || echo -O1)
  # Instrumented code draws warnings that the normal build does not.
  bazel --batch --output_base="$base" build --symlink_prefix="$work/bazel-" \
    --per_file_copt=".*@$level,-g1,-w,-fno-sanitize-recover=all" --per_file_copt='^tests/@-O0' \
    --{c,link}opt=-fsanitize="${sanitizer}" --define=suite=debug //tests/ranks:suite
  cp -f "$work/bazel-bin/debug/$library" "$work/lib/limpid/debug"
  for flags in "--mca osc frag" "--mca osc direct" "--mca btl self,tcp"; do
    read -ra words <<<"--check $flags"
    "$work/bin/mpiexec" "${words[@]}" -x THREADS=1 -n 3 "$work/bazel-bin/tests/ranks/suite"
    [[ $sanitizer == thread ]] || "$work/bin/mpiexec" "${words[@]}" -n 4 "$work/bazel-bin/tests/ranks/suite"
  done
done

#!/usr/bin/env bash
# tools/fuzz.sh SECONDS [TARGET]...: runs libFuzzer on targets of tests/fuzz, by default on all,
# with AddressSanitizer and UBSan. Corpora and failing inputs stay in the cache folder.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh
need_packages clang-19 libclang-rt-19-dev llvm-19
seconds=${1:?usage: tools/fuzz.sh SECONDS [TARGET]...}
shift
[[ $# -ne 0 ]] || set -- fragments datatype_descriptions handshake pmi host_files parameter_files
cache=${XDG_CACHE_HOME:-$HOME/.cache}/limpid/fuzz

for target; do
  mkdir -p "$cache/$target"
  bazel run "//tests/fuzz:$target" -- "$cache/$target"
done
CC=clang-19 bazel --batch --output_base="$cache/build" build --symlink_prefix="$cache/bazel-" \
  --per_file_copt='.*@-O1,-g1,-w,-fno-sanitize-recover=all' \
  --{c,link}opt=-fsanitize={fuzzer,address,undefined} --linkopt=-fsanitize-link-c++-runtime \
  "${@/#///tests/fuzz:}"
status=0
for target; do
  "$cache/bazel-bin/tests/fuzz/$target" -max_total_time="$seconds" -timeout=10 -max_len=20000 \
    -close_fd_mask=2 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
    -artifact_prefix="$cache/$target-" "$cache/$target" || status=1
done
exit $status

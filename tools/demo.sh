#!/usr/bin/env bash
# Builds Limpid, and runs the task counter under Valgrind: as it is, and with a planted bug.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

# shellcheck disable=SC2119
need_packages
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
bazel run //:install -- "$work/limpid"
PATH=$work/limpid/bin:$PATH

example=examples/task_counter.c
valgrind=(valgrind -q --error-exitcode=9 --leak-check=full --show-leak-kinds=all
  --errors-for-leak-kinds=all)
mpicc -g "$example" -o "$work/correct"
mpicc -g -DPLANT_BUG "$example" -o "$work/planted"

echo -e "\n== The task counter on 4 ranks, with no suppression file"
mpiexec -n 4 "${valgrind[@]}" "$work/correct"
echo "Valgrind reported nothing."

line=$(grep -n 'The planted bug' "$example" | cut -d: -f1)
echo -e "\n== With a bug at task_counter.c:$line, which reads the buffer of a pending MPI_Get"
status=0
mpiexec --memcheck -n 4 "$work/planted" 2>&1 | tee "$work/report" || status=$?
if [[ $status -ne 1 ]] || ! grep -q "task_counter.c:$line" "$work/report"; then
  echo "The bug was not reported at its line." >&2
  exit 1
fi
echo "The merged report of all ranks names the bug at its line."

#!/usr/bin/env bash
# Builds Limpid, and runs two examples under Valgrind: as they are, and with a planted bug.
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


echo -e "\n== The task counter on 4 ranks, with no suppression file"
mpiexec -n 4 "${valgrind[@]}" "$work/correct"
echo "Valgrind reported nothing."

# show MODE EXAMPLE WHAT
show() {
  local place status=0
  place=${2##*/}:$(grep -n 'The planted bug' "$2" | cut -d: -f1)
  mpicc -g -DPLANT_BUG "$2" -o "$work/planted"
  echo -e "\n== mpiexec $1, with a bug at $place, which $3"
  mpiexec "$1" -n 4 "$work/planted" 2>&1 | tee "$work/report" || status=$?
  if [[ $status -ne 1 ]] || ! grep -q "$place" "$work/report"; then
    echo "The bug was not reported at its line." >&2
    exit 1
  fi
  echo "The merged report of all ranks names the bug at its line."
}
show --memcheck "$example" "reads the buffer of a pending MPI_Get"

echo -e "\n== A halo exchange on 4 ranks, with mpiexec --races"
mpicc -g examples/halo_race.c -o "$work/correct"
mpiexec --races -n 4 "$work/correct"
show --races examples/halo_race.c "loads the halo before the fence"

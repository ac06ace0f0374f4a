#!/bin/sh
# Checks the project's tests without editing them. Run it in this folder, with Limpid on PATH.
set -eu
cmake -B build -DCMAKE_BUILD_TYPE=Debug
cmake --build build

rm -rf build/reports
mkdir build/reports
export LIMPID_MPIEXEC_FLAGS="--memcheck --baseline '$PWD/baseline.json' --report '$PWD/build/reports/%e-%r.json'"
status=0
ctest --test-dir build || status=1

limpid-report build/reports -o build/limpid.json -o build/limpid.html -o build/limpid.sarif -o build/limpid.xml
exit $status

#!/usr/bin/env bash
# Builds Limpid and runs its tests. Arguments go to `bazel test`.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

need_packages libgtest-dev cmake gdb make meson man-db
bazel test "$@" //...

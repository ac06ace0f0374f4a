#!/usr/bin/env bash
# Runs the formatters' checks, the linters and the type checker. Build first.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/packages.sh

need_packages git clang-format-19 clang-tidy-22 shellcheck black flake8 mypy libgtest-dev \
  libhdf5-mpich-dev libpetsc-real-dev libboost-mpi-dev
tracked() { git ls-files -z -- "$@"; }

tracked '*.cc' '*.h' '*.c' | xargs -0 clang-format-19 --dry-run --Werror
tracked '*.sh' .ci/run tools/bazel '*/pbsdsh' | xargs -0 shellcheck --external-sources
tracked '*.py' | xargs -0 /usr/bin/black --quiet --diff --check --line-length 100
tracked '*.py' | xargs -0 /usr/bin/flake8 --max-line-length 100 --extend-ignore E203
tracked '*.py' ':!tests' ':!tools/gdb' | xargs -0 /usr/bin/mypy --strict --cache-dir /dev/null
/usr/bin/mypy --strict --cache-dir /dev/null tools/gdb/*.py # Apart, or its folder would be "gdb".
python3 tools/lint/tidy.py

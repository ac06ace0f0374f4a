#!/usr/bin/env bash
# Runs the tests that take too long for tools/test.sh. Arguments go to `bazel test`.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

need_packages libgtest-dev
bazel test "$@" //tests/{ranks,checker}:thorough_test //tests/checker:cost_test

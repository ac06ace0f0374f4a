#!/usr/bin/env bash
# Tests the report page in headless Chromium, and installs that. Arguments go to `bazel test`.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

need_packages chromium
bazel test "$@" //tests/verdict:page_test

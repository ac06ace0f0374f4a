#!/usr/bin/env bash
# Builds the task counter in a workspace that depends on this repository's HEAD by its git URL, and
# runs it. That compiles all of Limpid again, so CI leaves it out.
set -euo pipefail
repository=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
cd "$work"
trap 'bazel clean --expunge; rm -rf "$work"' EXIT
cp -r "$repository"/{.bazelrc,examples/task_counter.c} .
cat >WORKSPACE <<END
load("@bazel_tools//tools/build_defs/repo:git.bzl", "git_repository")

git_repository(name = "limpid", remote = "file://$repository", commit = "$(git -C "$repository" rev-parse HEAD)")

load("@limpid//bazel:offline.bzl", "offline_repositories")

offline_repositories()
END
echo 'cc_binary(name = "counter", srcs = ["task_counter.c"], deps = ["@limpid//:mpi"])' >BUILD
bazel build //:counter
bazel run @limpid//:install -- "$work/limpid"
limpid/bin/mpiexec --memcheck -n 3 bazel-bin/counter

load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "tool",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//mpi:clients"],
    deps = ["//mpi/coll"],
)

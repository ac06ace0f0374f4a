load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "object",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    shared_deps = ["//mpi/api:mpi_h"],
    visibility = ["//mpi:clients"],
    deps = [
        "//base",
    ],
)

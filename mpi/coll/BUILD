load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "coll",
    srcs = glob(
        ["*.cc"],
        exclude = ["schedule_checks.cc"],
    ),
    hdrs = glob(["*.h"]),
    debug_srcs = ["schedule_checks.cc"],
    visibility = ["//mpi:clients"],
    deps = [
        "//memchecker",
        "//mpi/comm",
        "//mpi/datatype",
        "//mpi/p2p",
    ],
)

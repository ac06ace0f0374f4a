load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "coll",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//mpi:clients"],
    deps = [
        "//memchecker",
        "//mpi/comm",
        "//mpi/datatype",
        "//mpi/p2p",
    ],
)

load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "p2p",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//mpi:clients"],
    deps = [
        "//mpi/comm",
        "//mpi/datatype",
        "//mpi/pml",
    ],
)

load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "pml",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//mpi:clients"],
    deps = [
        "//btl",
        "//mpi/check",
        "//mpi/datatype",
    ],
)

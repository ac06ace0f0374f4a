load("//bazel:defs.bzl", "limpid_library")

# What the ranks check together. The optimized build gets the headers alone.
limpid_library(
    name = "check",
    hdrs = glob(["*.h"]),
    debug_srcs = glob(["*.cc"]),
    visibility = ["//mpi:clients"],
    deps = [
        "//btl",
        "//memchecker",
        "//mpi/datatype",
    ],
)

load("//bazel:defs.bzl", "SELDOM_RUN", "limpid_library")

limpid_library(
    name = "comm",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    debug_copts = SELDOM_RUN,
    visibility = ["//mpi:clients"],
    deps = [
        "//mpi/object",
        "//mpi/runtime",
    ],
)

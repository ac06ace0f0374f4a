load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "comm",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//mpi:clients"],
    deps = [
        "//mpi/object",
        "//mpi/runtime",
    ],
)

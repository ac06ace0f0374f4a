load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "runtime",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//mpi:clients"],
    deps = [
        "//btl",
        "//mpi/pml",
    ],
)

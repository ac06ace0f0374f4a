load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "runtime",
    srcs = glob(
        ["*.cc"],
        exclude = ["wait_report.cc"],
    ),
    hdrs = glob(["*.h"]),
    debug_srcs = ["wait_report.cc"],
    visibility = ["//mpi:clients"],
    deps = [
        "//btl",
        "//mpi/pml",
    ],
)

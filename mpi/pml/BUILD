load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "pml",
    srcs = glob(
        ["*.cc"],
        exclude = ["decoding.cc"],
    ),
    hdrs = glob(["*.h"]),
    debug_srcs = ["decoding.cc"],
    visibility = ["//mpi:clients"],
    deps = [
        "//btl",
        "//mpi/datatype",
    ],
)

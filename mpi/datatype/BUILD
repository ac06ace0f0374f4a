load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "datatype",
    srcs = glob(
        ["*.cc"],
        exclude = ["footprint.cc"],
    ),
    hdrs = glob(["*.h"]),
    debug_srcs = ["footprint.cc"],
    visibility = ["//mpi:clients"],
    deps = [
        "//btl",
        "//memchecker",
        "//mpi/object",
    ],
)

load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "bodies",
    srcs = glob(
        ["*.cc"],
        exclude = ["leftovers.cc"],
    ),
    hdrs = glob(["*.h"]),
    debug_srcs = ["leftovers.cc"],
    visibility = ["//mpi:clients"],
    deps = [
        "//mpi/api",
        "//mpi/coll",
        "//mpi/dynamic",
        "//mpi/io",
        "//mpi/p2p",
        "//mpi/tool",
    ],
)

load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "bodies",
    srcs = glob(
        ["*/*.cc"],
        exclude = ["environment/leftovers.cc"],
    ),
    hdrs = glob(["*/*.h"]),
    debug_srcs = ["environment/leftovers.cc"],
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

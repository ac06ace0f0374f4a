load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "bodies",
    srcs = glob(["*/*.cc"]),
    hdrs = glob(["*/*.h"]),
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

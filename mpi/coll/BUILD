load("//bazel:defs.bzl", "VECTORIZED", "limpid_library")

# Under Memcheck these loops compute on defined copies, so it does not mind their vectors.
limpid_library(
    name = "kernels",
    srcs = ["kernel.cc"],
    hdrs = [
        "half.h",
        "kernel.h",
        "op.h",
    ],
    debug_copts = VECTORIZED,
    deps = [
        "//memchecker",
        "//mpi/datatype",
    ],
)

limpid_library(
    name = "coll",
    srcs = glob(
        ["*.cc"],
        exclude = ["kernel.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//mpi:clients"],
    deps = [
        ":kernels",
        "//memchecker",
        "//mpi/comm",
        "//mpi/datatype",
        "//mpi/p2p",
    ],
)

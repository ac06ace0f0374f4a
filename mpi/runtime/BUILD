load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "runtime",
    srcs = ["runtime.cc"],
    hdrs = glob(["*.h"]),
    visibility = ["//mpi:clients"],
    deps = [
        "//btl",
        "//mpi/pml",
    ],
)

# Only for a shared library that exports no operator new.
limpid_library(
    name = "recycling_heap",
    srcs = ["recycling_heap.cc"],
    visibility = ["//:__pkg__"],
    deps = ["//memchecker"],
    alwayslink = True,
)
